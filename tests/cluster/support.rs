//! Short ways to write the objects and checks that most tests need.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

pub use anyhow::{Context, Result, ensure};
use futures::StreamExt;
pub use serde_json::{Value, json};
pub use towonel_sandbox::towonel::{Fault, Protocol, STRANGER_KEY};
pub use towonel_sandbox::{API_KEY, Cluster, Crds, Output, Sandbox};

pub(crate) use crate::BINARY;

pub const TUNNEL: &str = "TowonelTunnel/net/edge";
pub const TOKEN: &str = "Secret/net/edge-token";
/// The agent that is generated for [`TUNNEL`], and its Deployment.
pub const AGENT: &str = "TowonelAgent/net/net-edge-649f3160";
pub const DEPLOYMENT: &str = "Deployment/net/net-edge-649f3160";
pub const SHOP: &str = "Service/web/shop";
pub const HTTPS: &str = "selector: {app: web}, ports: [{name: https, port: 443}]";

pub const OPEN_GATEWAY: &str = "gatewayClassName: envoy,
    listeners: [{name: tls, protocol: HTTPS, port: 443, allowedRoutes: {namespaces: {from: All}}}]";

/// The spec of a route on the Gateway `net/public`.
pub fn on_public_gateway(hostname: &str) -> String {
    format!("parentRefs: [{{name: public, namespace: net}}], hostnames: [{hostname}]")
}

/// Parses the inside of a YAML flow mapping.
pub fn yaml(fields: &str) -> Value {
    towonel_sandbox::documents(&format!("{{{fields}}}")).expect(fields).remove(0)
}

/// `tunnel=true origin-` sets `towonel.io/tunnel` and, in a patch, removes `towonel.io/origin`.
fn annotations(words: &str) -> Value {
    let pairs = words.split_whitespace().map(|word| match word.split_once('=') {
        Some((key, value)) => (key, json!(value)),
        None => (word.trim_end_matches('-'), Value::Null),
    });
    pairs.map(|(key, value)| (format!("towonel.io/{key}"), value)).collect()
}

/// The manifest of `Kind/namespace/name`.
pub fn manifest(id: &str, keys: &str, spec: &str) -> Value {
    let [kind, namespace, name] = id.split('/').collect::<Vec<_>>()[..] else { panic!("{id} is not an id") };
    let version = match kind {
        "TowonelTunnel" | "TowonelAgent" | "FrpTunnel" | "FrpServer" | "FrpVisitor" | "CloudflareTunnel" => {
            "towonel.io/v1alpha1"
        }
        "HeadscaleTunnel" | "HeadscaleUser" | "OctaviaTunnel" => "towonel.io/v1alpha1",
        "Gateway" | "ListenerSet" | "HTTPRoute" | "TCPRoute" | "UDPRoute" => "gateway.networking.k8s.io/v1",
        "Ingress" => "networking.k8s.io/v1",
        _ => "v1",
    };
    let mut object = json!({"apiVersion": version, "kind": kind, "metadata": {"namespace": namespace, "name": name}});
    object[if kind == "Secret" { "stringData" } else { "spec" }] = yaml(spec);
    if !keys.is_empty() {
        object["metadata"]["annotations"] = annotations(keys);
    }
    object
}

/// For another project's kind. It accepts any content.
pub fn stand_in_crd(api_version: &str, kind: &str) -> Value {
    let (group, version) = api_version.split_once('/').expect(api_version);
    let plural = format!("{}s", kind.to_lowercase()).replace("ys", "ies");
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": true, "storage": true, "schema": schema}]}})
}

/// A running operator with the tunnel [`TUNNEL`].
pub async fn with_tunnel(spec: &str) -> Result<Sandbox> {
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.put(TUNNEL, "", spec).await?;
    Ok(sandbox)
}

/// The disturbances that a sweep tries at one step: all with `TOWONEL_SWEEP=all`, and else four, with its value as the seed.
pub fn sampled<T: Debug>(mut all: Vec<T>, step: impl Hash) -> Vec<T> {
    let seed = std::env::var("TOWONEL_SWEEP").unwrap_or_default();
    all.sort_by_cached_key(|it| BuildHasherDefault::<DefaultHasher>::new().hash_one((&seed, &step, format!("{it:?}"))));
    all.truncate(if seed == "all" { usize::MAX } else { 4 });
    all
}

