//! The objects of frp-operator in the input, and the shapes that several of them have.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, LocalObjectReference, PodSecurityContext, ResourceRequirements, Toleration,
};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    api::{PodSettings, SecretKeyRef},
    backend::foreign::Theirs,
};

/// Of its resources, its annotations and its load balancer class.
pub const PREFIX: &str = "frp.zufardhiyaulhaq.com/";

pub struct Input<'a> {
    pub documents: &'a [Value],
    pub objects: Vec<Theirs<'a>>,
}

#[derive(Deserialize)]
pub struct FromSecret {
    pub secret: SecretKeyRef,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodTemplate {
    resources: ResourceRequirements,
    node_selector: BTreeMap<String, String>,
    tolerations: Vec<Toleration>,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
    priority_class_name: String,
    affinity: Option<Affinity>,
    image_pull_secrets: Vec<LocalObjectReference>,
    security_context: Option<PodSecurityContext>,
}

impl<'a> Input<'a> {
    pub fn of(documents: &'a [Value]) -> Input<'a> {
        let is_theirs = |text: &Value| text.as_str().is_some_and(|text| text.starts_with(PREFIX));
        let theirs =
            documents.iter().filter(|it| is_theirs(&it["apiVersion"]) || is_theirs(&it["spec"]["loadBalancerClass"]));
        Input { documents, objects: theirs.map(Theirs::of).collect() }
    }

    pub fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Theirs<'a>> {
        self.objects.iter().filter(move |object| object.kind == kind)
    }
}

impl From<PodTemplate> for PodSettings {
    fn from(pod: PodTemplate) -> PodSettings {
        PodSettings {
            resources: pod.resources,
            node_selector: pod.node_selector,
            tolerations: pod.tolerations,
            pod_labels: pod.labels,
            pod_annotations: pod.annotations,
            priority_class_name: pod.priority_class_name,
            affinity: pod.affinity,
            image_pull_secrets: pod.image_pull_secrets,
            pod_security_context: pod.security_context,
            ..PodSettings::default()
        }
    }
}
