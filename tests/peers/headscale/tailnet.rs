//! A cluster with the operator, a node for tailscale's pods, and a Headscale outside.

pub use towonel_sandbox::headscale::{Headscale, Member, TailscaleNode, in_own_network};

pub use crate::site::{APP, assert_refused};
pub use crate::support::*;

pub const VPN: &str = "HeadscaleTunnel/net/vpn";
pub const NODE: &str = "vpn.tailnet.example.com";
pub const PRIVATE: &str = "tunnel=true tunnel-kind=headscale";

/// It derefs to its [`Sandbox`].
pub struct Tailnet {
    pub node: TailscaleNode,
    pub server: Headscale,
    pub sandbox: Sandbox,
}

impl std::ops::Deref for Tailnet {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Steps for Tailnet {
    fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Tailnet {
    /// With the Secret `net/headscale`, but no tunnel.
    pub async fn new(with_tls: bool) -> Result<Tailnet> {
        let (mut sandbox, server) = tokio::try_join!(Sandbox::prepare(BINARY), Headscale::started(with_tls))?;
        sandbox.operator.arguments.push("--allow-loopback-servers".into());
        sandbox.start_operator().await?;
        let node = TailscaleNode::start(kube::Api::all(sandbox.client()), &sandbox, &server).await?;
        // As `headscale apikeys create | kubectl create secret --from-file` stores it.
        let entries = format!("token: \"{}\\n\", ca.crt: {}", server.api_key, json!(server.ca));
        sandbox.put("Secret/net/headscale", "", &entries).await?;
        Ok(Tailnet { node, server, sandbox })
    }

    /// With [`VPN`] on the tailnet.
    pub async fn with_tunnel(more: &str) -> Result<Tailnet> {
        let tailnet = Tailnet::new(false).await?;
        tailnet.put(VPN, "", &tailnet.spec(more)).await?;
        tailnet.until_joined().await.map(|_| tailnet)
    }

    pub fn spec(&self, more: &str) -> String {
        format!("url: '{}', apiKeySecretRef: {{name: headscale}}, user: cluster, {more}", self.server.url)
    }

    /// Gives `status.node`.
    pub async fn until_joined(&self) -> Result<Value> {
        let is_joined = |it: &Value| it["status"]["node"]["name"] == NODE && it["status"]["phase"] == "Ready";
        let mut tunnel = self.until_object(VPN, "to join", is_joined).await.with_context(|| self.node.logs())?;
        Ok(tunnel["status"]["node"].take())
    }

    /// Applies the Service `web/<name>`, starts its origin on port 5000, and waits until it is Ready.
    pub async fn serve(&self, name: &str, keys: &str) -> Result<String> {
        let id = format!("Service/web/{name}");
        self.origins.add_at_its_port(&format!("{name}.web.svc:5000")).await?;
        self.put(&id, &format!("{PRIVATE} {keys}"), APP).await?;
        self.until_ready(&id).await.with_context(|| self.node.logs()).map(|()| id)
    }

    /// Joins with the key of the HeadscaleUser `net/<name>`.
    pub async fn member(&self, name: &str) -> Result<Member> {
        let user = format!("HeadscaleUser/net/{name}");
        self.put(&user, "", "tunnelRef: {name: vpn}, key: {}").await?;
        self.until_condition(&user, "Ready=True").await?;
        Member::join(&self.server, name, &self.key(&format!("Secret/net/{name}-authkey")).await?).await
    }

    pub async fn key(&self, secret: &str) -> Result<String> {
        let secret: k8s_openapi::api::core::v1::Secret = serde_json::from_value(self.get(secret).await?)?;
        Ok(String::from_utf8(secret.data.unwrap_or_default().remove("authkey").context("it has no authkey")?.0)?)
    }

    /// Waits until the member reaches the Service `web/<app>` at this address.
    pub async fn until_reached(&self, member: &Member, address: &str, app: &str) -> Result<()> {
        let reaches = async || {
            let answer = member.say(address, "hi").await?;
            ensure!(answer == format!("{app}.web.svc:5000 got hi"), "the answer is {answer:?}");
            Ok(())
        };
        let logs = || format!("{}\nthe member:\n{}", self.node.logs(), member.log_tail());
        self.until(&format!("{address} to lead to {app}"), reaches).await.with_context(logs)
    }

    /// Checks that the server's live keys are just those in these Secrets.
    pub async fn has_only_keys_of(&self, secrets: &[&str]) -> Result<()> {
        let live = self.server.live_keys().await?;
        ensure!(live.len() == secrets.len(), "the live keys are {live:#?}");
        for secret in secrets {
            let stored = self.key(secret).await?;
            let is_stored = |key: &Value| stored.starts_with(key["key"].as_str().unwrap_or("?").trim_end_matches('*'));
            ensure!(live.iter().any(is_stored), "the key in {secret} is not live");
        }
        Ok(())
    }

    pub async fn until_only_keys_of(&self, secrets: &[&str]) -> Result<()> {
        self.until(&format!("only the keys of {secrets:?} to be live"), async || self.has_only_keys_of(secrets).await)
            .await
    }

    pub fn assert_log_has_no_key(&self) {
        let log = self.operator.log();
        assert!(!log.contains("hskey-") && !log.contains("privkey:"), "{log}");
    }
}

/// A field of each, sorted.
pub fn each(objects: &[Value], field: &str) -> Vec<String> {
    let mut values: Vec<String> = objects.iter().filter_map(|it| Some(it[field].as_str()?.into())).collect();
    values.sort();
    values
}
