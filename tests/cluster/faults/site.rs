//! One namespace with a tunnel, an operator and a hub of its own, and the promises that hold for it at all times.

use sha2::{Digest, Sha256};
use towonel_sandbox::towonel::Invite;
use towonel_sandbox::{Operator, Proxy, Sent};

use crate::support::*;

/// Named after its source. A port has its public number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    Https(&'static str),
    Tcp(&'static str, u16),
    Udp(&'static str, u16),
}

pub const SHOP_ROUTE: Route = Route::Https("shop");
pub const BLOG: Route = Route::Https("blog");
/// The hub picks these two numbers, in this order.
pub const GIT: Route = Route::Tcp("git", 10_000);
pub const MAIL: Route = Route::Tcp("mail", 10_001);
/// Pinned.
pub const GAME: Route = Route::Udp("game", 27_015);

pub const TUNNEL_SPEC: &str = "dns: {mode: DNSEndpoint, cnameTarget: edge.example.net}";

impl Route {
    pub fn name(self) -> &'static str {
        let (Route::Https(name) | Route::Tcp(name, _) | Route::Udp(name, _)) = self;
        name
    }

    pub fn hostname(self) -> Option<String> {
        self.port().is_none().then(|| format!("{}.example.com", self.name()))
    }

    pub fn port(self) -> Option<(Protocol, u16)> {
        match self {
            Route::Https(_) => None,
            Route::Tcp(_, port) => Some((Protocol::Tcp, port)),
            Route::Udp(_, port) => Some((Protocol::Udp, port)),
        }
    }
}

/// It derefs to its [`Sandbox`].
pub struct Site {
    pub sandbox: Sandbox,
    pub proxy: Proxy,
    pub namespace: String,
    /// Invites that are not the tunnel's, though they have its name.
    pub(super) foreign: Vec<Invite>,
    /// The metrics of processes that have been killed.
    last_words: String,
}

impl std::ops::Deref for Site {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Site {
    /// The operator is not started yet.
    pub async fn new(cluster: &Cluster, namespace: &str) -> Result<Site> {
        let (mut sandbox, proxy) = Sandbox::within(cluster, namespace).await?;
        sandbox.operator.flag("port-hold", "1s").flag("zap-log-level", "debug");
        let name = format!("{namespace}/edge");
        let foreign = vec![
            sandbox.hub.add_invite(STRANGER_KEY, &name, &["theirs.example.org"])?,
            sandbox.hub.add_invite(API_KEY, &name, &["another-cluster.example.org"])?,
        ];
        let site = Site { sandbox, proxy, namespace: namespace.into(), foreign, last_words: String::new() };
        site.apply_object(&manifest(&site.id("Service", "bystander"), "", HTTPS)).await?;
        site.apply_object(&manifest(&site.id("Secret", "bystander-token"), "", "token: theirs")).await?;
        Ok(site)
    }

    /// A site whose tunnel serves these routes.
    pub async fn serving(cluster: &Cluster, routes: &[Route]) -> Result<Site> {
        let mut site = Site::new(cluster, "site").await?;
        site.create(routes).await?;
        site.settle(routes).await?;
        Ok(site)
    }

    pub fn id(&self, kind: &str, name: &str) -> String {
        format!("{kind}/{}/{name}", self.namespace)
    }

    pub fn tunnel(&self) -> String {
        self.id("TowonelTunnel", "edge")
    }

    pub fn generated_name(&self) -> String {
        format!("{}-edge-{:.8x}", self.namespace, Sha256::digest(format!("{}/edge", self.namespace)))
    }

    pub fn source(&self, route: Route) -> String {
        match route {
            super::WIKI => self.id("HTTPRoute", route.name()),
            super::OWN => self.id("TowonelAgent", route.name()),
            _ => self.id("Service", route.name()),
        }
    }

    /// Applies the tunnel and its sources, and then starts the operator.
    pub async fn create(&mut self, routes: &[Route]) -> Result<()> {
        for route in routes {
            self.add(*route, "").await?;
        }
        self.apply_object(&manifest(&self.tunnel(), "", TUNNEL_SPEC)).await?;
        self.sandbox.operator.start().await
    }

    /// Applies a Service for the route, and starts its origin.
    pub async fn add(&self, route: Route, more_keys: &str) -> Result<Value> {
        let name = route.name();
        let (keys, protocol) = match route {
            Route::Https(_) => (format!("hostname={name}.example.com"), "TCP"),
            Route::Tcp(..) => (format!("{name}.tcp=true"), "TCP"),
            Route::Udp(_, pin) => (format!("{name}.udp=true {name}.public-port={pin}"), "UDP"),
        };
        self.origins.add(&format!("{name}.{}.svc:443", self.namespace)).await?;
        let ports = format!("ports: [{{name: {name}, port: 443, protocol: {protocol}}}]");
        self.apply_object(&manifest(&self.source(route), &format!("tunnel=true {keys} {more_keys}"), &ports)).await
    }

