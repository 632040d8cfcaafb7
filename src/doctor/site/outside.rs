//! The steps that anyone on the internet takes: the name, the connection and one request.

use std::{
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::StatusCode;
use tokio::{net::TcpStream, time::timeout};

use super::{find::Site, standing::Hop};
use crate::{
    api::Protocol,
    doctor::{Check, Grade},
    finding::list,
    model::Record,
    remote::why_failed,
};

const PATIENCE: Duration = Duration::from_secs(5);

pub(super) enum Visit {
    Answered(StatusCode),
    /// The origin speaks TLS, with a certificate that is no good for this reason.
    Untrusted(String),
    Failed(String),
    /// With the steps before it unchecked, since only the proxy could take them.
    FailedAtProxy(String),
    NotTried,
}

/// Also gives where a visitor would connect.
pub(super) async fn dns(site: &Site<'_>, resolve: Option<SocketAddr>) -> (Check, Vec<SocketAddr>) {
    let subject = Hop::Dns.subject();
    let Some((route, port)) = site.route.as_ref().and_then(|route| Some((route, public_port(site, route)?))) else {
        return (Check::skipped(subject, "the route has no public name or port"), Vec::new());
    };
    if let Some(address) = resolve {
        let address = SocketAddr::new(address.ip(), if address.port() == 0 { port } else { address.port() });
        return (Check::skipped(subject, format_args!("--resolve gives {address}")), vec![address]);
    }
    if route.options.is_private() {
        let why = "the route is private; from its network, try it with --resolve and one of its addresses";
        return (Check::skipped(subject, why), Vec::new());
    }
    let own = route.addresses().chain(site.tunnel.iter().flat_map(|it| &it.public_addresses).map(String::as_str));
    let own: Vec<&str> = own.collect();
    let given = site.name.as_ref().map(|it| it.as_str()).or(Some(&*route.options.dns_name).filter(|it| !it.is_empty()));
    let Some(name) = given.or(own.first().copied()) else {
        return (Check::skipped(subject, "the port's address is not known"), Vec::new());
    };
    let found = look_up(name).await;
    let target = if own.is_empty() { "the address in the tunnel's status".into() } else { list(&own) };
    let help = format!("point a record for it at {target}, or have the tunnel's spec.dns do that");
    let mut expected = Vec::new();
    for host in own.iter().filter(|_| !found.is_empty()) {
        expected.extend(look_up(host).await);
    }
    let check = match found.iter().any(|address| expected.contains(address)) || expected.is_empty() {
        _ if found.is_empty() && is_proxied(site) => Check::skipped(subject, "only your proxy can look names up"),
        _ if found.is_empty() => Check::failed(subject, format!("{name} does not resolve"), help),
        true => Check::ok(subject, format!("{name} is {}", list(&found))),
        // Another region, a balancer in front, or a LAN's own view of the zone would be right too.
        false => Check::new(Grade::Warning, subject, format!("{name} is {}, which is not the tunnel", list(&found)))
            .help(help),
    };
    (check, found.into_iter().map(|address| SocketAddr::new(address, port)).collect())
}

/// Also gives the address that answered.
pub(super) async fn edge(site: &Site<'_>, addresses: &[SocketAddr], is_direct: bool) -> (Check, Option<SocketAddr>) {
    let subject = Hop::Edge.subject();
    if site.route.as_ref().is_some_and(|route| route.key.protocol() == Protocol::Udp) {
        return (Check::skipped(subject, "UDP has no handshake"), None);
    }
    let mut failure = None;
    for address in addresses {
        match timeout(PATIENCE, TcpStream::connect(address)).await {
            Ok(Ok(_)) => return (Check::ok(subject, format!("{address} takes connections")), Some(*address)),
            Ok(Err(error)) => failure = Some(format!("{address} takes no connection: {}", error.kind())),
            Err(_) => failure = Some(format!("{address} does not answer")),
        }
    }
    let help = format!(
        "check that this is the address of the {}, and that no firewall is in the way",
        site.carries.kind.0.remote
    );
    let ranges = site.route.as_ref().map_or(&[][..], |route| route.options.source_ranges());
    let check = match failure {
        Some(failure) if !ranges.is_empty() => {
            Check::skipped(subject, format_args!("{failure}, but only {} may connect", list(ranges)))
        }
        Some(failure) if is_direct || !is_proxied(site) => Check::failed(subject, failure, help),
        Some(_) => Check::skipped(subject, "only your proxy can reach it"),
        None => Check::skipped(subject, "there is no address to try"),
    };
    (check, None)
}

/// One `HEAD` request. Nothing for a route that has no hostname.
pub(super) async fn visit(site: &Site<'_>, edge: Option<SocketAddr>, is_direct: bool) -> Option<Visit> {
    let (url, name) = url_of(site).zip(site.name.as_ref())?;
    let mut client = reqwest::Client::builder().timeout(PATIENCE * 2).redirect(reqwest::redirect::Policy::none());
    client = match edge {
        Some(edge) if is_direct => client.no_proxy().resolve(name.as_str(), edge),
        Some(edge) => client.resolve(name.as_str(), edge),
        None if is_proxied(site) => client,
        None => return Some(Visit::NotTried),
    };
    let sent = async { client.build()?.head(url).send().await };
    Some(match sent.await.map_err(|error| why_failed(&error)) {
        Ok(answer) => Visit::Answered(answer.status()),
        Err((why, true)) => Visit::Untrusted(why),
        Err((why, false)) if edge.is_none() => Visit::FailedAtProxy(why),
        Err((why, false)) => Visit::Failed(why),
    })
}

fn is_plain(site: &Site, route: &Record) -> bool {
    route.key.protocol() == Protocol::Http && !site.carries.calls_origins()
}

fn public_port(site: &Site, route: &Record) -> Option<u16> {
    site.name.as_ref().map(|_| if is_plain(site, route) { 80 } else { 443 }).or(route.port())
}

async fn look_up(host: &str) -> Vec<IpAddr> {
    let found = timeout(PATIENCE, tokio::net::lookup_host((host, 0))).await;
    found.into_iter().flatten().flatten().map(|address| address.ip()).collect()
}

/// Nothing for a port.
fn url_of(site: &Site) -> Option<String> {
    let (route, name) = site.route.as_ref().zip(site.name.as_ref())?;
    let scheme = if is_plain(site, route) { "http" } else { "https" };
    Some(format!("{scheme}://{name}{}/", route.key.path().unwrap_or_default()))
}

/// Whether the environment sends a visit through a proxy.
fn is_proxied(site: &Site) -> bool {
    url_of(site).and_then(|url| url.parse().ok()).is_some_and(|url| Matcher::from_env().intercept(&url).is_some())
}
