//! Returns a pooled control plane to how it started.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use kube::api::ListParams;
use serde_json::{Value, json};

use super::Cluster;
use super::objects::{KINDS, id_of};
use crate::eventually;

/// The ids of the objects that a wipe keeps.
pub(super) type Baseline = HashSet<String>;

impl Cluster {
    async fn everything(&self) -> Result<Vec<(String, Value)>> {
        let mut all = Vec::new();
        // Kubernetes' own roles and bindings would be most of what is read.
        let ours = ListParams::default().labels("!kubernetes.io/bootstrapping");
        // CRDs are large, and a test that changes them takes a private cluster.
        for [kind, ..] in KINDS.iter().filter(|[kind, ..]| *kind != "CustomResourceDefinition") {
            let listed = self.api(kind, None)?.list_metadata(&ours).await?;
            all.extend(listed.into_iter().map(|it| json!(it)).map(|object| (id_of(kind, &object), object)));
        }
        // Kubernetes makes these by itself, some only after it has reported ready.
        all.retain(|(id, _)| !id.contains("/kube-") && id != "Namespace/default" && id != "Service/default/kubernetes");
        all.retain(|(id, _)| !(id.starts_with("ServiceAccount/") && id.ends_with("/default")));
        Ok(all)
    }

    pub(super) async fn baseline(&self) -> Result<Baseline> {
        Ok(self.everything().await?.into_iter().map(|(id, _)| id).collect())
    }

    pub(super) async fn wipe(&self, baseline: &Baseline) -> Result<()> {
        eventually("an empty cluster", async || {
            let mut left = self.everything().await?;
            left.retain(|(id, _)| !baseline.contains(id));
            ensure!(left.is_empty(), "left: {:?}", self.remove(&left).await?);
            Ok(())
        })
        .await
    }

    async fn remove<'a>(&self, objects: &'a [(String, Value)]) -> Result<Vec<&'a str>> {
        for (id, object) in objects {
            if object["metadata"]["finalizers"].is_array() {
                self.patch(id, json!({"metadata": {"finalizers": null}})).await?;
            }
            self.delete(id).await?;
            if id.starts_with("Namespace/") {
                // The namespace controller would take five seconds to find it empty.
                let (api, name) = self.locate(id)?;
                let mut namespace = api.get(name).await?;
                namespace.data["spec"] = json!({"finalizers": []});
                api.replace_subresource("finalize", name, &Default::default(), &namespace).await?;
            }
        }
        Ok(objects.iter().map(|(id, _)| id.as_str()).collect())
    }
}