    pub async fn kill(&mut self) -> Result<()> {
        self.last_words += &self.sandbox.operator.metrics().await?;
        self.sandbox.operator.kill();
        Ok(())
    }

    /// Puts a second replica, not yet started, in the first one's place, and returns the first.
    pub async fn swap_replica(&mut self) -> Result<(Operator, Proxy)> {
        let mut second = Operator::new(&self.cluster, self.hub.url()).await?;
        let shared = self.operator.flags.clone().into_iter();
        second.flags.extend(shared.filter(|(name, value)| !name.ends_with("bind-address") || value == "0"));
        second.flags.remove("webhook-url");
        let first = std::mem::replace(&mut self.sandbox.operator, second);
        let proxy = Proxy::before(&mut self.sandbox, Some(&self.namespace)).await?;
        Ok((first, std::mem::replace(&mut self.proxy, proxy)))
    }

    /// Waits until a visitor gets an answer on each route.
    pub async fn visit(&self, routes: &[Route]) -> Result<()> {
        for route in routes {
            let visit = async || match *route {
                Route::Https(name) => self.https(&format!("{name}.example.com")).await,
                Route::Tcp(_, port) => self.tcp(port, "hello").await,
                Route::Udp(_, port) => self.udp(port, "hello").await,
            };
            self.until(&format!("an answer on {route:?}"), visit).await?;
        }
        Ok(())
    }

    /// Fails if any write from number `since` on took one of these routes from the hub, an agent or DNS.
    pub fn kept(&self, routes: &[Route], since: usize) -> Result<()> {
        for Sent { call, body } in &self.proxy.writes()[since..] {
            for route in routes {
                let (on_hub, in_pod) = match (route.hostname(), route.port()) {
                    (_, Some((protocol, port))) => {
                        (format!("/ports/{protocol:?}/{port}").to_lowercase(), format!(r#"listen_port\":{port}"#))
                    }
                    (hostname, None) => (hostname.clone().unwrap_or_default(), hostname.unwrap_or_default()),
                };
                let is_invite = call.starts_with("DELETE /v1/invites/") && !call.contains("/hostnames/");
                let lists_it =
                    call.contains("/deployments") || route.port().is_none() && call.contains("/dnsendpoints");
                let is_withdrawn = match call.strip_prefix("DELETE ") {
                    Some(path) => is_invite || path.starts_with("/api") || path.ends_with(&on_hub),
                    None => lists_it && !body.contains(&in_pod),
                };
                ensure!(!is_withdrawn, "{call} withdrew {route:?}\n{}", self.operator.log_tail());
            }
        }
        Ok(())
    }

    /// What must hold at the end of any run.
    pub async fn finish(self) -> Result<()> {
        let writes = self.proxy.writes();
        let touched = writes.iter().find(|sent| sent.call.contains("bystander"));
        ensure!(touched.is_none(), "a bystander got {:?}", touched.map(|sent| &sent.call));
        ensure!(self.hub.invites().starts_with(&self.foreign), "a foreign invite has changed");
        ensure!(self.kubelet.crashes().is_empty(), "agents crashed: {:?}", self.kubelet.crashes());
        // Every status, annotation and Event that was ever written, also those that were replaced at once.
        let published = writes.iter().filter(|sent| !sent.call.contains("/secrets")).map(|sent| sent.body.as_str());
        let published: String = published.collect();
        find_no_secret(&self, &[&published, &self.last_words, &self.operator.log(), &self.operator.metrics().await?])
    }
}

/// Looks for any key or token by its prefix, plain or in base64, and for the secret parts of the live tokens.
pub fn find_no_secret(sandbox: &Sandbox, texts: &[&str]) -> Result<()> {
    let invites = sandbox.hub.invites();
    let parts = invites.iter().flat_map(|invite| invite.token.rsplit('.').take(2));
    for secret in parts.chain(["tt_inv_2_", "dHRfaW52XzJf", "twk_", "dHdrX3", &API_KEY[4..], "PRIVATE KEY"]) {
        let line = texts.iter().flat_map(|text| text.lines()).find(|line| line.contains(secret));
        ensure!(line.is_none(), "a secret shows in: {:.2000}", line.unwrap_or_default());
    }
    Ok(())
}
