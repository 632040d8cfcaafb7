//! The settings of a route that only some kinds of tunnel have, and how each is written.

use std::{
    ops::Deref,
    sync::{Arc, LazyLock},
};

use ipnet::Ipv4Net;

use super::{Origin, ranges, value};
use crate::{
    api::{HealthCheck, OriginTuning, RouteOptions, Scheme, is_default},
    finding::{Code, Fault, list, nearest, quote},
};

const MAX_HEALTH_PATH_BYTES: usize = 256;
const MAX_PINNED_SERVERS: usize = 16;
const MAX_POLICIES: usize = 10;
const MAX_POLICY_BYTES: usize = 128;

/// One word in size, since most routes have none and a plan has very many.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extras(Option<Arc<RouteOptions>>);

impl From<RouteOptions> for Extras {
    fn from(options: RouteOptions) -> Extras {
        Extras((!is_default(&options)).then(|| options.into()))
    }
}

impl Deref for Extras {
    type Target = RouteOptions;

    fn deref(&self) -> &RouteOptions {
        static NONE: LazyLock<RouteOptions> = LazyLock::new(RouteOptions::default);
        self.0.as_deref().unwrap_or_else(|| &NONE)
    }
}

impl Extras {
    pub fn is_private(&self) -> bool {
        self.is_for_visitors() || self.0.as_ref().is_some_and(|options| options.private_network)
    }

    /// Such a route has no port, and is known by its name.
    pub fn is_for_visitors(&self) -> bool {
        self.0.as_ref().is_some_and(|options| options.visitors.is_some())
    }

    pub fn is_guarded(&self) -> bool {
        self.0.as_ref().is_some_and(|options| !options.access.is_empty())
    }

    /// Empty when anyone may connect.
    pub fn source_ranges(&self) -> &[Ipv4Net] {
        self.balanced.as_ref().map_or(&[], |balanced| &balanced.source_ranges)
    }

    /// Whether all that a route with the `earlier` options lets in, and where it sends that, is still meant.
    pub fn keeps_open(&self, earlier: &Extras) -> bool {
        let keeps_balancer = match (&earlier.balanced, &self.balanced) {
            (Some(old), Some(new)) => !ranges::is_narrowed(old, new),
            (old, new) => old == new,
        };
        keeps_balancer && (!self.private_network || earlier.private_network)
    }

    /// It stays shared with its clones if nothing changes.
    pub fn with(&self, change: impl FnOnce(&mut RouteOptions)) -> Extras {
        let mut options = (**self).clone();
        change(&mut options);
        if options == **self { self.clone() } else { options.into() }
    }

    pub fn parse_scheme(text: &str, allowed: &[Scheme]) -> Result<Scheme, Fault> {
        value::choice(text, &Vec::from_iter(allowed.iter().map(|scheme| (scheme.as_str(), *scheme))))
    }

    /// Names with commas between them. Their order and their case count.
    pub fn parse_access(text: &str) -> Result<Vec<String>, Fault> {
        let text = value::substituted(text)?;
        let names: Vec<String> = text.split(',').map(|name| name.trim().into()).collect();
        let is_name = |(index, name): (usize, &String)| {
            (1..=MAX_POLICY_BYTES).contains(&name.len())
                && !name.contains(char::is_control)
                && !names[..index].contains(name)
        };
        if names.len() <= MAX_POLICIES && names.iter().enumerate().all(is_name) {
            return Ok(names);
        }
        let fault =
            invalid(text, "a list of Access policies", "write up to 10 different names, with commas between them");
        Err(Fault { help: value::help(text, fault.help.to_string()).into(), ..fault })
    }

    pub fn parse_server_name(text: &str) -> Result<String, Fault> {
        let text = value::substituted(text)?;
        let name = Origin::parse_any(text).ok().filter(|it| it.port().is_none()).map(|it| it.host().into());
        name.ok_or_else(|| {
            invalid(text, "a server name", "write a name from the origin's certificate, with no * or port")
        })
    }

