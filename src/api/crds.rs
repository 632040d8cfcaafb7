//! The two CustomResourceDefinitions.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSON, JSONSchemaProps, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool,
};
use kube::CustomResourceExt;

use super::{TowonelAgent, TowonelTunnel};

pub fn crds() -> [CustomResourceDefinition; 2] {
    let (mut agent, mut tunnel) = (TowonelAgent::crd(), TowonelTunnel::crd());
    for root in [&mut agent, &mut tunnel].into_iter().filter_map(schema) {
        // The Go operator stores objects that have no spec.
        root.required = None;
        trim(root, 0);
        // Flux takes an object with no status for healthy, but waits while this differs from the generation.
        if let Some(status) = root.properties.as_mut().and_then(|fields| fields.get_mut("status")) {
            status.default = Some(JSON(serde_json::json!({"observedGeneration": -1})));
        }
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

fn schema(crd: &mut CustomResourceDefinition) -> Option<&mut JSONSchemaProps> {
    crd.spec.versions.first_mut()?.schema.as_mut()?.open_api_v3_schema.as_mut()
}

/// Below this depth there are only Kubernetes' own types, whose long descriptions would double the CRDs.
const DESCRIBED_DEPTH: usize = 5;

fn trim(node: &mut JSONSchemaProps, depth: usize) {
    // Without `nullable` the API server drops a null instead of storing it.
    node.nullable = None;
    if let Some(values) = &mut node.enum_ {
        values.retain(|value| !value.0.is_null());
    }
    if node.x_kubernetes_int_or_string == Some(true) || depth > DESCRIBED_DEPTH {
        node.description = None;
    }
    for property in node.properties.iter_mut().flat_map(|properties| properties.values_mut()) {
        trim(property, depth + 1);
    }
    if let Some(JSONSchemaPropsOrArray::Schema(items)) = &mut node.items {
        trim(items, depth);
    }
    if let Some(JSONSchemaPropsOrBool::Schema(values)) = &mut node.additional_properties {
        trim(values, depth + 1);
    }
}
