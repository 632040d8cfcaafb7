//! The only code with side effects on the hub and on workloads. It runs on the leader, and is level-triggered.

mod agent_status;
mod announce;
mod children;
mod connectivity;
mod dns;
mod events;
mod finalize;
mod fleet;
mod gauges;
mod generated;
mod hostnames;
mod idle;
mod inherited;
mod invite;
mod invite_status;
mod ledger;
mod pace;
mod pass;
mod pick;
mod ports;
mod repair;
mod rollout;
mod secret;
mod serving;
mod steps;
mod store;
mod survey;
mod withdraw;
mod worker;
mod workload;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use kube::Client;
use secrecy::SecretString;

pub use gauges::keep_gauges;

use self::{children::Children, events::Events, store::Store};
use crate::{
    cluster::Mirror,
    hub::Endpoint,
    render::{Defaults, EdgeTarget},
};

pub struct Config {
    pub hub: Endpoint,
    /// For tunnels that name no key of their own.
    pub api_key: Option<SecretString>,
    pub defaults: Defaults,
    pub edge_targets: Vec<EdgeTarget>,
    pub port_hold: Duration,
}

/// One term as leader. Its parts share one thread, and all stop when its future is dropped.
struct Reconciler<'a> {
    config: &'a Config,
    mirror: &'a Arc<Mirror>,
    store: Store,
    children: Children,
    events: Events,
}

/// Never returns.
pub async fn run(client: &Client, mirror: &Arc<Mirror>, config: &Config) {
    let store = Store::new(client.clone());
    let reconciler =
        Reconciler { config, mirror, events: Events::new(store.clone()), store, children: Children::default() };
    let writing = async {
        mirror.until_complete().await;
        reconciler.children.until_listed().await;
        tokio::join!(reconciler.run_workers(), announce::run(&reconciler), idle::run(&reconciler));
    };
    tokio::join!(reconciler.children.follow(client, mirror), writing);
}

impl Reconciler<'_> {
    /// One worker for each tunnel, so that a slow one holds up no other.
    async fn run_workers(&self) {
        let mut plans = self.mirror.subscribe();
        let (mut workers, mut running) = (FuturesUnordered::new(), BTreeSet::new());
        loop {
            for id in self.mirror.plan().snapshot.tunnels.keys() {
                if running.insert(id.clone()) {
                    workers.push(worker::run(self, id.clone()));
                }
            }
            tokio::select! {
                Some(id) = workers.next() => drop(running.remove(&id)),
                _ = plans.changed() => {}
            }
        }
    }
}
