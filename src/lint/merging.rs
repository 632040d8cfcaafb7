//! Which GatewayClasses have Envoy put all their Gateways on one proxy. A cluster shows it in a Service's labels.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use crate::api::Meta;

#[derive(Default)]
pub struct Merging(Vec<Document>);

/// A GatewayClass or an EnvoyProxy.
#[derive(Deserialize)]
struct Document {
    metadata: Meta,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    merge_gateways: bool,
    parameters_ref: Option<Parameters>,
}

#[derive(Deserialize)]
struct Parameters {
    kind: String,
    name: String,
}

impl Merging {
    pub fn add(&mut self, json: Value) {
        self.0.extend(serde_json::from_value(json).ok());
    }

    /// Files often leave an EnvoyProxy's namespace open, so its name alone counts: listing too much is the safe side.
    pub fn classes(&self) -> BTreeSet<String> {
        let merges = |wanted: &Parameters| {
            wanted.kind == "EnvoyProxy"
                && self.0.iter().any(|it| it.spec.merge_gateways && *it.metadata.id.name == *wanted.name)
        };
        let classes = self.0.iter().filter(|it| it.spec.parameters_ref.as_ref().is_some_and(merges));
        classes.map(|class| class.metadata.id.name.to_string()).collect()
    }
}
