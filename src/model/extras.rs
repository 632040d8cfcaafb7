//! The settings of a route that only some kinds of tunnel have, and how each is written.

use std::{
    ops::Deref,
    sync::{Arc, LazyLock},
};

use super::{Origin, value};
use crate::{
    api::{HealthCheck, RouteOptions, is_default},
    finding::{Code, Fault, quote},
};

const MAX_HEALTH_PATH_BYTES: usize = 256;
const MAX_PINNED_SERVERS: usize = 16;

/// One word in size, since most routes have none and a plan has very many.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extras(Option<Arc<RouteOptions>>);

/// What a hostname's origin speaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    Http,
    Https,
}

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

impl Scheme {
    pub fn parse(text: &str) -> Result<Scheme, Fault> {
        value::choice(text, &[("http", Scheme::Http), ("https", Scheme::Https)])
    }
}

impl Extras {
    pub fn is_private(&self) -> bool {
        self.0.as_ref().is_some_and(|options| options.visitors.is_some())
    }

    pub fn pinned_to(&self, servers: &[String]) -> Extras {
        if self.pinned_servers == servers {
            return self.clone();
        }
        RouteOptions { pinned_servers: servers.into(), ..(**self).clone() }.into()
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