/// Runs a sweep's lives side by side, and tells of every one that fails.
pub async fn side_by_side<T>(lives: impl Iterator<Item = impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
    let lived: Vec<_> = futures::stream::iter(lives).buffer_unordered(16).collect().await;
    let failures = Vec::from_iter(lived.iter().filter_map(|it| Some(format!("FAILED: {:#}", it.as_ref().err()?))));
    ensure!(failures.is_empty(), "{} lives failed\n{}", failures.len(), failures.join("\n\n"));
    lived.into_iter().collect()
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

pub fn container(deployment: &Value) -> &Value {
    &deployment["spec"]["template"]["spec"]["containers"][0]
}

/// A Deployment's variable, or null.
pub fn variable<'a>(deployment: &'a Value, name: &str) -> &'a Value {
    let mut variables = container(deployment)["env"].as_array().into_iter().flatten();
    variables.find(|variable| variable["name"] == name).map_or(&Value::Null, |variable| &variable["value"])
}

/// The routes in an agent's environment: each hostname or entry name, with its first public port.
pub fn routes_of(pod: &towonel_sandbox::AgentPod) -> Vec<(String, Option<u64>)> {
    let lists = pod.env.iter().filter(|(name, _)| name.ends_with("_SERVICES"));
    let entries = lists.flat_map(|(_, json)| serde_json::from_str::<Vec<Value>>(json).unwrap_or_default());
    let route = |entry: Value| {
        let name = entry["hostname"].as_str().or(entry["name"].as_str()).unwrap_or_default().to_owned();
        (name, entry["listen_port"].as_u64().or(entry["listen_port_range"][0].as_u64()))
    };
    entries.map(route).collect()
}

pub trait Steps {
    fn sandbox(&self) -> &Sandbox;

    /// Applies a [`manifest`].
    async fn put(&self, id: &str, keys: &str, spec: &str) -> Result<()> {
        self.sandbox().apply(&manifest(id, keys, spec).to_string()).await
    }

    /// Applies with kubectl, and gives the warnings.
    async fn warnings(&self, object: &Value) -> Result<String> {
        Ok(self.sandbox().kubectl_with("apply -f -", &object.to_string()).await?.ok()?.stderr)
    }

    /// Runs a subcommand against the cluster, as its administrator.
    async fn command(&self, arguments: &[&str]) -> Result<Output> {
        let mut command = tokio::process::Command::new(self.sandbox().binary());
        Ok(command.args(arguments).arg("--kubeconfig").arg(self.sandbox().kubeconfig()).output().await?.into())
    }

    /// Moves each `until` in a list of a tunnel's status to the start of 2020.
    async fn backdate(&self, tunnel: &str, list: &str) -> Result<()> {
        let mut routes = self.sandbox().get(tunnel).await?["status"][list].take();
        let times = routes.as_array_mut().into_iter().flatten().filter_map(|route| route.get_mut("until"));
        times.for_each(|until| *until = json!("2020-01-01T00:00:00Z"));
        self.sandbox().patch_status(tunnel, json!({list: routes})).await
    }

    /// The hostnames and entry names that some ready pod has.
    fn served(&self) -> BTreeSet<String> {
        let pods = self.sandbox().kubelet.pods();
        pods.iter().filter(|pod| pod.state.is_ok()).flat_map(routes_of).map(|(name, _)| name).collect()
    }

    /// Waits until [`Steps::served`] is just these, in alphabetical order.
    async fn until_pods_serve(&self, names: &[&str]) -> Result<()> {
        let serve = async || {
            ensure!(self.served().iter().eq(names), "they serve {:?}", self.served());
            Ok(())
        };
        self.sandbox().until(&format!("pods to serve {names:?}"), serve).await
    }

    async fn until_metric(&self, name: &str, labels: &[&str], wanted: f64) -> Result<()> {
        let is_reached = async || {
            let value = self.sandbox().operator.metric(name, labels).await?;
            ensure!(value == wanted, "it is {value}");
            Ok(())
        };
        self.sandbox().until(&format!("{name}{labels:?} to be {wanted}"), is_reached).await
    }

