//! The two CustomResourceDefinitions.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;

use super::{PROTOCOLS, TowonelAgent, TowonelTunnel};
use crate::api::crds::{finish, schema};

pub fn crds() -> [CustomResourceDefinition; 2] {
    let [mut agent, mut tunnel] = [TowonelAgent::crd(), TowonelTunnel::crd()].map(|crd| finish(crd, &PROTOCOLS));
    for root in [&mut agent, &mut tunnel].into_iter().filter_map(schema) {
        // The Go operator stores objects that have no spec.
        root.required = None;
    }
    [agent, tunnel]
}
