//! An Upstream as routes of its Client's FrpTunnel.

use serde::Deserialize;

use super::theirs::{FromSecret, Input};
use crate::{
    backend::{
        foreign::{Theirs, left_behind},
        frp::api::{FrpTunnelSpec, PortProtocol, RouteEntry, plain_name},
        registration::Imported,
    },
    model::Hostname,
};

/// What only tunes. Any other field that is not read might keep someone out, so it refuses the Upstream.
const HARMLESS: [&str; 5] = [".transport.", ".healthCheck.", ".loadBalancer", ".requestHeaders", ".responseHeaders"];

/// Only its presence counts. `IgnoredAny` would be listed as unread, and be refused with a vaguer reason.
type Unoffered = serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Upstream {
    client: String,
    enabled: Option<bool>,
    tcp: Option<Proxy>,
    udp: Option<Proxy>,
    http: Option<Proxy>,
    https: Option<Proxy>,
    stcp: Option<Proxy>,
    xtcp: Option<Proxy>,
    tcpmux: Option<Unoffered>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Proxy {
    host: String,
    port: u16,
    server: Option<PublicPort>,
    plugin: Option<Unoffered>,
    proxy_protocol: String,
    health_check: Option<HealthCheck>,
    transport: Transport,
    subdomain: String,
    custom_domains: Vec<String>,
    locations: Vec<String>,
    host_header_rewrite: String,
    secret_key: Option<FromSecret>,
    allow_users: Vec<String>,
}

/// What can still be read of an Upstream that is refused.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Names {
    subdomain: String,
    custom_domains: Vec<String>,
    locations: Vec<String>,
}

