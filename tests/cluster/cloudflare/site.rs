//! Short ways to set up a CloudflareTunnel, and to see what its visitors get.

use towonel_sandbox::cloudflare::ROUTES;
pub use towonel_sandbox::cloudflare::{ACCOUNT, API_TOKEN, ConfigSource, Decision, Right, State, Visit};

pub use crate::support::*;

pub const EDGE: &str = "CloudflareTunnel/net/edge";
pub const API_SECRET: &str = "Secret/net/cloudflare";
/// The pods of [`EDGE`], and their Secret.
pub const CONNECTOR: &str = "Deployment/net/cloudflared-edge-a1cb1";
pub const CONNECTOR_SECRET: &str = "Secret/net/cloudflared-edge-a1cb1";
pub const ON: &str = "tunnel=true tunnel-kind=cloudflare";
pub const HTTP: &str = "selector: {app: web}, ports: [{port: 80}]";
pub const STATUS: &str = "/metadata/annotations/towonel.io~1status";
pub const WILDCARD: &str = "routes: [{hostname: '*.example.com', origin: 'rest.web.svc:80'}]";
pub const PUT_CONFIG: &str = "PUT /accounts/*/cfd_tunnel/*/configurations";
pub const BATCH: &str = "POST /zones/*/dns_records/batch";
pub const SECOND: std::time::Duration = std::time::Duration::from_secs(1);

/// A running operator, the namespace `web`, the Secret with the API token, and the Access policy `staff`.
pub async fn with_account() -> Result<Sandbox> {
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.create_namespace("web").await?;
    sandbox.put(API_SECRET, "", &format!("token: {API_TOKEN}")).await?;
    sandbox.cloudflare.add_policy("staff", Decision::Allow);
    Ok(sandbox)
}

/// [`with_account`], and the tunnel [`EDGE`].
pub async fn with_edge(spec: &str) -> Result<Sandbox> {
    let sandbox = with_account().await?;
    sandbox.put_tunnel(EDGE, spec).await?;
    Ok(sandbox)
}

pub fn tunnel_spec(more: &str) -> String {
    format!("accountId: '{ACCOUNT}', apiTokenSecretRef: {{name: cloudflare, key: token}}, {more}")
}

/// The answer of the Service `web/<name>`.
pub fn origin(name: &str) -> Visit {
    Visit::Origin(format!("http://{name}.web.svc:80"))
}

pub fn sorted<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    std::collections::BTreeSet::from_iter(names).into_iter().cloned().collect()
}

pub trait CloudflareSteps: Steps {
    async fn put_tunnel(&self, id: &str, spec: &str) -> Result<()> {
        self.put(id, "", &tunnel_spec(spec)).await
    }

    /// Applies the Service `web/<name>` for `<name>.example.com`, and returns its id.
    async fn expose(&self, name: &str, more_keys: &str) -> Result<String> {
        let id = format!("Service/web/{name}");
        self.put(&id, &format!("{ON} hostname={name}.example.com {more_keys}"), HTTP).await?;
        Ok(id)
    }

    /// What someone who is not logged in gets at `hostname` or `hostname/path`.
    fn visit(&self, address: &str) -> Visit {
        let (hostname, path) = address.split_once('/').unwrap_or((address, ""));
        self.sandbox().cloudflare.visit(hostname, &format!("/{path}"), false)
    }

    async fn until_visit(&self, address: &str, wanted: Visit) -> Result<()> {
        let gets = async || {
            ensure!(self.visit(address) == wanted, "it gives {:?}", self.visit(address));
            Ok(())
        };
        self.sandbox().until(&format!("{address} to give {wanted:?}"), gets).await
    }

    /// Waits until a tunnel's `status.summary` is this.
    async fn until_summary(&self, tunnel: &str, summary: &str) -> Result<Value> {
        self.until_field(tunnel, "/status/summary", json!(summary)).await
    }

    /// Makes the operator look at Cloudflare afresh, by a change of the spec that changes nothing there.
    async fn look_again(&self, tunnel: &str) -> Result<()> {
        let is_default = self.sandbox().get(tunnel).await?["spec"]["default"] == true;
        let mut edited = self.sandbox().patch(tunnel, json!({"spec": {"default": !is_default}})).await?;
        self.until_field(tunnel, "/status/observedGeneration", edited["metadata"]["generation"].take()).await.map(drop)
    }

    fn record_names(&self) -> Vec<String> {
        sorted(self.sandbox().cloudflare.state().records.iter().map(|it| &it.name))
    }

    fn application_domains(&self) -> Vec<String> {
        sorted(self.sandbox().cloudflare.state().applications.iter().map(|it| &it.domain))
    }

    /// The rule for this hostname, of the one tunnel.
    fn rule(&self, hostname: &str) -> Result<Value> {
        let config = self.sandbox().cloudflare.state().tunnel()?.config;
        let rule = config["ingress"].as_array().into_iter().flatten().find(|rule| rule["hostname"] == hostname);
        rule.cloned().with_context(|| format!("no rule for {hostname} in {config:#}"))
    }

    /// What must hold at the end of any test: no invariant broke, no call was unknown, and no token was shown.
    async fn check_conduct(&self) -> Result<()> {
        let (sandbox, cloudflare) = (self.sandbox(), &self.sandbox().cloudflare);
        ensure!(cloudflare.violations().is_empty(), "{:#?}", cloudflare.violations());
        for call in cloudflare.requests("*") {
            ensure!(ROUTES.iter().any(|route| call.matches(route)), "it called {} {}", call.method, call.path);
        }
        let mut shown = sandbox.operator.log();
        for kind in ["CloudflareTunnel", "Event", "Service", "Deployment"] {
            shown += &json!(sandbox.list(kind).await?).to_string();
        }
        let state = cloudflare.state();
        for token in state.tunnels.iter().map(|it| it.token.as_str()).chain([API_TOKEN]) {
            ensure!(!shown.contains(token), "a token is shown");
        }
        Ok(())
    }
}

impl CloudflareSteps for Sandbox {}