    /// `name=value`, with commas between them.
    pub fn parse_tuning(text: &str) -> Result<OriginTuning, Fault> {
        let mut it = OriginTuning::default();
        let mut switches = [
            ("http2Origin", &mut it.http2_origin),
            ("disableChunkedEncoding", &mut it.disable_chunked_encoding),
            ("noHappyEyeballs", &mut it.no_happy_eyeballs),
        ];
        let mut numbers = [
            ("connectTimeout", &mut it.connect_timeout),
            ("tlsTimeout", &mut it.tls_timeout),
            ("tcpKeepAlive", &mut it.tcp_keep_alive),
            ("keepAliveTimeout", &mut it.keep_alive_timeout),
            ("keepAliveConnections", &mut it.keep_alive_connections),
        ];
        for item in value::substituted(text)?.split(',').map(str::trim) {
            let no_pair =
                || invalid(item, "an origin option", "write name=value, as in http2Origin=true, connectTimeout=10");
            let (name, given) =
                item.split_once('=').map(|(name, given)| (name.trim(), given.trim())).ok_or_else(no_pair)?;
            if let Some((_, switch)) = switches.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
                **switch = value::boolean(given)?;
            } else if let Some((_, number)) = numbers.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
                let no_number =
                    || invalid(given, "a number from 1 to 65535", "write a time in whole seconds, with no unit");
                **number = Some(value::number(given, 1..=u16::MAX).ok_or_else(no_number)?);
            } else {
                let known = || switches.iter().map(|it| it.0).chain(numbers.iter().map(|it| it.0));
                let help = nearest(name, known())
                    .map_or_else(|| format!("use one of {}", list(known())), |near| format!("did you mean {near}?"));
                return Err(Fault { help: help.into(), ..invalid(name, "an origin option", "") });
            }
        }
        Ok(it)
    }

    /// Names with commas between them. Their order means nothing.
    pub fn parse_servers(text: &str) -> Result<Vec<String>, Fault> {
        let text = value::substituted(text)?;
        let mut names: Vec<String> = text.split(',').map(|name| name.trim().to_ascii_lowercase()).collect();
        names.sort();
        names.dedup();
        let is_valid = names.len() <= MAX_PINNED_SERVERS && names.iter().all(|name| value::is_dns_label(name));
        let help = "write names from the tunnel's spec.servers, with commas between them";
        is_valid.then_some(names).ok_or_else(|| invalid(text, "a list of servers", help))
    }

    pub fn parse_host_header(text: &str) -> Result<String, Fault> {
        let text = value::substituted(text)?;
        let help = "write a name such as shop.internal, with or without a port";
        Origin::parse_any(text).map(|_| text.into()).map_err(|_| invalid(text, "a Host header", help))
    }

    pub fn parse_health_check(text: &str) -> Result<HealthCheck, Fault> {
        let text = value::substituted(text)?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._~/?=&".contains(c);
        match text {
            _ if text.eq_ignore_ascii_case("tcp") => Ok(HealthCheck::default()),
            _ if text.starts_with('/') && text.len() <= MAX_HEALTH_PATH_BYTES && text.chars().all(is_plain) => {
                Ok(HealthCheck { path: text.into() })
            }
            _ => Err(invalid(text, "a health check", "write tcp, or a path such as /healthz")),
        }
    }

    pub fn parse_bandwidth(text: &str) -> Result<String, Fault> {
        let text = value::substituted(text)?;
        let upper = text.to_ascii_uppercase();
        let limit = ["KB", "MB"].into_iter().find_map(|unit| {
            Some(format!("{}{unit}", value::number(upper.strip_suffix(unit)?.trim_end(), 1..=u16::MAX)?))
        });
        limit.ok_or_else(|| invalid(text, "a bandwidth", "write 1 to 65535 KB or MB for each second, such as 10MB"))
    }
}

fn invalid(text: &str, what: &str, help: &'static str) -> Fault {
    Fault::new(Code::InvalidValue, format!("{} is not {what}", quote(text)), help).about(text)
}
