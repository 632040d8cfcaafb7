//! What the stand-in kubelets share: one task for each pod, its mounted Secret, and its status.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use k8s_openapi::api::core::v1::{Container, Pod, Secret};
use k8s_openapi::jiff::Timestamp;
use kube::api::Patch;
use kube::runtime::{reflector, watcher};
use kube::{Api, Client, ResourceExt};
use serde_json::{Value, json};
use tokio::task::JoinSet;

const RETRY: Duration = Duration::from_millis(200);

/// A pod's task is ended when the pod is deleted, and `forget` is then given its uid.
pub(crate) async fn follow_pods<F>(pods: Api<Pod>, run: impl Fn(Arc<Pod>) -> F, forget: impl Fn(&str))
where
    F: Future<Output = ()> + Send + 'static,
{
    let (store, writer) = reflector::store();
    let mut events = reflector(writer, watcher(pods, Default::default())).boxed();
    let mut running = HashMap::<String, JoinSet<()>>::new();
    while let Some(event) = events.next().await {
        if event.is_err() {
            tokio::time::sleep(RETRY).await;
        }
        let wanted = store.state().into_iter().filter(|pod| pod.metadata.deletion_timestamp.is_none());
        let wanted: HashMap<_, _> = wanted.filter_map(|pod| Some((pod.uid()?, pod))).collect();
        let gone: Vec<_> = running.extract_if(|uid, _| !wanted.contains_key(uid)).collect();
        for (uid, mut task) in gone {
            task.shutdown().await;
            forget(&uid);
        }
        for (uid, pod) in wanted {
            running.entry(uid).or_insert_with(|| JoinSet::from_iter([run(pod)]));
        }
    }
}

/// Each file that the container gets from a Secret, by its path.
pub(crate) async fn mounted_secret(
    client: &Client,
    pod: &Pod,
    container: &Container,
) -> Result<Vec<(String, Vec<u8>)>> {
    let (secrets, mut files) =
        (Api::<Secret>::namespaced(client.clone(), &pod.namespace().unwrap_or_default()), Vec::new());
    for mount in container.volume_mounts.iter().flatten() {
        let volume = pod.spec.iter().flat_map(|spec| spec.volumes.iter().flatten()).find(|it| it.name == mount.name);
        let Some(name) = volume.and_then(|it| it.secret.as_ref()?.secret_name.as_ref()) else { continue };
        let entries = secrets.get(name).await?.data.into_iter().flatten();
        files.extend(entries.map(|(file, bytes)| (format!("{}/{file}", mount.mount_path), bytes.0)));
    }
    Ok(files)
}

pub(crate) fn ready_condition(is_ready: bool) -> Value {
    let status = if is_ready { "True" } else { "False" };
    json!({"conditions": [{"type": "Ready", "status": status, "lastTransitionTime": Timestamp::now().to_string()}]})
}

pub(crate) async fn report(client: &Client, pod: &Pod, status: Value) -> Result<Pod> {
    let pods = Api::<Pod>::namespaced(client.clone(), &pod.namespace().unwrap_or_default());
    Ok(pods.patch_status(&pod.name_any(), &Default::default(), &Patch::Merge(json!({"status": status}))).await?)
}
