//! What the pods of most connectors have, and how objects are marked as made for one of our resources.

use std::collections::BTreeMap;

use k8s_openapi::{
    ByteString,
    api::{
        apps::v1::{Deployment, DeploymentSpec},
        core::v1::{Container, PodSpec, PodTemplateSpec, Secret, SecretVolumeSource, Volume, VolumeMount},
    },
    apimachinery::pkg::apis::meta::v1::{LabelSelector, OwnerReference},
};
use kube::api::ObjectMeta;

use super::{apply_pod_settings, given, owner_label, restricted_container, restricted_pod, with_default_memory};
use crate::api::{Kind, Meta, PodSettings, SecretKeyRef, TunnelId, names};

/// How long a login may fail before the rollout counts as stuck.
const PROGRESS_DEADLINE_SECONDS: i32 = 120;

/// The entries of a Secret, all of which are text. It has no `Debug`, so that none can be printed by accident.
#[derive(Clone, Default, PartialEq)]
pub struct Files(pub BTreeMap<String, String>);

/// A value from one of the user's Secrets.
pub struct Need<'a> {
    /// What it is called among the [`Files`].
    pub file: &'static str,
    pub secret: &'a str,
    pub key: &'a str,
}

pub struct Program {
    pub name: &'static str,
    /// The version that we pin.
    pub image: &'static str,
    /// Where it runs. Its Secret is mounted under this, as `secret`.
    pub folder: &'static str,
}

/// One of our resources or a source, with the program and the name of one workload of it.
pub struct Owner<'a> {
    pub kind: Kind,
    pub meta: &'a Meta,
    pub program: &'static Program,
    pub workload: String,
}

impl Files {
    pub fn of(secret: &Secret) -> Files {
        let entries = secret.data.iter().flatten();
        Files(
            entries
                .filter_map(|(name, bytes)| Some((name.clone(), String::from_utf8(bytes.0.clone()).ok()?)))
                .collect(),
        )
    }

    /// Empty when it is absent.
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn set(&mut self, name: &str, text: impl Into<String>) {
        self.0.insert(name.into(), text.into());
    }

    pub fn only(&self, names: &[&str]) -> Files {
        Files(
            self.0
                .iter()
                .filter(|(name, _)| names.contains(&name.as_str()))
                .map(|(name, text)| (name.clone(), text.clone()))
                .collect(),
        )
    }
}

impl<'a> Need<'a> {
    /// `usual` is the key when the reference gives none.
    pub fn of(file: &'static str, secret: &'a SecretKeyRef, usual: &'static str) -> Need<'a> {
        Need { file, secret: &secret.name, key: secret.key_or(usual) }
    }

    pub fn entry(file: &'static str, secret: &'a str) -> Need<'a> {
        Need { file, secret, key: file }
    }
}

impl Owner<'_> {
    pub fn selector(&self) -> BTreeMap<String, String> {
        [("app.kubernetes.io/name".into(), self.program.name.into()), (names::INSTANCE.into(), self.workload.clone())]
            .into()
    }

    pub fn metadata(&self, name: &str) -> ObjectMeta {
        let owner = OwnerReference {
            api_version: self.kind.api_version(self.kind.versions().first().unwrap_or(&names::VERSION)),
            kind: self.kind.to_string(),
            name: self.meta.id.name.to_string(),
            uid: self.meta.uid.to_string(),
            controller: Some(true),
            block_owner_deletion: None,
        };
        ObjectMeta {
            name: Some(name.into()),
            namespace: Some(self.meta.id.namespace.to_string()),
            labels: Some(
                self.selector().into_iter().chain([(names::PART_OF.into(), names::OPERATOR.into())]).collect(),
            ),
            owner_references: Some(vec![owner]),
            ..ObjectMeta::default()
        }
    }

    pub fn secret(&self, name: &str, Files(files): Files) -> Secret {
        let data = files.into_iter().map(|(name, text)| (name, ByteString(text.into()))).collect();
        Secret { metadata: self.metadata(name), data: Some(data), ..Secret::default() }
    }

    /// The pods mount the Secret that has the workload's name. `marks` has their own labels and annotations.
    pub fn deployment(
        &self,
        pods: &PodSettings,
        container: Container,
        mut pod: PodSpec,
        marks: ObjectMeta,
    ) -> Deployment {
        let mut container = Container {
            name: self.program.name.into(),
            image: Some(given(&pods.image.trim().to_owned()).unwrap_or_else(|| self.program.image.into())),
            working_dir: Some(self.program.folder.into()),
            resources: Some(with_default_memory(pods.resources.clone())),
            security_context: Some(pods.security_context.clone().unwrap_or_else(restricted_container)),
            ..container
        };
        let mount = VolumeMount {
            name: "secret".into(),
            mount_path: format!("{}/secret", self.program.folder),
            read_only: Some(true),
            ..VolumeMount::default()
        };
        container.volume_mounts.get_or_insert_default().push(mount);
        let secret = SecretVolumeSource { secret_name: Some(self.workload.clone()), ..SecretVolumeSource::default() };
        pod.volumes.get_or_insert_default().push(Volume {
            name: "secret".into(),
            secret: Some(secret),
            ..Volume::default()
        });
        let pod = PodSpec {
            containers: vec![container],
            automount_service_account_token: Some(false),
            enable_service_links: Some(false),
            security_context: pods
                .pod_security_context
                .clone()
                .or(pod.security_context)
                .or_else(|| Some(restricted_pod())),
            ..pod
        };
        let metadata = self.metadata(&self.workload);
        let labels = self.selector().into_iter().chain(marks.labels.into_iter().flatten());
        let marks =
            ObjectMeta { labels: Some(labels.collect()), annotations: marks.annotations, ..ObjectMeta::default() };
        let mut spec = DeploymentSpec {
            selector: LabelSelector { match_labels: Some(self.selector()), match_expressions: None },
            progress_deadline_seconds: Some(PROGRESS_DEADLINE_SECONDS),
            revision_history_limit: Some(2),
            template: PodTemplateSpec { metadata: Some(marks), spec: Some(pod) },
            ..DeploymentSpec::default()
        };
        apply_pod_settings(pods, &mut spec);
        Deployment { metadata, spec: Some(spec), status: None }
    }
}

/// The labels of all the pods that serve a tunnel's routes.
pub fn pods_of(tunnel: &TunnelId) -> BTreeMap<String, String> {
    [(names::OWNER_TUNNEL.into(), owner_label(tunnel))].into()
}
