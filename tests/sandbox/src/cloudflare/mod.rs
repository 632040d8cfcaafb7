//! A simulated Cloudflare: one account's tunnels, DNS and Access, and what a visitor would get from them.
//!
//! Answers have the shapes of Cloudflare's SDK. Most error codes are undocumented, and follow users' reports.

mod access;
mod connectors;
mod controls;
mod dns;
mod envelope;
mod ingress;
mod limit;
mod node;
mod routes;
mod server;
mod state;
#[cfg(test)]
mod tests;
mod tunnels;
mod visit;

use std::sync::{Arc, Mutex};

use anyhow::Result;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

pub use self::access::{Application, Decision, Policy, PolicyLink};
pub use self::connectors::{Applied, Connector};
pub use self::dns::{Record, Zone};
pub use self::node::CloudflaredNode;
pub use self::routes::{ROUTES, Right};
use self::server::Simulation;
pub use self::state::{Settings, State};
pub use self::tunnels::{ConfigSource, Tunnel};
pub use self::visit::Visit;
use crate::faults::Interceptor;
pub use crate::faults::{Fault, Request};
use crate::{LOOPBACK, accept_all, lock};

pub const ACCOUNT: &str = "5a4db0c5acc0047a5a4db0c5acc0047a";
/// It has every right.
pub const API_TOKEN: &str = "sandboxSandboxSandboxSandboxSandbox00000";
/// The account's Access team.
pub const TEAM: &str = "sandbox";

const PREFIX: &str = "/client/v4";

type Shared = Arc<Mutex<Simulation>>;

pub struct Cloudflare {
    simulation: Shared,
    calls: Arc<Interceptor>,
    url: String,
    _listener: JoinSet<()>,
}

impl Cloudflare {
    /// The account has the zones `example.com` and `example.org`.
    pub async fn start() -> Result<Self> {
        let listener = TcpListener::bind(LOOPBACK).await?;
        let url = format!("http://{}{PREFIX}", listener.local_addr()?);
        let (simulation, calls) = (Shared::default(), Arc::new(Interceptor::new(envelope::DIALECT)));
        let served = (simulation.clone(), calls.clone());
        let serving = accept_all(listener, move |stream| server::serve(stream, served.0.clone(), served.1.clone()));
        let cloudflare = Self { simulation, calls, url, _listener: JoinSet::from_iter([serving]) };
        cloudflare.add_zone("example.com");
        cloudflare.add_zone("example.org");
        cloudflare.add_token(API_TOKEN, &Right::ALL);
        Ok(cloudflare)
    }

    /// Ends in `/client/v4`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A copy of all that the account holds.
    pub fn state(&self) -> State {
        lock(&self.simulation).state.clone()
    }

    pub fn visit(&self, hostname: &str, path: &str, logged_in: bool) -> Visit {
        lock(&self.simulation).state.visit(hostname, path, logged_in)
    }

    /// Checks an invariant after each write through the API, and when a pod connects or catches up.
    /// It runs under the simulator's lock, so it must use only the state that it is given.
    pub fn watch(&self, invariant: impl Fn(&State) -> Result<()> + Send + 'static) {
        lock(&self.simulation).invariants.push(Box::new(invariant));
    }

    /// Each failure of an invariant, with what came just before it.
    pub fn violations(&self) -> Vec<String> {
        lock(&self.simulation).violations.clone()
    }

    /// Spoils every request that fits the pattern (see [`Request::matches`]) until [`Cloudflare::heal`].
    pub fn fail(&self, pattern: &str, fault: Fault) {
        self.fail_times(pattern, fault, usize::MAX);
    }

    pub fn fail_times(&self, pattern: &str, fault: Fault, remaining: usize) {
        self.calls.fail(pattern, fault, 0, remaining);
    }

    /// Spoils one request that fits the pattern. The next to come is number 1.
    pub fn fail_nth(&self, pattern: &str, fault: Fault, number: usize) {
        self.calls.fail(pattern, fault, number.checked_sub(1).expect("calls are counted from 1"), 1);
    }

    pub fn heal(&self) {
        self.calls.heal();
    }

    /// The calls that fit the pattern, oldest first. Paths and patterns leave out `/client/v4`.
    pub fn requests(&self, pattern: &str) -> Vec<Request> {
        self.calls.requests(pattern)
    }

    /// Every call but GET, as `METHOD /path`.
    pub fn writes(&self) -> Vec<String> {
        self.calls.writes()
    }
}
