//! A cluster with the operator, a node for frp's pods, and an frps outside.

use std::collections::BTreeMap;
use std::net::SocketAddr;

pub use towonel_sandbox::frp::{FrpNode, Frps, TOKEN as FRPS_TOKEN};
pub use towonel_sandbox::visit::{self, Connection};

pub use crate::support::*;

pub const FRP: &str = "FrpTunnel/net/edge";
pub const ON: &str = "tunnel=true tunnel-kind=frp";
/// Its one origin port differs from every public one, so that no test passes by reaching the origin itself.
pub const APP: &str = "selector: {app: web}, ports: [{name: main, port: 5000}]";
pub const UDP_APP: &str = "selector: {app: web}, ports: [{name: main, port: 5000, protocol: UDP}]";

/// It derefs to its [`Sandbox`].
pub struct Site {
    pub node: FrpNode,
    pub frps: Frps,
    pub sandbox: Sandbox,
}

impl std::ops::Deref for Site {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Steps for Site {
    fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// An entry of `spec.servers`.
pub fn server(name: &str, frps: &Frps, more: &str) -> String {
    format!("{{name: {name}, host: {}, tokenSecretRef: {{name: frps}}, {more}}}", frps.address)
}

impl Site {
    /// With the token's Secret, but no tunnel.
    pub async fn new() -> Result<Site> {
        let sandbox = Sandbox::start(BINARY).await?;
        let node = FrpNode::start(kube::Api::all(sandbox.client()), sandbox.origins.clone()).await?;
        // As `kubectl create secret --from-file` stores it.
        sandbox.put("Secret/net/frps", "", &format!("token: \"{FRPS_TOKEN}\\n\"")).await?;
        Ok(Site { node, frps: Frps::started().await?, sandbox })
    }

    /// With [`FRP`] logged in to the frps.
    pub async fn with_tunnel(more: &str) -> Result<Site> {
        let site = Site::new().await?;
        site.put(FRP, "", &format!("servers: [{}], {more}", server("main", &site.frps, ""))).await?;
        site.logged_in(FRP).await?;
        Ok(site)
    }

    pub async fn logged_in(&self, id: &str) -> Result<String> {
        self.until_condition(id, "Ready=True").await.with_context(|| self.node.logs())
    }

    /// Applies the Service `web/<name>`, starts its origin, and returns its id.
    pub async fn app(&self, name: &str, keys: &str) -> Result<String> {
        let (id, origin) = (format!("Service/web/{name}"), format!("{name}.web.svc:5000"));
        self.origins.remove(&origin);
        self.origins.add_at_its_port(&origin).await?;
        self.put(&id, &format!("{ON} {keys}"), if keys.contains("protocol=udp") { UDP_APP } else { APP }).await?;
        Ok(id)
    }

    /// [`Site::app`], and waits until it is Ready.
    pub async fn serve(&self, name: &str, keys: &str) -> Result<String> {
        let id = self.app(name, keys).await?;
        self.until_ready(&id).await.with_context(|| self.node.logs()).map(|()| id)
    }

    pub async fn get_http(&self, host: &str, path: &str) -> Result<String> {
        visit::http(self.frps.at(Frps::HTTP), host, path).await
    }

    pub async fn get_https(&self, host: &str) -> Result<String> {
        self.origins.https(self.frps.at(Frps::HTTPS), host).await
    }

    /// Waits until a visit gives this answer.
    pub async fn until_answer(&self, expected: &str, visit: impl AsyncFn() -> Result<String>) -> Result<()> {
        let answers = async || {
            let answer = visit().await?;
            ensure!(answer == expected, "the answer is {answer:?}");
            Ok(())
        };
        self.until(expected, answers).await.with_context(|| self.node.logs())
    }

    pub async fn until_tcp(&self, address: SocketAddr, app: &str) -> Result<()> {
        self.until_answer(&format!("{app}.web.svc:5000 got hi"), async || visit::tcp(address, "hi").await).await
    }

    pub async fn until_udp(&self, address: SocketAddr, app: &str) -> Result<()> {
        self.until_answer(&format!("{app}.web.svc:5000 got hi"), async || visit::udp(address, "hi").await).await
    }

    /// Waits until [`FRP`] has this many pods logged in, and no others.
    pub async fn until_pods(&self, count: usize) -> Result<Vec<(String, usize)>> {
        self.until_field(FRP, "/status/servers/0/loggedIn", json!(count)).await?;
        self.until_true("the old pods to go", || self.node.pods("frpc-").len() == count).await?;
        Ok(self.node.pods("frpc-"))
    }

    /// The route of [`FRP`] with this name or hostname.
    pub async fn route(&self, name: &str) -> Result<Value> {
        let routes = self.get(FRP).await?["status"]["routes"].take();
        let found = routes.as_array().into_iter().flatten().find(|it| it["name"] == name || it["hostname"] == name);
        found.cloned().with_context(|| format!("no route {name} in {routes:#}"))
    }

    pub async fn secret(&self, id: &str) -> Result<BTreeMap<String, String>> {
        let secret: k8s_openapi::api::core::v1::Secret = serde_json::from_value(self.get(id).await?)?;
        secret.data.into_iter().flatten().map(|(key, value)| Ok((key, String::from_utf8(value.0)?))).collect()
    }

    pub async fn put_secret(&self, id: &str, entries: &[(&str, &str)]) -> Result<()> {
        let mut secret = manifest(id, "", "");
        secret["stringData"] = entries.iter().map(|(key, value)| (key.to_string(), json!(value))).collect();
        self.apply(&secret.to_string()).await
    }

    /// Waits until a dry run warns of all these, since the webhook learns of other objects a moment late.
    pub async fn until_warned(&self, object: &Value, parts: &[&str]) -> Result<()> {
        let warns = async || {
            let warnings = self.kubectl_with("apply --dry-run=server -f -", &object.to_string()).await?.ok()?.stderr;
            ensure!(parts.iter().all(|part| warnings.contains(part)), "the warnings are: {warnings}");
            Ok(())
        };
        self.until(&format!("warnings of {parts:?}"), warns).await
    }
}

#[track_caller]
pub fn assert_refused(visit: Result<String>, words: &str) {
    match visit {
        Ok(answer) => panic!("it is served: {answer}"),
        Err(error) => assert_mentions(&format!("{error:#}"), &[words]),
    }
}
