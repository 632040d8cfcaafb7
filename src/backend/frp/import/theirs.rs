//! The objects of frp-operator in the input, and the shapes that several of them have.

use std::{collections::BTreeMap, fmt};

use k8s_openapi::api::core::v1::{
    Affinity, LocalObjectReference, PodSecurityContext, ResourceRequirements, Toleration,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::api::{PodSettings, SecretKeyRef, decode, names};

/// Of its resources, its annotations and its load balancer class.
pub const PREFIX: &str = "frp.zufardhiyaulhaq.com/";

pub struct Input<'a> {
    pub documents: &'a [Value],
    pub objects: Vec<Theirs<'a>>,
}

pub struct Theirs<'a> {
    pub kind: &'a str,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    pub whole: &'a Value,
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
        let object = |whole: &'a Value| Theirs {
            kind: whole["kind"].as_str().unwrap_or_default(),
            namespace: whole["metadata"]["namespace"].as_str(),
            name: whole["metadata"]["name"].as_str().unwrap_or_default(),
            whole,
        };
        Input { documents, objects: theirs.map(object).collect() }
    }

    pub fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Theirs<'a>> {
        self.objects.iter().filter(move |object| object.kind == kind)
    }
}

impl Theirs<'_> {
    /// With the fields that `T` does not have.
    pub fn spec<T: DeserializeOwned>(&self) -> Result<(T, Vec<String>), String> {
        let (spec, mut unread) = (&self.whole["spec"], Vec::new());
        if spec.is_null() {
            return Err("it has no spec".into());
        }
        let read = serde_ignored::deserialize(spec, |path| unread.push(format!("spec.{path}").replace(".?", "")));
        // The second reading names the field.
        let spec = read.or_else(|_| decode(&spec.to_string())).map_err(|error| format!("spec.{error}"))?;
        Ok((spec, unread))
    }

    /// [`spec`](Self::spec), with a note for each field that is left behind.
    pub fn read<T: DeserializeOwned>(&self, notes: &mut Vec<String>) -> Result<T, String> {
        let (spec, unread) = self.spec()?;
        notes.extend(unread.iter().map(|field| left_behind(field)));
        Ok(spec)
    }

    /// One with no namespace goes where kubectl puts it, which is `default` unless it is told otherwise.
    pub fn is_beside(&self, other: &Theirs) -> bool {
        self.namespace.unwrap_or("default") == other.namespace.unwrap_or("default")
    }

    pub fn manifest(&self, kind: &str, spec: &impl Serialize) -> Value {
        let mut metadata = json!({"name": self.name});
        self.namespace.inspect(|namespace| metadata["namespace"] = json!(namespace));
        json!({"apiVersion": format!("{}/{}", names::GROUP, names::VERSION), "kind": kind, "metadata": metadata, "spec": spec})
    }
}

pub fn left_behind(field: &str) -> String {
    format!("{field} is not carried over")
}

impl fmt::Display for Theirs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter([Some(self.kind), self.namespace, Some(self.name)].into_iter().flatten()).join("/"))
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
