//! What every CustomResourceDefinition of ours gets after it is derived from its type.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSON, JSONSchemaProps, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool, ValidationRule,
};

use super::Protocol;

/// Below this depth there are only Kubernetes' own types, whose long descriptions would double the CRDs.
const DESCRIBED_DEPTH: usize = 5;
/// The fields of a route that came with HTTP routes, and that a kind without them never stores.
const LATER_FIELDS: [&str; 2] = ["path", "servers"];

/// `carried` are the protocols that its routes can have. The schema gains no others.
pub fn finish(crd: CustomResourceDefinition, carried: &[Protocol]) -> CustomResourceDefinition {
    finished(crd, carried, false)
}

/// For a kind whose routes are the ports of load balancers.
pub fn finish_balanced(crd: CustomResourceDefinition) -> CustomResourceDefinition {
    finished(crd, &[Protocol::Tcp, Protocol::Udp], true)
}

fn finished(mut crd: CustomResourceDefinition, carried: &[Protocol], is_balanced: bool) -> CustomResourceDefinition {
    if let Some(root) = schema(&mut crd) {
        trim(root, 0, carried, is_balanced);
        // Flux takes an object with no status for healthy, but waits while this differs from the generation.
        if let Some(status) = root.properties.as_mut().and_then(|fields| fields.get_mut("status")) {
            status.default = Some(JSON(serde_json::json!({"observedGeneration": -1})));
        }
    }
    crd
}

/// Keeps these fields of the spec as they are once the status has the field `mark`, since what was made under
/// the old value could no longer be found. The API server holds this also while the webhooks are down.
pub fn fixed(mut crd: CustomResourceDefinition, mark: &str, fields: &[&str], when: &str) -> CustomResourceDefinition {
    let rule = |field: &&str| ValidationRule {
        rule: format!(
            "!has(oldSelf.status) || !has(oldSelf.status.{mark}) || (has(self.spec.{field}) \
             ? has(oldSelf.spec.{field}) && self.spec.{field} == oldSelf.spec.{field} : !has(oldSelf.spec.{field}))"
        ),
        message: Some(format!("it cannot change once {when}; put it back, or delete this resource and create it anew")),
        field_path: Some(format!(".spec.{field}")),
        ..ValidationRule::default()
    };
    if let Some(root) = schema(&mut crd) {
        root.x_kubernetes_validations = Some(fields.iter().map(rule).collect());
    }
    crd
}

pub fn schema(crd: &mut CustomResourceDefinition) -> Option<&mut JSONSchemaProps> {
    crd.spec.versions.first_mut()?.schema.as_mut()?.open_api_v3_schema.as_mut()
}

fn trim(node: &mut JSONSchemaProps, depth: usize, carried: &[Protocol], is_balanced: bool) {
    // Without `nullable` the API server drops a null instead of storing it. What may not be empty may not be dropped.
    node.nullable.take_if(|_| node.min_length.is_none());
    if let Some(values) = &mut node.enum_ {
        values.retain(|value| !value.0.is_null());
    }
    if let Some(fields) = &mut node.properties
        && fields.contains_key("sources")
        && let Some(protocols) = fields.get_mut("protocol").and_then(|protocol| protocol.enum_.as_mut())
    {
        protocols.retain(|value| carried.iter().any(|protocol| value.0 == protocol.as_str()));
        fields.retain(|name, _| !LATER_FIELDS.contains(&name.as_str()) || carried.contains(&Protocol::Http));
    }
    if let Some(fields) = node.properties.as_mut().filter(|_| !is_balanced) {
        fields.remove("balanced");
    }
    if node.x_kubernetes_int_or_string == Some(true) || depth > DESCRIBED_DEPTH {
        node.description = None;
    }
    for property in node.properties.iter_mut().flat_map(|properties| properties.values_mut()) {
        trim(property, depth + 1, carried, is_balanced);
    }
    if let Some(JSONSchemaPropsOrArray::Schema(items)) = &mut node.items {
        trim(items, depth, carried, is_balanced);
    }
    if let Some(JSONSchemaPropsOrBool::Schema(values)) = &mut node.additional_properties {
        trim(values, depth + 1, carried, is_balanced);
    }
}
