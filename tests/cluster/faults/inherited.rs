//! A namespace as the Go operator leaves it, with its agents running.

use sha2::{Digest, Sha256};
use towonel_sandbox::towonel::Invite;

use super::site::TUNNEL_SPEC;
use super::{GAME, Route, SHOP_ROUTE, Site};
use crate::support::*;

/// From an HTTPRoute.
pub const WIKI: Route = Route::Https("wiki");
/// Written into the agent `own` by hand.
pub const OWN: Route = Route::Https("own");
/// Not the number that the hub would pick now.
pub const INHERITED_GIT: Route = Route::Tcp("git", 10_007);
pub const INHERITED: [Route; 4] = [SHOP_ROUTE, WIKI, INHERITED_GIT, GAME];

const REPLICAS: u32 = 2;
/// The Go operator's field managers: for its applies, and for its plain writes.
const APPLIER: &str = "towonel-operator";
const WRITER: &str = "manager";

fn owned_by(owner: &Value) -> Value {
    let meta = &owner["metadata"];
    json!([{"apiVersion": "towonel.io/v1alpha1", "kind": owner["kind"], "name": meta["name"], "uid": meta["uid"],
        "controller": true, "blockOwnerDeletion": true}])
}

impl Site {
    /// With [`OWN`] among the routes every source names that agent. Otherwise they share the default one.
    pub async fn inherit(&self, routes: &[Route]) -> Result<()> {
        let invite = self.inherit_tunnel(routes).await?;
        let agent = self.inherit_agent(routes.contains(&OWN)).await?;
        let agent_ref = if routes.contains(&OWN) { "agent-ref=own" } else { "" };
        for route in routes.iter().filter(|route| **route != OWN) {
            let service = match *route {
                WIKI => self.add_wiki(agent_ref).await?,
                _ => self.add(*route, agent_ref).await?,
            };
            let origin = format!("{}:443", service["spec"]["clusterIP"].as_str().context("no cluster IP")?);
            self.origins.add(&origin).await?;
            self.contribute(&agent, *route, Some(&origin)).await?;
        }
        self.inherit_workload(&self.get(&agent).await?, &invite, routes).await?;
        let deployment = agent.replace("TowonelAgent", "Deployment");
        self.until_field(&deployment, "/status/availableReplicas", json!(REPLICAS)).await.map(drop)
    }

    /// What the Go operator does for a source: an apply of its one entry, in its name. No origin releases it.
    pub async fn contribute(&self, agent: &str, route: Route, origin: Option<&str>) -> Result<()> {
        let entry = origin.map(|origin| match route {
            Route::Https(name) => format!("services: [{{hostname: {name}.example.com, origin: '{origin}'}}]"),
            Route::Tcp(name, _) => format!("tcp: [{{name: {name}, origin: '{origin}'}}]"),
            Route::Udp(name, pin) => format!("udp: [{{name: {name}, origin: '{origin}', preferredPort: {pin}}}]"),
        });
        let manager = format!("towonel-src:{}", self.source(route).replace('/', ":"));
        self.apply_as(&manager, &manifest(agent, "", &entry.unwrap_or_default())).await.map(drop)
    }

    async fn inherit_tunnel(&self, routes: &[Route]) -> Result<Invite> {
        let name = format!("{}/edge", self.namespace);
        let mut hostnames: Vec<String> = routes.iter().filter_map(|route| route.hostname()).collect();
        hostnames.sort();
        let invite = self.hub.add_invite(API_KEY, &name, &Vec::from_iter(hostnames.iter().map(String::as_str)))?;
        let mut allocations = Vec::new();
        for (entry, (protocol, port)) in routes.iter().filter_map(|route| Some((route.name(), route.port()?))) {
            self.hub.add_reservation(&invite.tenant, protocol, port, &format!("{name}/{entry}"))?;
            allocations.push(json!({"name": entry, "protocol": protocol, "listenPort": port}));
        }

        let mut tunnel = manifest(&self.tunnel(), "", TUNNEL_SPEC);
        tunnel["metadata"]["finalizers"] = json!(["towonel-operator.towonel.io/finalizer"]);
        let tunnel = self.create_as(WRITER, tunnel).await?;
        self.inherit_secret("edge-token", &tunnel, &invite).await?;
        let conditions = [("Ready", "Ready"), ("InviteIssued", "Synced"), ("PortsReserved", "Synced")];
        let conditions = conditions.map(|(name, reason)| {
            json!({"type": name, "status": "True", "reason": reason, "message": "", "observedGeneration": 1,
                "lastTransitionTime": "2026-06-01T00:00:00Z"})
        });
        let status = json!({"phase": "Ready", "inviteId": invite.id, "tenantId": invite.tenant,
            "tokenSecretRef": {"name": "edge-token", "namespace": self.namespace}, "authorizedHostnames": hostnames,
            "portAllocations": allocations, "conditions": conditions, "observedGeneration": 1});
        self.patch_status(&self.tunnel(), status).await?;

        let records = hostnames.iter().map(
            |name| json!({"dnsName": name, "recordType": "CNAME", "targets": ["edge.example.net"], "recordTTL": 300}),
        );
        let labels = json!({"app.kubernetes.io/managed-by": "towonel-operator",
            "towonel.io/owner-tunnel": format!("{:.16x}", Sha256::digest(&name))});
        let metadata = json!({"namespace": self.namespace, "name": format!("towonel.{}.edge", self.namespace),
            "labels": labels, "annotations": {"towonel.io/owner-tunnel-ref": name}});
        let endpoint = json!({"apiVersion": "externaldns.k8s.io/v1alpha1", "kind": "DNSEndpoint",
            "metadata": metadata, "spec": {"endpoints": records.collect::<Value>()}});
        self.apply_as(APPLIER, &endpoint).await?;
        Ok(invite)
    }

