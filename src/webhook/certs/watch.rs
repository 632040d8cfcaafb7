//! Watches one object.

use std::time::Duration;

use futures::{StreamExt, stream::BoxStream};
use kube::runtime::watcher;
use kube::{Api, Resource};
use tokio::time::sleep;

const RETRY_PAUSE: Duration = Duration::from_secs(2);

/// Yields when the object may have changed. A broken watch yields too, slowly, which amounts to polling.
pub fn changes_of<K>(api: Api<K>, name: &str) -> BoxStream<'static, ()>
where
    K: Resource + Clone + serde::de::DeserializeOwned + std::fmt::Debug + Send + 'static,
{
    let only_this = watcher::Config::default().fields(&format!("metadata.name={name}"));
    let pace = |broken| async move {
        if broken {
            sleep(RETRY_PAUSE).await;
        }
    };
    watcher(api, only_this).map(|event| event.is_err()).then(pace).boxed()
}
