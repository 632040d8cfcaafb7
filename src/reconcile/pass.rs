//! One pass over one tunnel: what its steps share, and how each way of ending shows in the status.

use std::time::Duration;

use k8s_openapi::{api::core::v1::Secret, jiff::Timestamp};
use kube::api::ObjectMeta;
use secrecy::SecretString;
use serde_json::json;
use tokio::time::Instant;

use super::{
    Reconciler,
    store::{Place, StoreError},
    survey::Survey,
    worker::{Memory, Refusal},
};
use crate::{
    api::{
        Kind, NamespacedName, TowonelTunnel, Tunnel, TunnelPhase, TunnelStatus, WithoutSpec,
        conditions::{self, Conditions},
    },
    finding::{Class, Finding},
    hub::HubError,
    plan::Plan,
};

/// How often to look for something that no watch tells us of, such as a Secret that is not ours.
pub const POLL: Duration = Duration::from_secs(5);
pub const STALE_RETRY: Duration = Duration::from_millis(300);
const MAX_BACKOFF: Duration = Duration::from_secs(60);
const MAX_REFUSAL_WAIT: Duration = Duration::from_secs(300);

/// Why a pass ends early.
#[derive(Debug)]
pub enum Stop {
    /// What it began with is out of date.
    Stale,
    RateLimited(Option<Duration>),
    /// A call failed, and may work later.
    Failed(String),
    /// A person has to act. The reason and message go on the Ready condition.
    Blocked(&'static str, String),
}

impl From<HubError> for Stop {
    fn from(error: HubError) -> Stop {
        match error {
            HubError::RateLimited(wait) => Stop::RateLimited(wait),
            other => Stop::Failed(other.to_string()),
        }
    }
}

impl From<StoreError> for Stop {
    fn from(error: StoreError) -> Stop {
        match error {
            StoreError::Conflict => Stop::Stale,
            other => Stop::Failed(other.to_string()),
        }
    }
}

pub(super) struct Pass<'a> {
    pub shared: &'a Reconciler<'a>,
    pub memory: &'a mut Memory,
    pub plan: &'a Plan,
    pub tunnel: &'a Tunnel,
    /// In whole seconds, as the API server stores it.
    pub now: Timestamp,
    pub status: TunnelStatus,
    pub survey: Survey,
    /// The first failure that did not end the pass.
    pub trouble: Option<String>,
    stored: TunnelStatus,
    version: String,
    again: Option<Duration>,
}

impl<'a> Pass<'a> {
    pub fn new(shared: &'a Reconciler<'a>, memory: &'a mut Memory, plan: &'a Plan, tunnel: &'a Tunnel) -> Pass<'a> {
        let (version, now) = (tunnel.meta.resource_version.to_string(), Timestamp::now());
        memory.versions = vec![version.clone()];
        memory.refusals.retain(|_, refusal| refusal.retry_at.elapsed() < MAX_REFUSAL_WAIT);
        let (status, stored, now) =
            (tunnel.status.clone(), tunnel.status.clone(), Timestamp::from_second(now.as_second()).unwrap_or(now));
        Pass {
            shared,
            memory,
            plan,
            tunnel,
            now,
            status,
            stored,
            version,
            survey: Survey::new(),
            trouble: None,
            again: None,
        }
    }

    /// Says how soon the next pass is due.
    pub async fn run(mut self) -> Option<Duration> {
        let began = Instant::now();
        let ended =
            self.steps().await.and_then(|()| self.trouble.take().map_or(Ok(()), |trouble| Err(Stop::Failed(trouble))));
        match &ended {
            Err(Stop::Failed(message)) if self.tunnel.meta.deleting => {
                self.not_ready(conditions::API_ERROR, super::finalize::way_out(message))
            }
            Err(Stop::Failed(message)) => self.not_ready(conditions::API_ERROR, message.clone()),
            Err(Stop::Blocked(reason, message)) => self.not_ready(reason, message.clone()),
            Ok(()) | Err(Stop::Stale | Stop::RateLimited(_)) => {}
        }
        let saved = if matches!(ended, Err(Stop::Stale)) { Ok(()) } else { self.save().await };
        let outcome = match ended.and(saved) {
            Ok(()) => {
                self.memory.failures = 0;
                "ok"
            }
            Err(stop) => self.schedule_after(stop),
        };
        metrics::counter!("towonel_operator_passes_total", "outcome" => outcome).increment(1);
        metrics::histogram!("towonel_operator_pass_duration_seconds").record(began.elapsed());
        self.again
    }

    fn schedule_after(&mut self, stop: Stop) -> &'static str {
        let backoff = MAX_BACKOFF.min(Duration::from_secs(1 << self.memory.failures.min(8)));
        self.memory.failures += u32::from(!matches!(stop, Stop::Stale));
        let (outcome, wait) = match stop {
            Stop::Stale => ("superseded", STALE_RETRY),
            Stop::RateLimited(wait) => ("rate_limited", wait.unwrap_or(backoff)),
            Stop::Failed(message) => {
                tracing::warn!(error = message, "the pass failed");
                ("error", backoff)
            }
            // Most such waits end with a Secret that no watch covers. The others would ask the hub each time.
            Stop::Blocked(conditions::INVALID_CONFIG | conditions::SECRET_CLASH, _) => ("blocked", POLL),
            Stop::Blocked(..) => ("blocked", backoff.max(POLL)),
        };
        self.again_in(wait);
        outcome
    }

    /// Stale unless the tunnel is as it was planned.
    pub async fn live_metadata(&self) -> Result<ObjectMeta, Stop> {
        let live = self.shared.store.metadata(&self.place()).await?;
        live.filter(|live| live.resource_version.as_ref() == Some(&self.version)).ok_or(Stop::Stale)
    }