    async fn inherit_secret(&self, name: &str, owner: &Value, invite: &Invite) -> Result<()> {
        let mut secret = manifest(&self.id("Secret", name), &format!("invite-id={}", invite.id), "");
        secret["stringData"]["token"] = json!(invite.token);
        secret["metadata"]["labels"] = json!({"app.kubernetes.io/part-of": "towonel-operator"});
        secret["metadata"]["ownerReferences"] = owned_by(owner);
        self.force_as(APPLIER, &secret).await.map(drop)
    }

    /// Gives its id.
    async fn inherit_agent(&self, is_hand_written: bool) -> Result<String> {
        let spec =
            format!("tunnelRef: {{name: edge, namespace: {}}}, workload: {{replicas: {REPLICAS}}}", self.namespace);
        if is_hand_written {
            let origin = format!("own.{}.svc:443", self.namespace);
            self.origins.add(&origin).await?;
            let spec = format!("{spec}, services: [{{hostname: own.example.com, origin: '{origin}'}}]");
            self.apply_as("kustomize-controller", &manifest(&self.source(OWN), "", &spec)).await?;
            // As in the Go operator's examples. A plain write, as kubectl makes, owns the empty list.
            self.edit(&self.source(OWN), "tcp: []").await?;
            return Ok(self.source(OWN));
        }
        let id = self.id("TowonelAgent", &self.generated_name());
        let mut agent = manifest(&id, "auto-created=true", &format!("mode: Managed, {spec}"));
        agent["metadata"]["labels"] = json!({"app.kubernetes.io/part-of": "towonel-operator", "app.kubernetes.io/managed-by": "towonel-operator"});
        self.create_as(WRITER, agent).await?;
        Ok(id)
    }

    /// Gives the Gateway's proxy Service.
    async fn add_wiki(&self, more_keys: &str) -> Result<Value> {
        let gateway = "gatewayClassName: envoy, listeners: [{name: tls, protocol: HTTPS, port: 443}]";
        self.apply_object(&manifest(&self.id("Gateway", "public"), "gateway-service=proxy", gateway)).await?;
        let route = "parentRefs: [{name: public}], hostnames: [wiki.example.com]";
        self.apply_object(&manifest(&self.source(WIKI), &format!("tunnel=true {more_keys}"), route)).await?;
        self.origins.add(&format!("proxy.{}.svc:443", self.namespace)).await?;
        self.apply_object(&manifest(&self.id("Service", "proxy"), "", HTTPS)).await
    }

    /// What the Go operator applies for an agent.
    pub async fn inherit_workload(&self, agent: &Value, invite: &Invite, routes: &[Route]) -> Result<()> {
        let name = agent["metadata"]["name"].as_str().context("no name")?;
        let secret = format!("{name}-token");
        self.inherit_secret(&secret, agent, invite).await?;
        let selector = json!({"app.kubernetes.io/name": "towonel-agent", "app.kubernetes.io/instance": name});
        let mut labels = selector.clone();
        labels["app.kubernetes.io/part-of"] = json!("towonel-operator");
        let metadata =
            json!({"namespace": self.namespace, "name": name, "labels": labels, "ownerReferences": owned_by(agent)});
        self.apply_as(APPLIER, &json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})).await?;

        let list = |field: &str| {
            let entries = agent["spec"][field].as_array().into_iter().flatten().map(|entry| {
                match routes.iter().find(|route| entry["name"] == route.name()).and_then(|route| route.port()) {
                    Some((_, port)) => json!({"name": entry["name"], "listen_port": port, "origin": entry["origin"]}),
                    None => json!({"hostname": entry["hostname"], "origin": entry["origin"],
                        "tls_mode": {"mode": "passthrough"}}),
                }
            });
            entries.collect::<Value>().to_string()
        };
        let mut container = json!({
            "name": "towonel-agent",
            "image": "example.test/towonel-agent:1.0.0",
            "env": [
                {"name": "TOWONEL_INVITE_TOKEN", "valueFrom": {"secretKeyRef": {"name": secret, "key": "token"}}},
                {"name": "TOWONEL_AGENT_SERVICES", "value": list("services")},
                {"name": "TOWONEL_AGENT_TCP_SERVICES", "value": list("tcp")},
                {"name": "TOWONEL_AGENT_UDP_SERVICES", "value": list("udp")},
                {"name": "TOWONEL_AGENT_HEALTH_LISTEN_ADDR", "value": "0.0.0.0:9090"},
            ],
            "ports": [{"name": "metrics", "containerPort": 9090}],
            "readinessProbe": {"httpGet": {"path": "/readyz", "port": 9090}},
            "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
        });
        if let Some(variables) = container["env"].as_array_mut() {
            variables.retain(|variable| variable["value"] != "[]");
        }
        let template = json!({
            "metadata": {"labels": labels, "annotations": {"towonel.io/config-hash": "0".repeat(64)}},
            "spec": {"serviceAccountName": name, "containers": [container],
                "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}}},
        });
        let spec = json!({"replicas": REPLICAS, "selector": {"matchLabels": selector}, "template": template});
        let deployment = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec});
        self.force_as(APPLIER, &deployment).await.map(drop)
    }
}
