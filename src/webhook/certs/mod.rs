//! Keeps a certificate served and `caBundle` trusting it. Runs on every replica, leader or not.

mod authority;
mod rotation;
mod source;
mod watch;
mod x509;

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use arc_swap::ArcSwapOption;
use futures::StreamExt;
use kube::{Api, Client};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use time::OffsetDateTime;
use tokio::time::{sleep, timeout};

use super::registration::{self, Configuration, NAME, PHASES, WebhookEntry};
use crate::telemetry::Gate;
use rotation::Rotation;
use source::CertificateSource;
use watch::changes_of;
use x509::{Certificate, Identity};

/// Expiry is found by looking at the wall clock, because timers stop while a machine sleeps.
const IDLE_ROUND: Duration = Duration::from_secs(60);
const BUSY_ROUND: Duration = Duration::from_secs(2);
/// Bounds the writes when another controller keeps undoing ours.
const PAUSE: Duration = Duration::from_millis(250);

#[derive(Debug, Default)]
struct Resolver(ArcSwapOption<CertifiedKey>);

impl ResolvesServerCert for Resolver {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.load_full()
    }
}

pub struct Keeper {
    client: Client,
    source: CertificateSource,
    rotation: Rotation,
    resolver: Arc<Resolver>,
}

impl Keeper {
    pub fn new(client: &Client, namespace: &str, folder: Option<PathBuf>) -> anyhow::Result<Self> {
        let source = match folder {
            Some(folder) => source::from_files(&folder).map(|_| CertificateSource::Files(folder))?,
            None => CertificateSource::SelfIssued {
                secrets: Box::new(Api::namespaced(client.clone(), namespace)),
                issued: None,
            },
        };
        Ok(Self { client: client.clone(), source, rotation: Rotation::default(), resolver: Arc::default() })
    }

    pub fn resolver(&self) -> Arc<dyn ResolvesServerCert> {
        self.resolver.clone()
    }

    pub async fn run(mut self, ready: Gate) -> Infallible {
        let configurations = PHASES.map(|phase| changes_of(registration::api(&self.client, phase), NAME));
        let changes = futures::stream::select_all(configurations.into_iter().chain([self.source.changes()]));
        let mut changes = changes.ready_chunks(64);
        let healthy = metrics::gauge!("towonel_operator_webhook_trusted");
        let mut last_fault = None;
        loop {
            let outcome = self.round().await;
            let busy = outcome.is_err() || self.rotation.is_waiting();
            match outcome {
                Ok(()) => {
                    ready.open();
                    healthy.set(1);
                    last_fault = None;
                }
                Err(error) if lost_a_race(&error) => {}
                Err(error) => {
                    healthy.set(0);
                    let fault = Some(crate::cluster::in_words(&*error));
                    if fault != last_fault {
                        tracing::warn!(error = fault, "the webhooks may not be in effect");
                    }
                    last_fault = fault;
                }
            }
            sleep(PAUSE).await;
            let _ = timeout(if busy { BUSY_ROUND } else { IDLE_ROUND }, changes.next()).await;
        }
    }

    async fn round(&mut self) -> anyhow::Result<()> {
        let (mut configurations, mut missing) = (Vec::new(), Vec::new());
        for phase in PHASES {
            match Configuration::read(&self.client, phase).await? {
                Some(configuration) if !configuration.entries.is_empty() => configurations.push(configuration),
                _ => missing.push(registration::resource(phase).kind),
            }
        }
        if let Some(owner) = configurations.first().map(Configuration::as_owner) {
            let now = OffsetDateTime::now_utc();
            let names: BTreeSet<_> = entries(&configurations).filter_map(WebhookEntry::server_name).collect();
            let next = self.source.identity(names.clone(), owner, now).await?;
            if !next.roots.is_empty() {
                self.publish_roots(&mut configurations, &next, now).await?;
            }
            let verdict = self.rotation.advance(next, &trusted_by_all(&configurations), &names, now);
            self.serve();
            verdict.context("the API server would refuse the certificate")?;
        }
        if !missing.is_empty() {
            bail!(
                "there is no {} named {NAME}; install the chart, or pass --webhook-url or --webhook-bind-address=0",
                missing.join(" or ")
            );
        }
        Ok(())
    }

    async fn publish_roots(
        &mut self,
        configurations: &mut [Configuration],
        next: &Identity,
        now: OffsetDateTime,
    ) -> kube::Result<()> {
        let stored: Vec<_> = entries(configurations).flat_map(|entry| Certificate::all_in(entry.ca_bundle())).collect();
        let pem = x509::to_pem(&self.rotation.bundle(&stored, next, now));
        for configuration in configurations {
            if configuration.entries.iter().any(|entry| entry.ca_bundle() != pem) {
                configuration.set_ca_bundle(&self.client, &pem).await?;
                tracing::info!(webhook = configuration.phase.name(), "wrote caBundle");
            }
        }
        Ok(())
    }

    fn serve(&self) {
        let Some(identity) = self.rotation.serving() else {
            return;
        };
        let previous = self.resolver.0.swap(Some(identity.key.clone()));
        if previous.is_none_or(|previous| previous.cert != identity.key.cert) {
            tracing::info!(expires = %identity.leaf.not_after, "serving a new certificate");
        }
        let newest_ca = identity.roots.iter().map(|ca| ca.not_after).max();
        for (certificate, expiry) in [("serving", Some(identity.leaf.not_after)), ("ca", newest_ca)] {
            if let Some(expiry) = expiry {
                metrics::gauge!("towonel_operator_certificate_expiry_timestamp_seconds", "certificate" => certificate)
                    .set(expiry.unix_timestamp() as f64);
            }
        }
    }
}

fn entries(configurations: &[Configuration]) -> impl Iterator<Item = &WebhookEntry> {
    configurations.iter().flat_map(|configuration| &configuration.entries)
}

fn trusted_by_all(configurations: &[Configuration]) -> Vec<Certificate> {
    entries(configurations)
        .map(|entry| Certificate::all_in(entry.ca_bundle()))
        .reduce(|common, bundle| common.into_iter().filter(|ca| bundle.contains(ca)).collect())
        .unwrap_or_default()
}

fn lost_a_race(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(kube::Error::Api(status)) if status.code == 409)
}
