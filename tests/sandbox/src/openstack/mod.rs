//! A simulated OpenStack: Keystone, Octavia and Neutron for one project, and where a client's traffic would go.
//!
//! `just openstack` holds its answers against the real Octavia and Neutron. Keystone and the traffic follow their docs.

mod keystone;
mod neutron;
mod octavia;
mod provider;
mod server;
mod state;
mod visit;

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use self::server::Simulation;
pub use self::state::{Exchange, Settings, State};
use crate::faults::{Fault, Interceptor, Request};
use crate::{accept_all, lock, own_loopback};

pub const PROJECT: &str = "0123456789abcdef0123456789abcdef";
pub const CREDENTIAL_SECRET: &str = "sandbox-credential-s3cret";
/// The other region's endpoints lead nowhere.
pub const REGION: &str = "RegionTwo";

pub struct OpenStack {
    /// `10.0.0.0/24`, behind a router.
    pub subnet: String,
    pub network: String,
    /// `203.0.113.0/24`.
    pub external_network: String,
    simulation: Arc<Mutex<Simulation>>,
    calls: Arc<Interceptor>,
    url: String,
    _listener: JoinSet<()>,
}

impl OpenStack {
    pub async fn start() -> Result<Self> {
        let listener = TcpListener::bind((own_loopback(), 0)).await?;
        let url = format!("http://{}", listener.local_addr()?);
        let (simulation, calls) =
            (Arc::new(Mutex::new(Simulation::at(&url))), Arc::new(Interceptor::new(server::DIALECT)));
        let served = (simulation.clone(), calls.clone());
        let serving = accept_all(listener, move |stream| server::serve(stream, served.0.clone(), served.1.clone()));
        let (subnet, network, external_network) = Default::default();
        let mut cloud = Self {
            subnet,
            network,
            external_network,
            simulation,
            calls,
            url,
            _listener: JoinSet::from_iter([serving]),
        };
        (cloud.network, cloud.subnet) = cloud.add_network("10.0.0.0/24", false)?;
        cloud.external_network = cloud.add_network("203.0.113.0/24", true)?.0;
        let router =
            cloud.create("routers", json!({"external_gateway_info": {"network_id": cloud.external_network}}))?;
        cloud.call(&format!("PUT /v2.0/routers/{router}/add_router_interface"), json!({"subnet_id": cloud.subnet}))?;
        Ok(cloud)
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn clouds_yaml(&self) -> String {
        let auth = json!({
            "auth_url": format!("{}/v3", self.url),
            "application_credential_id": "sandbox", "application_credential_secret": CREDENTIAL_SECRET,
        });
        json!({"clouds": {"openstack": {"auth": auth, "region_name": REGION}}}).to_string()
    }

    /// Gives the network and its subnet.
    pub fn add_network(&self, cidr: &str, is_external: bool) -> Result<(String, String)> {
        let network = self.create("networks", json!({"router:external": is_external}))?;
        let subnet = self.create("subnets", json!({"network_id": network, "cidr": cidr, "ip_version": 4}))?;
        Ok((network, subnet))
    }

    /// Gives its port, which has the default security group.
    pub fn add_server(&self, id: &str, address: &str) -> Result<String> {
        let fixed = json!([{"subnet_id": self.subnet, "ip_address": address}]);
        self.create(
            "ports",
            json!({"network_id": self.network, "fixed_ips": fixed, "device_id": id, "device_owner": "compute:nova"}),
        )
    }

    /// Makes something in Neutron, as a person would, and gives its ID.
    pub fn create(&self, collection: &str, fields: Value) -> Result<String> {
        let name = state::singular(collection);
        let made = self.call(&format!("POST /v2.0/{collection}"), json!({&name: fields}))?;
        Ok(made[&name]["id"].as_str().context("it has no ID")?.into())
    }

    /// `METHOD /path`, as a person would send it. It is not among the [`requests`](Self::requests).
    pub fn call(&self, line: &str, body: Value) -> Result<Value> {
        let Exchange { status, answer, .. } = self.exchange(Exchange::of(line, body));
        ensure!(status < 300, "{line}: {status} {answer}");
        Ok(answer)
    }

    /// [`call`](Self::call), where a refusal is no error.
    pub fn exchange(&self, request: Exchange) -> Exchange {
        lock(&self.simulation).answer(request)
    }

    /// A copy of all that the cloud holds.
    pub fn state(&self) -> State {
        lock(&self.simulation).state.clone()
    }

    /// All that was asked of Octavia, Neutron and the provider, by anyone, with the answers.
    pub fn journal(&self) -> Vec<Exchange> {
        lock(&self.simulation).journal.clone()
    }

    pub fn configure(&self, change: impl FnOnce(&mut Settings)) {
        change(&mut lock(&self.simulation).state.settings);
    }

    /// Changes an object behind the API's back, as a provider or a failing host would.
    pub fn tamper(&self, collection: &str, id: &Value, field: &str, value: Value) {
        lock(&self.simulation).state.set(collection, id, field, value);
    }

    pub fn revoke_tokens(&self) {
        lock(&self.simulation).keystone.tokens.clear();
    }

    /// Checks an invariant after each call. It runs under the simulator's lock, so it must use only what it is given.
    pub fn watch(&self, invariant: impl Fn(&State) -> Result<()> + Send + 'static) {
        lock(&self.simulation).invariants.push(Box::new(invariant));
    }

    pub fn check_invariants(&self) -> Result<()> {
        let violations = &lock(&self.simulation).violations;
        ensure!(violations.is_empty(), "{violations:#?}");
        Ok(())
    }

    /// Spoils `count` requests that fit the pattern (see [`Request::matches`]), after letting `spared` pass.
    pub fn fail(&self, pattern: &str, fault: Fault, spared: usize, count: usize) {
        self.calls.fail(pattern, fault, spared, count);
    }

    pub fn heal(&self) {
        self.calls.heal();
    }

    /// The calls over HTTP that fit the pattern, oldest first.
    pub fn requests(&self, pattern: &str) -> Vec<Request> {
        self.calls.requests(pattern)
    }

    /// Every call over HTTP but GET, as `METHOD /path`.
    pub fn writes(&self) -> Vec<String> {
        self.calls.writes()
    }
}
