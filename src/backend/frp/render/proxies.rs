//! A route as frpc's proxies.

use serde::{Serialize, Serializer};

use super::{
    login::Login,
    text::{FromPod, to_text},
};
use crate::{
    api::{HealthCheck, ProxyProtocol, Transport, Visitors, is_default},
    model::naming::short_hash,
    model::{Entry, Hostname, Origin, Ports, RouteKey},
};

/// With frp's default of one, a single slow answer would take the route away.
const FAILED_CHECKS: u8 = 3;

#[derive(Clone, PartialEq)]
pub enum ProxyName {
    /// Names are unique on a server, so each pod puts its own in front.
    OfPod(String),
    /// What visitors ask for. Only one pod can have it at a time.
    Shared(String),
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proxy {
    pub name: ProxyName,
    #[serde(flatten)]
    settings: Settings,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    r#type: &'static str,
    #[serde(rename = "localIP")]
    local_host: String,
    local_port: u16,
    #[serde(skip_serializing_if = "is_default")]
    remote_port: u16,
    #[serde(skip_serializing_if = "is_default")]
    custom_domains: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    subdomain: String,
    #[serde(skip_serializing_if = "is_default")]
    locations: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    host_header_rewrite: String,
    #[serde(skip_serializing_if = "is_default")]
    secret_key: String,
    #[serde(skip_serializing_if = "is_default")]
    allow_users: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    load_balancer: Option<Group>,
    #[serde(skip_serializing_if = "Option::is_none")]
    health_check: Option<Check>,
    #[serde(skip_serializing_if = "is_default")]
    transport: Shaping,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Group {
    group: String,
    group_key: String,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Check {
    r#type: &'static str,
    path: String,
    max_failed: u8,
}

#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Shaping {
    #[serde(skip_serializing_if = "is_default")]
    bandwidth_limit: String,
    #[serde(skip_serializing_if = "is_default")]
    proxy_protocol_version: Option<ProxyProtocol>,
}

impl ProxyName {
    /// As that pod's status lists it.
    pub fn on(&self, pod: &str) -> String {
        match self {
            ProxyName::OfPod(name) => format!("{pod}_{name}"),
            ProxyName::Shared(name) => name.clone(),
        }
    }
}

impl Serialize for ProxyName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            ProxyName::OfPod(_) => FromPod { variable: "POD_NAME", then: &self.on("") }.serialize(serializer),
            ProxyName::Shared(name) => name.serialize(serializer),
        }
    }
}

impl Proxy {
    /// One that takes no port and leads nowhere. The status shows `note` as its origin's host.
    pub(super) fn marker(name: &str, note: &str, login: &Login) -> Proxy {
        let (local_host, secret_key) = (format!("{note}.invalid"), login.group_key());
        let settings = Settings { r#type: "stcp", local_host, local_port: 1, secret_key, ..Settings::default() };
        Proxy { name: ProxyName::OfPod(name.into()), settings }
    }

    /// Whether every replica can run it at once.
    pub fn is_grouped(&self) -> bool {
        self.settings.load_balancer.is_some()
    }

    pub fn has_health_check(&self) -> bool {
        self.settings.health_check.is_some()
    }
}

/// One for each public port. None while the route lacks its port, or as a private one its `key`.
pub fn proxies_of(
    entry: &Entry,
    origin: &Origin,
    ports: Option<Ports>,
    key: Option<&str>,
    login: &Login,
) -> Vec<Proxy> {
    let options = &entry.options;
    let base = Settings {
        local_host: origin.host().into(),
        local_port: origin.port().unwrap_or_default(),
        health_check: options.health_check.as_ref().map(check),
        transport: Shaping {
            bandwidth_limit: options.bandwidth_limit.clone(),
            proxy_protocol_version: entry.proxy_protocol.filter(|version| *version != ProxyProtocol::None),
        },
        ..Settings::default()
    };
    match (&entry.key, &options.visitors) {
        (RouteKey::Port(transport, name), Some(visitors)) => {
            let settings = key.filter(|key| !key.is_empty()).map(|key| private(*transport, visitors, key, base));
            Vec::from_iter(settings.map(|settings| Proxy { name: ProxyName::Shared(name.to_string()), settings }))
        }
        (_, Some(_)) => Vec::new(),
        (RouteKey::Port(_, _), None) => {
            let numbers = ports.into_iter().flat_map(Ports::numbers);
            let protocol = entry.key.protocol().as_str();
            let each = |number| {
                let local_port = origin.port().unwrap_or(number);
                let settings = Settings { r#type: protocol, local_port, remote_port: number, ..base.clone() };
                public(&format!("{protocol}-{number}"), settings, login)
            };
            numbers.map(each).collect()
        }
        (RouteKey::Tls(hostname), None) => {
            vec![public(hostname.as_str(), with_domain(hostname, login, Settings { r#type: "https", ..base }), login)]
        }
        (RouteKey::Http(hostname, _), None) => {
            // frps compares raw text, so without the slash `/api` would also open `/apiary`.
            let locations = Vec::from_iter(entry.key.path().map(|path| format!("{path}/")));
            let settings =
                Settings { r#type: "http", locations, host_header_rewrite: options.host_header.clone(), ..base };
            vec![public(hostname.as_str(), with_domain(hostname, login, settings), login)]
        }
    }
}

fn check(HealthCheck { path }: &HealthCheck) -> Check {
    Check { r#type: if path.is_empty() { "tcp" } else { "http" }, path: path.clone(), max_failed: FAILED_CHECKS }
}

fn private(transport: Transport, visitors: &Visitors, key: &str, base: Settings) -> Settings {
    let r#type = match transport {
        Transport::Udp => "sudp",
        Transport::Tcp if visitors.peer_to_peer => "xtcp",
        Transport::Tcp => "stcp",
    };
    Settings { r#type, secret_key: key.into(), allow_users: visitors.users.clone(), ..base }
}

/// frps refuses a custom domain under its `subDomainHost`.
fn with_domain(hostname: &Hostname, login: &Login, settings: Settings) -> Settings {
    match hostname.as_str().split_once('.').filter(|(_, zone)| *zone == login.subdomain_host) {
        Some((label, _)) => Settings { subdomain: label.into(), ..settings },
        None => Settings { custom_domains: vec![hostname.to_string()], ..settings },
    }
}

/// The name changes with every setting: frps keeps idle HTTP connections by it, and would reuse those to the old origin.
fn public(label: &str, mut settings: Settings, login: &Login) -> Proxy {
    // With the key in the hash, nobody can work out two routes of one name, for which frpc would refuse the whole file.
    let group_key = login.group_key();
    let name = ProxyName::OfPod(format!("{label}_{}", short_hash(&to_text(&(&group_key, &settings)), 12)));
    if settings.r#type != "udp" {
        // A group keeps its first member's Host header for as long as it has any member.
        let shared = (&group_key, settings.r#type, label, &settings.locations, &settings.host_header_rewrite);
        settings.load_balancer = Some(Group { group: short_hash(&to_text(&shared), 16), group_key });
    }
    Proxy { name, settings }
}
