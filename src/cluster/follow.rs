//! Lists and watches one kind for ever, handing on each object as raw JSON.
//!
//! kube's watcher decodes a whole list into one type, so one bad object fails it and all of them sit in memory twice.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Context, anyhow};
use futures::{AsyncBufReadExt, StreamExt};
use kube::{
    Client,
    api::{ListParams, WatchParams},
    core::Request,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::{sync::Notify, time::timeout};

use super::{fetch_text, in_time, in_words};
use crate::{api::NamespacedName, backoff::Backoff};

const PAGE_SIZE: u32 = 200;
const WATCH_SECONDS: u32 = 240;
/// The server sends a bookmark every minute, so a longer silence may be a dead connection.
const SILENCE: Duration = Duration::from_secs(90);
const ABSENT_RECHECK: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LAST_RETRY: Duration = Duration::from_secs(8);

pub struct Collection {
    /// One for each version, the preferred first.
    pub paths: Vec<String>,
    /// With a selector, only metadata is read.
    pub selector: Option<String>,
    /// Whether a 404 means that the kind is not installed, rather than a fault.
    pub optional: bool,
}

pub enum Change<'a> {
    Present(NamespacedName, &'a str),
    Gone(NamespacedName),
    /// All that exists has been `Present`, and all else `Gone`.
    Listed,
    /// The watch broke, so what was handed on may be out of date until the next `Listed`.
    Interrupted,
    /// We lack the right to list the kind, as the API server says here. It is asked again.
    Forbidden(&'a str),
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: Position,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    metadata: Position,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Position {
    namespace: String,
    name: String,
    resource_version: String,
    #[serde(rename = "continue")]
    next_page: String,
}

impl Collection {
    /// `installed` says when to look again for a kind that was absent. `known` gives what the sink holds.
    pub async fn follow(
        &self,
        client: &Client,
        installed: &Notify,
        known: impl Fn() -> BTreeSet<NamespacedName>,
        mut sink: impl FnMut(Change),
    ) -> ! {
        let (mut backoff, mut was_forbidden) = (Backoff::new(FIRST_RETRY, LAST_RETRY), false);
        loop {
            let error = match self.relist(client, known(), &mut sink).await {
                Ok(Some((path, mut version))) => loop {
                    let from = version.clone();
                    let ended = self.watch(client, path, &mut version, &mut sink).await;
                    if version != from {
                        backoff.reset();
                    }
                    match ended {
                        Ok(()) => tokio::time::sleep(FIRST_RETRY).await,
                        Err(error) => {
                            sink(Change::Interrupted);
                            break error;
                        }
                    }
                },
                Ok(None) => {
                    let _ = timeout(ABSENT_RECHECK, installed.notified()).await;
                    tokio::time::sleep(FIRST_RETRY).await;
                    continue;
                }
                Err(error) => {
                    refusal(&error).inspect(|words| sink(Change::Forbidden(words)));
                    error
                }
            };
            // An optional kind may be forbidden on purpose, and for good.
            let is_known = std::mem::replace(&mut was_forbidden, refusal(&error).is_some()) && was_forbidden;
            if !(self.optional && is_known) {
                tracing::warn!(path = self.paths.first(), error = in_words(&*error), "the watch broke; listing again");
            }
            tokio::time::sleep(backoff.next_wait()).await;
        }
    }

    /// What was deleted during a gap in the watch gets no event, so it is found by what a whole list lacks.
    async fn relist(
        &self,
        client: &Client,
        mut unseen: BTreeSet<NamespacedName>,
        sink: &mut impl FnMut(Change),
    ) -> anyhow::Result<Option<(&str, String)>> {
        let mut see = |change: Change| {
            if let Change::Present(id, _) = &change {
                unseen.remove(id);
            }
            sink(change)
        };
        let listed = self.list_any_version(client, &mut see).await?;
        unseen.into_iter().for_each(|id| sink(Change::Gone(id)));
        sink(Change::Listed);
        Ok(listed)
    }

    /// The path that answered and the version to watch from, or nothing when the kind is not installed.
    async fn list_any_version(
        &self,
        client: &Client,
        sink: &mut impl FnMut(Change),
    ) -> anyhow::Result<Option<(&str, String)>> {
        for path in &self.paths {
            match self.list(client, path, sink).await {
                Err(error) if matches!(error.downcast_ref(), Some(kube::Error::Api(status)) if status.code == 404) => {}
                listed => return Ok(Some((path, listed?))),
            }
        }
        anyhow::ensure!(
            self.optional,
            "the kind is not installed; apply its CRD (ours come from `towonel-operator crds`)"
        );
        Ok(None)
    }

    async fn list(&self, client: &Client, path: &str, sink: &mut impl FnMut(Change)) -> anyhow::Result<String> {
        let mut params =
            ListParams { label_selector: self.selector.clone(), limit: Some(PAGE_SIZE), ..ListParams::default() };
        loop {
            let request = if self.selector.is_some() { Request::list_metadata } else { Request::list };
            let text = fetch_text(client, request(&Request::new(path), &params)?).await?;
            let page: Page = serde_json::from_str(&text).context("the list is not JSON")?;
            for item in page.items.into_iter().flatten() {
                let Position { namespace, name, .. } = position(item)?;
                sink(Change::Present(NamespacedName::new(namespace, name), item.get()));
            }
            if page.metadata.next_page.is_empty() {
                return Ok(page.metadata.resource_version);
            }
            params.continue_token = Some(page.metadata.next_page);
        }
    }

    /// Ends well when the watch can go on from `version`.
    async fn watch(
        &self,
        client: &Client,
        path: &str,
        version: &mut String,
        sink: &mut impl FnMut(Change),
    ) -> anyhow::Result<()> {
        let params = WatchParams {
            label_selector: self.selector.clone(),
            timeout: Some(WATCH_SECONDS),
            ..WatchParams::default()
        };
        let request = if self.selector.is_some() { Request::watch_metadata } else { Request::watch };
        let stream = in_time(client.request_stream(request(&Request::new(path), &params, version)?)).await?;
        let mut lines = std::pin::pin!(stream.lines());
        while let Ok(Some(line)) = timeout(SILENCE, lines.next()).await {
            let line = line?;
            let event: Event = serde_json::from_str(&line).context("a watch event is not JSON")?;
            if event.kind == "ERROR" {
                return Err(anyhow!(
                    "the API server ended it: {}",
                    serde_json::from_str::<kube::core::Status>(event.object.get())?.message
                ));
            }
            let Position { namespace, name, resource_version, .. } = position(event.object)?;
            match event.kind {
                "ADDED" | "MODIFIED" => sink(Change::Present(NamespacedName::new(namespace, name), event.object.get())),
                "DELETED" => sink(Change::Gone(NamespacedName::new(namespace, name))),
                _ => {}
            }
            *version = resource_version;
        }
        Ok(())
    }

    /// One list, for a command that does not stay.
    pub async fn read_once(&self, client: &Client, mut sink: impl FnMut(Change)) -> anyhow::Result<()> {
        let listed = self.list_any_version(client, &mut sink).await;
        listed.map(drop).with_context(|| format!("cannot list {}", self.paths.first().map_or("", String::as_str)))
    }
}

/// The API server's words, if it answered 403.
pub(super) fn refusal(error: &anyhow::Error) -> Option<&str> {
    match error.downcast_ref() {
        Some(kube::Error::Api(status)) if status.code == 403 => Some(&status.message),
        _ => None,
    }
}

fn position(object: &RawValue) -> anyhow::Result<Position> {
    Ok(serde_json::from_str::<Header>(object.get()).context("an object has no readable metadata")?.metadata)
}
