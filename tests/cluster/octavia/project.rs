//! A cluster whose two nodes are servers of a simulated project.

use std::collections::BTreeSet;

pub use towonel_sandbox::openstack::{OpenStack, PROJECT, State};

pub use crate::support::*;

pub const CLOUD: &str = "OctaviaTunnel/net/cloud";
pub const CLASS: &str = "type: LoadBalancer, loadBalancerClass: towonel.io/octavia, selector: {app: web}";
pub const STRANGER: &str = "198.51.100.9";
pub const OFFICE: &str = "192.0.2.7";
pub const NEIGHBOUR: &str = "10.9.9.9";
pub const GROUPS: &str = "security-groups";
pub const RULES: &str = "security-group-rules";

pub struct Project {
    pub sandbox: Sandbox,
    pub cloud: OpenStack,
    /// Of the servers 1 to 3. The third is no node at first.
    pub ports: Vec<Value>,
}

impl std::ops::Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Steps for Project {
    fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// Node 2 is known by its provider ID, and has its address on another network. The others are known by their address.
pub async fn put_node(cluster: &Cluster, number: u8, is_ready: bool) -> Result<()> {
    let (name, address) =
        (format!("node-{number}"), if number == 2 { "172.16.0.2".into() } else { format!("10.0.0.1{number}") });
    let spec = if number == 2 { json!({"providerID": "openstack://RegionTwo/server-2"}) } else { json!({}) };
    cluster
        .apply_object(&json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "spec": spec}))
        .await?;
    let ready = json!([{"type": "Ready", "status": if is_ready { "True" } else { "Unknown" }}]);
    let status = json!({"conditions": ready, "addresses": [{"type": "InternalIP", "address": address}]});
    cluster.patch_status(&format!("Node/{name}"), status).await
}

pub fn port(name: &str, protocol: &str, number: u16, node_port: u16) -> String {
    format!("{{name: {name}, protocol: {protocol}, port: {number}, nodePort: {node_port}}}")
}

impl Project {
    /// With the operator not yet running. Every list has several pages.
    pub async fn around(mut sandbox: Sandbox, namespace: &str) -> Result<Project> {
        let cloud = OpenStack::start().await?;
        cloud.configure(|it| it.page_size = 2);
        let ports = (1..=3)
            .map(|number| Ok(cloud.add_server(&format!("server-{number}"), &format!("10.0.0.1{number}"))?.into()));
        let ports = ports.collect::<Result<_>>()?;
        sandbox.operator.arguments.push("--allow-loopback-servers".into());
        let project = Project { sandbox, cloud, ports };
        project.put_clouds(namespace, &project.cloud.clouds_yaml()).await?;
        Ok(project)
    }

    pub async fn start(port_hold: &str) -> Result<Project> {
        let mut project = Project::around(Sandbox::prepare(BINARY).await?, "net").await?;
        project.sandbox.operator.flag("port-hold", port_hold);
        project.sandbox.start_operator().await?;
        put_node(&project, 1, true).await?;
        put_node(&project, 2, true).await?;
        Ok(project)
    }

    /// With [`CLOUD`] ready, and giving floating IPs.
    pub async fn public(port_hold: &str, more: &str) -> Result<Project> {
        let project = Project::start(port_hold).await?;
        project.put(CLOUD, "", &project.public_spec(more)).await?;
        project.until_condition(CLOUD, "Ready=True").await?;
        Ok(project)
    }

    pub async fn put_clouds(&self, namespace: &str, yaml: &str) -> Result<()> {
        self.put(&format!("Secret/{namespace}/openstack"), "", &format!("clouds.yaml: {}", json!(yaml))).await
    }

    pub fn private_spec(&self, more: &str) -> String {
        format!("cloudsSecretRef: {{name: openstack}}, vipSubnetId: {}, {more}", json!(self.cloud.subnet))
    }

    pub fn public_spec(&self, more: &str) -> String {
        self.private_spec(&format!("floatingNetworkId: {}, {more}", json!(self.cloud.external_network)))
    }

    /// Applies the Service `web/<name>` with TCP port 443, and gives its id.
    pub async fn ask(&self, name: &str, node_port: u16, more: &str) -> Result<String> {
        let id = format!("Service/web/{name}");
        self.put(&id, "", &format!("{CLASS}, ports: [{}], {more}", port("https", "TCP", 443, node_port))).await?;
        Ok(id)
    }

    /// Waits until the Service is Ready, and gives its address.
    pub async fn until_balanced(&self, service: &str) -> Result<String> {
        self.until_ready(service).await.with_context(|| self.last_calls())?;
        self.address_of(service).await
    }