    pub async fn api_key(&mut self) -> Result<SecretString, Stop> {
        let missing = |message: String| Stop::Blocked(conditions::INVALID_CONFIG, message);
        if let Some(finding) = self.fault_in("spec.apiKeySecretRef") {
            return Err(missing(finding.advice()));
        }
        let key = match self.tunnel.spec.api_key_secret() {
            None => self.shared.config.api_key.clone().ok_or_else(|| {
                missing("there is no API key; set spec.apiKeySecretRef, or give the operator TOWONEL_API_KEY".into())
            })?,
            Some((name, key)) => {
                let id = NamespacedName::new(self.id().namespace.clone(), name);
                let secret: Option<Secret> = self.shared.store.get(&Place::of::<Secret>(&id)).await?;
                let secret = secret.ok_or_else(|| {
                    missing(format!("the API key Secret {id} does not exist; create it with the key {key:?}"))
                })?;
                let value = secret.data.as_ref().and_then(|data| str::from_utf8(&data.get(key)?.0).ok()).map(str::trim);
                let value = value.filter(|value| !value.is_empty());
                value
                    .ok_or_else(|| {
                        missing(format!("the API key Secret {id} has nothing under the key {key:?}; add it"))
                    })?
                    .into()
            }
        };
        self.memory.api_key = Some(key.clone());
        Ok(key)
    }

    /// A finding on the tunnel that rules out using this field.
    pub fn fault_in(&self, field: &str) -> Option<&'a Finding> {
        let findings = self.plan.findings_of(&self.id().of_kind(Kind::Tunnel));
        findings.iter().find(|finding| finding.code.class() != Class::Advice && finding.field.starts_with(field))
    }

    /// Makes the call, unless the hub refused the same request a moment ago.
    pub async fn ask<T>(
        &mut self,
        request: String,
        call: impl Future<Output = Result<T, HubError>>,
    ) -> Result<T, HubError> {
        let earlier = self.memory.refusals.remove(&request);
        let refusal = match earlier {
            Some(refusal) if refusal.retry_at > Instant::now() => refusal,
            _ => match call.await {
                Err(error @ (HubError::Refused { .. } | HubError::NoRoute(_))) => {
                    let wait = earlier.map_or(POLL, |earlier| MAX_REFUSAL_WAIT.min(earlier.wait * 2));
                    tracing::info!(request, %error, "refused");
                    Refusal { error, wait, retry_at: Instant::now() + wait }
                }
                answer => return answer,
            },
        };
        self.again_in(refusal.retry_at.saturating_duration_since(Instant::now()));
        let error = refusal.error.clone();
        self.memory.refusals.insert(request, refusal);
        Err(error)
    }

    pub async fn set_finalizers(&mut self, finalizers: Vec<String>) -> Result<(), Stop> {
        let patch = json!({"metadata": {"resourceVersion": self.version, "finalizers": finalizers}});
        let stored = self.shared.store.merge(&self.place(), None, patch).await?;
        self.wrote(stored.version());
        if self.tunnel.meta.deleting && finalizers.is_empty() {
            // It has gone, and its status with it.
            self.stored = self.status.clone();
        }
        Ok(())
    }

    pub async fn save(&mut self) -> Result<(), Stop> {
        if self.status == self.stored {
            return Ok(());
        }
        let object = self.id().of_kind(Kind::Tunnel);
        let stored: WithoutSpec = self.shared.store.replace_status(&object, &self.version, &self.status).await?;
        self.wrote(stored.metadata.resource_version.into());
        let was_pruned = self.status.routes.is_some() && stored.status.routes.is_none();
        self.stored = self.status.clone();
        if was_pruned {
            let message =
                "the TowonelTunnel CRD is the Go operator's and has no status.routes; apply `towonel-operator crds`";
            return Err(Stop::Blocked("OutdatedCRD", message.into()));
        }
        if stored.status.agents != self.status.agents {
            let message = "the TowonelTunnel CRD is an earlier release's, so withdrawals cannot be tracked; \
                           apply `towonel-operator crds`";
            self.shared.events.warn(&object, &self.tunnel.meta.uid, "OutdatedCRD", message).await;
        }
        Ok(())
    }

    fn wrote(&mut self, version: String) {
        self.memory.versions.push(version.clone());
        self.version = version;
    }

    pub fn id(&self) -> &'a NamespacedName {
        &self.tunnel.meta.id
    }

    fn place(&self) -> Place {
        Place::of::<TowonelTunnel>(self.id())
    }

    pub fn conditions(&mut self) -> Conditions<'_> {
        Conditions { list: &mut self.status.conditions, generation: self.tunnel.meta.generation, now: self.now }
    }

    pub fn not_ready(&mut self, reason: &str, message: impl Into<String>) {
        self.conditions().set(conditions::READY, false, reason, message);
        let passes_by_itself = [conditions::RECONCILING, "TakeoverPending"].contains(&reason);
        self.status.phase = Some(if passes_by_itself { TunnelPhase::Pending } else { TunnelPhase::Error });
    }

    /// Notes a failure that should not hold up the steps after it.
    pub fn note(&mut self, stop: impl Into<Stop>) -> Result<(), Stop> {
        match stop.into() {
            Stop::Failed(message) => drop(self.trouble.get_or_insert(message)),
            other => return Err(other),
        }
        Ok(())
    }

    pub fn again_in(&mut self, wait: Duration) {
        self.again = Some(self.again.map_or(wait, |sooner| sooner.min(wait)));
    }

    pub fn again_at(&mut self, time: Timestamp) {
        if let Ok(wait) = Duration::try_from(time.duration_since(self.now)) {
            self.again_in(wait);
        }
    }
}
