//! Watches the cluster's nodes, for as long as there is a tunnel that needs them.

use std::{collections::BTreeMap, net::IpAddr, time::Duration};

use k8s_openapi::api::core::v1::Node;
use kube::Resource;
use tokio::sync::{Notify, watch};

use crate::{
    api::NamespacedName,
    backend::octavia::api::{OCTAVIA, TUNNEL},
    cluster::follow::{Change, Collection},
    reconcile::{Leader, Stop, ask_for_rights},
};

const EXCLUDED: &str = "node.kubernetes.io/exclude-from-external-load-balancers";
const LEAVING: &str = "ToBeDeletedByClusterAutoscaler";
const LIST_DEADLINE: Duration = Duration::from_secs(20);

/// A node that may take a load balancer's traffic.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    pub name: String,
    /// Nova's ID, if a cloud controller has told it.
    pub server: Option<String>,
    pub addresses: Vec<IpAddr>,
    pub is_ready: bool,
}

#[derive(Default)]
pub struct NodeWatch(watch::Sender<Known>);

#[derive(Default)]
struct Known {
    machines: BTreeMap<NamespacedName, Machine>,
    /// How the last list ended: whole, or with the API server's refusal.
    listed: Option<Result<(), String>>,
}

impl NodeWatch {
    pub async fn machines(&self) -> Result<Vec<Machine>, Stop> {
        let mut changes = self.0.subscribe();
        let _ = tokio::time::timeout(LIST_DEADLINE, changes.wait_for(|known| known.listed.is_some())).await;
        let known = self.0.borrow();
        match &known.listed {
            Some(Ok(())) => Ok(known.machines.values().cloned().collect()),
            Some(Err(refusal)) => Err(Stop::Blocked("Forbidden", ask_for_rights(refusal))),
            None => Err(Stop::Failed("the API server does not list the nodes".into())),
        }
    }

    /// Never returns.
    pub async fn follow(&self, leader: &Leader<'_>) {
        let until_needed_is = async |wanted: bool| {
            let mut plans = leader.mirror.subscribe();
            while leader.mirror.plan().snapshot().of_kind(TUNNEL).next().is_some() != wanted {
                let _ = plans.changed().await;
            }
        };
        let collection = Collection { paths: vec![Node::url_path(&(), None)], selector: None, optional: false };
        let (known, installed) = (|| self.0.borrow().machines.keys().cloned().collect(), Notify::new());
        let apply = |change: Change| {
            if self.0.send_if_modified(|known| known.apply(change)) {
                leader.children.wake(OCTAVIA);
            }
        };
        loop {
            self.0.send_replace(Known::default());
            until_needed_is(true).await;
            tokio::select! {
                () = until_needed_is(false) => {}
                _ = collection.follow(leader.store.client(), &installed, known, apply) => {}
            }
        }
    }
}

impl Known {
    /// Whether it is news. A kubelet's heartbeat is none.
    fn apply(&mut self, change: Change) -> bool {
        let mut end_list = |ending| self.listed.replace(Result::clone(&ending)) != Some(ending);
        match change {
            Change::Present(id, json) => match serde_json::from_str(json).ok().and_then(Machine::of) {
                Some(machine) => self.machines.insert(id, machine.clone()) != Some(machine),
                None => self.machines.remove(&id).is_some(),
            },
            Change::Gone(id) => self.machines.remove(&id).is_some(),
            Change::Listed => end_list(Ok(())),
            Change::Forbidden(refusal) => end_list(Err(refusal.into())),
            Change::Interrupted => false,
        }
    }
}

impl Machine {
    fn of(Node { metadata, spec, status }: Node) -> Option<Machine> {
        let (spec, status) = (spec.unwrap_or_default(), status.unwrap_or_default());
        let is_leaving =
            metadata.deletion_timestamp.is_some() || spec.taints.iter().flatten().any(|taint| taint.key == LEAVING);
        let is_ready = status.conditions.iter().flatten().any(|it| it.type_ == "Ready" && it.status == "True");
        // The region may stand before the ID.
        let server = spec.provider_id.as_deref().and_then(|id| id.strip_prefix("openstack://")?.rsplit('/').next());
        let machine = Machine {
            name: metadata.name?,
            server: server.map(Into::into),
            addresses: status.addresses.iter().flatten().filter_map(|it| it.address.parse().ok()).collect(),
            is_ready: is_ready && !is_leaving,
        };
        metadata.labels.is_none_or(|labels| !labels.contains_key(EXCLUDED)).then_some(machine)
    }
}
