//! Keeps one task running for each pod.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::core::v1::Pod;
use kube::runtime::{reflector, watcher};
use kube::{Api, ResourceExt};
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
