//! What one of cloudflared's rules does with a request.

use super::request::Request;
use crate::{
    api::Scheme,
    backend::cloudflare::api::HostnameEntry,
    finding::Fault,
    lint::variables::replaced,
    model::{Extras, Origin},
    source::usual_scheme,
};

pub enum Target {
    Origin(Box<Forward>),
    Status(u16),
}

pub struct Forward {
    /// With no hostname or path until the rule is settled.
    pub route: HostnameEntry,
    pub is_stream: bool,
    /// The `caPool` that the origin is checked against.
    pub ca: Option<String>,
    pub notes: Vec<String>,
}

impl Target {
    /// `namespace` is where cloudflared runs. `service` is never quoted whole, since a URL may hold a password.
    pub fn parse(service: &str, request: &Request, namespace: Option<&str>) -> Result<Target, String> {
        if let Some(status) = service.strip_prefix("http_status:") {
            let status = status.parse().ok().filter(|it| (200..=599).contains(it));
            return status.map(Target::Status).ok_or_else(|| "its status is not 200 to 599".into());
        }
        request.check()?;
        let (scheme, host, port) = split(service)?;
        let written = format!("{host}:{port}");
        let stand_in = format!("{}:{}", filled(host), replaced(port, |_| "1".into()));
        let origin = Origin::parse(&stand_in).and_then(Origin::not_local);
        let origin = origin.map_err(|fault| fault.to_string().replace(&stand_in, &written))?;
        let mut notes = Vec::new();
        let is_short = origin.qualified("") != origin;
        let mut route = HostnameEntry {
            origin: namespace.filter(|_| is_short).map_or(written, |it| format!("{host}.{it}.svc:{port}")),
            origin_options: request.tuning(&mut notes),
            ..HostnameEntry::default()
        };
        if is_short && namespace.is_none() {
            notes
                .push(format!("{host} now means a Service in the tunnel's namespace; apply it where cloudflared runs"));
        }
        if port.contains('$') || scheme != usual_scheme(&origin, None) {
            route.origin_scheme = scheme.as_str().into();
        }
        if !scheme.is_stream() {
            route.host_header = checked(&request.http_host_header, Extras::parse_host_header)?;
        }
        let is_tls = scheme == Scheme::Https;
        route.origin_options.http2_origin &= is_tls;
        if is_tls && !request.match_sni_to_host {
            // cloudflared's default is the origin's host, and ours is the public name.
            let name = Some(&*request.origin_server_name).filter(|it| !it.is_empty());
            route.origin_server_name =
                checked(name.unwrap_or(host.trim_matches(['[', ']'])), Extras::parse_server_name)?;
        }
        if is_tls && request.no_tls_verify {
            route.origin_tls_verify = Some(false);
            notes.push("as before, the origin's certificate is not checked; remove originTlsVerify to check it".into());
        }
        let ca = (is_tls && !request.no_tls_verify && !request.ca_pool.is_empty()).then(|| request.ca_pool.clone());
        Ok(Target::Origin(Box::new(Forward { route, is_stream: scheme.is_stream(), ca, notes })))
    }
}

fn split(service: &str) -> Result<(Scheme, &str, &str), String> {
    let Some((word, address)) = service.split_once("://").filter(|(word, _)| !word.starts_with("unix")) else {
        return Err(
            "its service is no URL of a host; sockets, bastion, socks-proxy and hello_world are not offered".into()
        );
    };
    let (scheme, usual_port) = match &*word.to_ascii_lowercase() {
        "http" | "ws" => (Scheme::Http, Some("80")),
        "https" | "wss" => (Scheme::Https, Some("443")),
        "ssh" => (Scheme::Ssh, Some("22")),
        "rdp" => (Scheme::Rdp, Some("3389")),
        "smb" => (Scheme::Smb, Some("445")),
        "tcp" => (Scheme::Tcp, None),
        _ => return Err("its scheme is none of http, https, tcp, ssh, rdp and smb".into()),
    };
    // Of the same length, and without the colons and slashes that a variable's default may hold.
    let outline = replaced(address, |variable| "x".repeat(variable.len()));
    if outline.contains(['@', '/', '?', '#']) || outline.len() != address.len() {
        return Err("its service has more than a scheme, a host and a port; remove the rest".into());
    }
    let colon = outline.rfind(':').filter(|_| !outline.ends_with(']'));
    match colon.and_then(|at| address.get(..at).zip(address.get(at + 1..))) {
        Some((host, port)) => Ok((scheme, host, port)),
        None => Ok((scheme, address, usual_port.ok_or("its service has no port; add one")?)),
    }
}

/// A variable may be a whole name, or the start of an IP address.
fn filled(text: &str) -> String {
    match replaced(text, |_| "1.1".into()) {
        name if name == text => name,
        name if name.chars().all(|c| c.is_ascii_digit() || c == '.') => "192.0.2.1".into(),
        _ => replaced(text, |_| "variable.variable".into()),
    }
}

fn checked(text: &str, parse: fn(&str) -> Result<String, Fault>) -> Result<String, String> {
    let stand_in = filled(text);
    match parse(&stand_in) {
        Err(fault) if !text.is_empty() => Err(fault.to_string().replace(&stand_in, text)),
        _ => Ok(text.into()),
    }
}