    pub async fn address_of(&self, service: &str) -> Result<String> {
        let service = self.get(service).await?;
        Ok(service["status"]["loadBalancer"]["ingress"][0]["ip"].as_str().context("it has no address")?.into())
    }

    pub fn visit(&self, client: &str, address: &str, port: &str) -> Vec<String> {
        self.cloud.state().visit(client, address, port).into_iter().collect()
    }

    pub async fn until_visit(&self, client: &str, address: &str, port: &str, nodes: &[&str]) -> Result<()> {
        let leads_there = async || {
            let reached = self.visit(client, address, port);
            ensure!(reached == nodes, "it reaches {reached:?}\n{}", self.last_calls());
            Ok(())
        };
        self.until(&format!("{client} to reach {nodes:?} at {address} {port}"), leads_there).await
    }

    /// Waits until the cloud has this many of each collection.
    pub async fn until_counts(&self, wanted: &[(&str, usize)]) -> Result<()> {
        let has_them = async || {
            let state = self.cloud.state();
            let counts = Vec::from_iter(wanted.iter().map(|(name, _)| (*name, state.all(name).len())));
            ensure!(counts == wanted, "it has {counts:?}\n{}", self.last_calls());
            Ok(())
        };
        self.until(&format!("the cloud to have {wanted:?}"), has_them).await
    }

    /// The load balancer of `web/<name>`.
    pub fn balancer(&self, name: &str) -> Result<Value> {
        let (state, suffix) = (self.cloud.state(), format!(":web/{name}"));
        let is_its = |it: &&Value| it["name"].as_str().is_some_and(|name| name.ends_with(&suffix));
        state.all("loadbalancers").iter().find(is_its).cloned().context("it has no load balancer")
    }

    /// Those with our mark, each as `tcp/30443 from 0.0.0.0/0`.
    pub fn rules(&self) -> Vec<String> {
        let state = self.cloud.state();
        let own = state
            .all(RULES)
            .iter()
            .filter(|it| it["description"].as_str().is_some_and(|it| it.starts_with("towonel:")));
        let shown =
            own.map(|it| format!("{}/{} from {}", it["protocol"], it["port_range_min"], it["remote_ip_prefix"]));
        BTreeSet::from_iter(shown.map(|text| text.replace('"', ""))).into_iter().collect()
    }

    /// The names of the groups on a server's port, with `ours` for one that has a mark.
    pub fn groups_of(&self, server: usize) -> Vec<String> {
        let state = self.cloud.state();
        let ids = state.find("ports", &self.ports[server - 1]).and_then(|port| port["security_groups"].as_array());
        let names = ids.into_iter().flatten().filter_map(|id| state.find(GROUPS, id)?["name"].as_str());
        names.map(|name| if name.starts_with("towonel:") { "ours" } else { name }.into()).collect()
    }

    pub fn set_port(&self, server: usize, fields: Value) -> Result<()> {
        self.cloud
            .call(&format!("PUT /v2.0/ports/{}", text(&self.ports[server - 1])), json!({"port": fields}))
            .map(drop)
    }

    pub fn default_group(&self) -> Value {
        self.cloud.state().all(GROUPS)[0]["id"].clone()
    }

    /// Any edit of the tunnel brings its next look forward.
    pub async fn look_now(&self, tunnel: &str) -> Result<()> {
        let is_default = self.get(tunnel).await?["spec"]["default"] == true;
        self.edit(tunnel, &format!("default: {}", !is_default)).await?;
        let is_seen = |it: &Value| it["status"]["observedGeneration"] == it["metadata"]["generation"];
        self.until_object(tunnel, "to be looked at", is_seen).await.map(drop)
    }

    pub fn last_calls(&self) -> String {
        let calls = self.cloud.requests("*");
        let writes = calls.iter().filter(|it| it.method != "GET" || it.status != Some(200)).rev().take(12);
        writes.map(|it| format!("{} {} {:?}\n", it.method, it.path, it.status)).collect()
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// An invariant: no floating IP leads [`STRANGER`] to this node port.
pub fn keeps_strangers_from(node_port: u16) -> impl Fn(&State) -> Result<()> {
    move |state| {
        let addresses = state.all("floatingips").iter().map(|it| text(&it["floating_ip_address"]));
        let mut reached = addresses.flat_map(|address| state.visit(STRANGER, address, "TCP/443"));
        ensure!(!reached.any(|node| node.ends_with(&format!(":{node_port}"))), "a stranger reaches {node_port}");
        Ok(())
    }
}
