//! The two CustomResourceDefinitions.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{CustomResourceDefinition, JSON};
use kube::CustomResourceExt;

use super::{PROTOCOLS, TowonelAgent, TowonelTunnel};
use crate::api::crds::{finish, schema};

pub fn crds() -> [CustomResourceDefinition; 2] {
    let [mut agent, mut tunnel] = [TowonelAgent::crd(), TowonelTunnel::crd()].map(|crd| finish(crd, &PROTOCOLS));
    for root in [&mut agent, &mut tunnel].into_iter().filter_map(schema) {
        // The Go operator stores objects that have no spec.
        root.required = None;
    }
    // Not on the shared type: in `defaultAgent` a default would override --default-agent-replicas.
    let replicas = schema(&mut agent).and_then(|root| {
        ["spec", "workload", "replicas"]
            .into_iter()
            .try_fold(root, |node, name| node.properties.as_mut()?.get_mut(name))
    });
    if let Some(replicas) = replicas {
        replicas.default = Some(JSON(1.into()));
    }
    [agent, tunnel]
}