#[derive(Deserialize)]
struct PublicPort {
    port: u16,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HealthCheck {
    r#type: String,
    path: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Transport {
    bandwidth_limit: Option<Bandwidth>,
}

#[derive(Deserialize)]
struct Bandwidth {
    enabled: bool,
    limit: u32,
    r#type: String,
}

fn belongs_to(upstream: &Theirs, client: &Theirs) -> bool {
    upstream.whole["spec"]["client"] == client.name && upstream.is_beside(client)
}

/// One that has its Client is converted with that.
pub fn check_client(upstream: &Theirs, input: &Input) -> Result<(), String> {
    if input.of_kind("Client").any(|client| belongs_to(upstream, client)) {
        return Ok(());
    }
    routes(upstream, Some(""), &mut Vec::new())?;
    Err(format!("its Client {} is not in the input; add it", upstream.spec::<Upstream>()?.0.client))
}

pub fn add_routes(tunnel: &mut FrpTunnelSpec, client: &Theirs, input: &Input, imported: &mut Imported) {
    let mut zones =
        input.of_kind("Server").filter_map(|server| server.whole["spec"]["vhost"]["subdomainHost"].as_str());
    let zone = zones.next().filter(|first| zones.all(|other| other == *first));
    let refused: Vec<_> = input.of_kind("Upstream").filter(|it| routes(it, zone, &mut Vec::new()).is_err()).collect();
    for upstream in input.of_kind("Upstream").filter(|upstream| belongs_to(upstream, client)) {
        let mut notes = Vec::new();
        let routes = routes(upstream, zone, &mut notes).and_then(|routes| unless_taken(routes, &tunnel.routes));
        match routes.and_then(|routes| unless_inheriting(routes, &refused)) {
            Ok(routes) => {
                tunnel.routes.extend(routes);
                imported.notes.extend(notes.into_iter().map(|note| format!("{upstream}: {note}")));
            }
            Err(reason) => imported.refusals.push(format!("{upstream} is not converted: {reason}")),
        }
    }
    if let Some(zone) =
        zone.filter(|zone| tunnel.routes.iter().any(|route| route.hostname.ends_with(&format!(".{zone}"))))
    {
        tunnel.servers.iter_mut().for_each(|server| server.subdomain_host = zone.into());
    }
}

fn unless_taken(routes: Vec<RouteEntry>, others: &[RouteEntry]) -> Result<Vec<RouteEntry>, String> {
    let address =
        |it: &RouteEntry| (it.protocol, it.port, it.hostname.clone(), it.path.clone(), it.origin_scheme.clone());
    let mut public = routes.iter().filter(|route| route.visitor_secret.is_empty());
    match public.any(|route| others.iter().any(|other| address(other) == address(route))) {
        true => {
            Err("another Upstream has its port or name, and a route has one origin; use a Service that selects both"
                .into())
        }
        false => Ok(routes),
    }
}

/// Or a whole site's route would get the requests for a path that had a password.
fn unless_inheriting(routes: Vec<RouteEntry>, refused: &[&Theirs]) -> Result<Vec<RouteEntry>, String> {
    let covers = |route: &RouteEntry, upstream: &Theirs| {
        let word = if route.origin_scheme.is_empty() { "https" } else { "http" };
        let names = Names::deserialize(&upstream.whole["spec"][word]).unwrap_or_default();
        let is_within = |name: &String| Hostname::is_within(&plain_name(name), &plain_name(&route.hostname));
        let may_have_subdomain = route.hostname.split('.').next().is_some_and(|it| it == "*" || it == names.subdomain);
        (names.custom_domains.iter().any(is_within) || !names.subdomain.is_empty() && may_have_subdomain)
            && (names.locations.is_empty() || names.locations.iter().any(|path| path.starts_with(&route.path)))
    };
    let mut by_name = routes.iter().filter(|route| !route.hostname.is_empty());
    match by_name.find_map(|route| refused.iter().find(|upstream| covers(route, upstream))) {
        Some(other) => {
            Err(format!("it would get the requests of {other}, which is not converted; settle that one first"))
        }
        None => Ok(routes),
    }
}

/// `zone` is the server's `subDomainHost`.
fn routes(object: &Theirs, zone: Option<&str>, notes: &mut Vec<String>) -> Result<Vec<RouteEntry>, String> {
    let (upstream, unread) = object.spec::<Upstream>()?;
    if upstream.enabled == Some(false) {
        notes.push("it is not enabled, so it is left out".into());
        return Ok(Vec::new());
    }
    if let Some(field) = unread.iter().find(|field| HARMLESS.iter().all(|part| !field.contains(part))) {
        return Err(format!("{field} has no counterpart, and without it more might be reachable"));
    }
    notes.extend(unread.iter().map(|field| left_behind(field)));
    let Upstream { tcp, udp, http, https, stcp, xtcp, tcpmux, .. } = upstream;
    let all = [("tcp", tcp), ("udp", udp), ("http", http), ("https", https), ("stcp", stcp), ("xtcp", xtcp)];
    let given: Vec<_> = all.into_iter().filter_map(|(word, proxy)| Some((word, proxy?))).collect();
    let (word, proxy) = match &given[..] {
        _ if tcpmux.is_some() => return Err("tcpmux is not offered; publish a TCP port or a hostname".into()),
        [only] => only,
        _ => return Err("it must have exactly one of tcp, udp, http, https, stcp and xtcp".into()),
    };
    let base = shared(proxy)?;
    let port = |protocol| RouteEntry { protocol: Some(protocol), name: object.name.into(), ..base.clone() };
    match (*word, &proxy.server, &proxy.secret_key) {
        (_, Some(PublicPort { port: 0 }), _) => Err("the server picks its port anew at each login; give it one".into()),
        ("tcp", Some(public), _) => Ok(vec![RouteEntry { port: Some(public.port), ..port(PortProtocol::Tcp) }]),
        ("udp", Some(public), _) => Ok(vec![RouteEntry { port: Some(public.port), ..port(PortProtocol::Udp) }]),
        ("http" | "https", ..) => by_name(proxy, *word == "http", zone, &base, notes),
        ("stcp" | "xtcp", _, Some(FromSecret { secret })) => {
            notes.extend(
                (*word == "xtcp")
                    .then(|| "a direct connection now has no useEncryption, so move its Visitors too".into()),
            );
            Ok(vec![RouteEntry {
                visitor_secret: secret.name.clone(),
                visitor_secret_key: secret.key.clone(),
                visitor_users: proxy.allow_users.clone(),
                peer_to_peer: *word == "xtcp",
                ..port(PortProtocol::Tcp)
            }])
        }
        ("tcp" | "udp", ..) => Err(format!("it has no spec.{word}.server.port")),
        _ => Err(format!("it has no spec.{word}.secretKey")),
    }
}

fn shared(proxy: &Proxy) -> Result<RouteEntry, String> {
    if proxy.plugin.is_some() {
        return Err(
            "plugins are not offered, since they open the pod's files or network; run the program as a Service".into(),
        );
    }
    if proxy.proxy_protocol == "v1" {
        return Err("only version 2 of the PROXY protocol is offered; let the origin take it".into());
    }
    let limit = proxy.transport.bandwidth_limit.as_ref().filter(|limit| limit.enabled);
    let check = |check: &HealthCheck| if check.r#type == "http" { check.path.clone() } else { "tcp".into() };
    let host = if proxy.host.contains(':') { format!("[{}]", proxy.host) } else { proxy.host.clone() };
    Ok(RouteEntry {
        origin: format!("{host}:{}", proxy.port),
        proxy_protocol: proxy.proxy_protocol.clone(),
        health_check: proxy.health_check.as_ref().map(check).unwrap_or_default(),
        bandwidth_limit: limit.map(|it| format!("{}{}", it.limit, it.r#type)).unwrap_or_default(),
        ..RouteEntry::default()
    })
}

fn by_name(
    proxy: &Proxy,
    is_plain: bool,
    zone: Option<&str>,
    base: &RouteEntry,
    notes: &mut Vec<String>,
) -> Result<Vec<RouteEntry>, String> {
    let mut hostnames = proxy.custom_domains.clone();
    let unknown = format!(
        "subdomain {} needs the server's subDomainHost; add the Server to the input, or write the whole name in customDomains",
        proxy.subdomain
    );
    match zone {
        _ if proxy.subdomain.is_empty() => {}
        Some(zone) => {
            notes.push(format!("its subdomain is taken to be under {zone}, as the Server in the input has it"));
            hostnames.push(format!("{}.{zone}", proxy.subdomain));
        }
        None if hostnames.is_empty() => return Err(unknown),
        None => notes.push(format!("one name is left out: {unknown}")),
    }
    if hostnames.is_empty() {
        return Err("it has no customDomains and no subdomain".into());
    }
    let narrowed = proxy.locations.iter().filter(|path| !path.ends_with('/'));
    notes.extend(narrowed.map(|path| format!("{path} now opens only what is under {path}/")));
    let paths = if proxy.locations.is_empty() { &[String::new()][..] } else { &proxy.locations };
    let route = |hostname: &String, path: &String| RouteEntry {
        hostname: hostname.clone(),
        path: path.clone(),
        origin_scheme: if is_plain { "http".into() } else { String::new() },
        host_header: proxy.host_header_rewrite.clone(),
        ..base.clone()
    };
    Ok(hostnames.iter().flat_map(|hostname| paths.iter().map(|path| route(hostname, path))).collect())
}