    async fn annotate(&self, id: &str, keys: &str) -> Result<()> {
        self.sandbox().patch(id, json!({"metadata": {"annotations": annotations(keys)}})).await.map(drop)
    }

    async fn edit(&self, id: &str, spec: &str) -> Result<()> {
        self.sandbox().patch(id, json!({"spec": yaml(spec)})).await.map(drop)
    }

    /// Applies the Service `web/<name>` for `<name>.example.com`, starts its origin, and returns its id.
    async fn offer(&self, name: &str, more_keys: &str) -> Result<String> {
        let id = format!("Service/web/{name}");
        self.sandbox().origins.add(&format!("{name}.web.svc:443")).await?;
        self.put(&id, &format!("tunnel=true hostname={name}.example.com {more_keys}"), HTTPS).await?;
        Ok(id)
    }

    /// [`Steps::offer`], and waits until it is Ready.
    async fn publish(&self, name: &str, more_keys: &str) -> Result<()> {
        self.until_ready(&self.offer(name, more_keys).await?).await
    }

    async fn until_ready(&self, source: &str) -> Result<()> {
        self.sandbox().until_status(source, "Ready").await.map(drop)
    }

    /// Waits until a request for `hostname` is answered by `origin`.
    async fn until_served(&self, hostname: &str, origin: &str) -> Result<()> {
        let served = async || {
            let answer = self.sandbox().https(hostname).await?;
            ensure!(answer.starts_with(&format!("{origin} got {hostname}")), "{answer}");
            Ok(())
        };
        self.sandbox().until(&format!("{hostname} to lead to {origin}"), served).await
    }

    /// Waits until our invite holds just these hostnames, in alphabetical order, its placeholder aside.
    async fn until_invite_holds(&self, hostnames: &[&str]) -> Result<()> {
        let holds = async || {
            let mut held = self.sandbox().hub.invite()?.hostnames;
            held.retain(|hostname| !hostname.ends_with(".invalid"));
            held.sort();
            ensure!(held == hostnames, "it holds {held:?}");
            Ok(())
        };
        self.sandbox().until(&format!("the invite to hold {hostnames:?}"), holds).await
    }

    /// Waits until the hub has reserved just these ports, in rising order. A range counts by its first.
    async fn until_reserved(&self, ports: &[u16]) -> Result<()> {
        let reserved = async || {
            let mut held: Vec<_> = self.sandbox().hub.reservations().iter().map(|it| it.port).collect();
            held.sort();
            ensure!(held == ports, "it has {held:?}");
            Ok(())
        };
        self.sandbox().until(&format!("the hub to reserve {ports:?}"), reserved).await
    }

    /// Waits for an entry of [`TUNNEL`]'s `status.routes` that has all these fields, and returns it.
    async fn until_route(&self, fields: &str) -> Result<Value> {
        let wanted = yaml(fields);
        let find = |tunnel: &Value| {
            let fits =
                |route: &&Value| wanted.as_object().into_iter().flatten().all(|(key, value)| route[key] == *value);
            tunnel["status"]["routes"].as_array()?.iter().find(fits).cloned()
        };
        let what = format!("to have a route with {fields}");
        find(&self.sandbox().until_object(TUNNEL, &what, |it| find(it).is_some()).await?).context(what)
    }

    /// Waits until the value at a JSON pointer equals `wanted`. What is absent equals null.
    async fn until_field(&self, id: &str, pointer: &str, wanted: Value) -> Result<Value> {
        let equals = |object: &Value| *object.pointer(pointer).unwrap_or(&Value::Null) == wanted;
        self.sandbox().until_object(id, &format!("to have {wanted} at {pointer}"), equals).await
    }

    /// The token in a Secret.
    async fn token(&self, secret: &str) -> Result<String> {
        let secret: k8s_openapi::api::core::v1::Secret = serde_json::from_value(self.sandbox().get(secret).await?)?;
        let token = secret.data.and_then(|mut data| data.remove("token")).context("no key `token`")?;
        Ok(String::from_utf8(token.0)?)
    }
}

impl Steps for Sandbox {
    fn sandbox(&self) -> &Sandbox {
        self
    }
}
