//! Leader election on a Lease, by client-go's rules, so the Go operator and this one exclude each other.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use anyhow::bail;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, Client};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

pub const NAME: &str = "towonel-operator.towonel.io";

/// How long others wait for a silent holder.
const DURATION_SECONDS: i32 = 15;
/// The holder stops writing this long after it sent its last good renewal: well before others start.
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_secs(2);
/// Short enough for a second attempt within the renewal deadline.
const ATTEMPT_DEADLINE: Duration = Duration::from_secs(5);

pub struct Election {
    leases: Api<Lease>,
    identity: String,
    enabled: bool,
    /// Another holder's record and when we first saw it. Its own timestamps are from another clock.
    observed: Option<(LeaseSpec, Instant)>,
}

enum Attempt {
    Held { sent: Instant },
    Taken,
    Failed,
}

impl Election {
    pub fn new(client: &Client, namespace: &str, enabled: bool) -> Self {
        let pod = ["POD_NAME", "HOSTNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        let unique = RandomState::new().hash_one(std::process::id());
        Self {
            leases: Api::namespaced(client.clone(), namespace),
            identity: format!("{}_{unique:016x}", pod.as_deref().unwrap_or("towonel-operator")),
            enabled,
            observed: None,
        }
    }

    /// Runs `work()` for each term as leader, and drops it when the term ends. Returns after `stop`.
    pub async fn run<F>(mut self, mut work: impl FnMut() -> F, stop: &CancellationToken) -> anyhow::Result<()>
    where
        F: Future<Output = ()>,
    {
        let leader = metrics::gauge!("towonel_operator_leader");
        leader.set(0);
        while let Some(acquired) = stop.run_until_cancelled(self.acquire()).await {
            tracing::info!(identity = self.identity, "leading");
            leader.set(1);
            // Biased, so that a process waking from a long pause finds its term over before it writes.
            tokio::select! {
                biased;
                () = stop.cancelled() => {}
                () = self.hold(acquired) => tracing::warn!("lost the Lease; no longer writing"),
                () = work() => bail!("the reconciler ended"),
            }
            leader.set(0);
        }
        if self.enabled && !matches!(timeout(ATTEMPT_DEADLINE, self.release()).await, Ok(Ok(()))) {
            tracing::warn!("could not release the Lease; it will expire");
        }
        Ok(())
    }

    async fn acquire(&mut self) -> Instant {
        if !self.enabled {
            return Instant::now();
        }
        loop {
            if let Attempt::Held { sent } = self.attempt().await {
                return sent;
            }
            sleep(RETRY).await;
        }
    }

    /// Renews until that is no longer possible.
    async fn hold(&mut self, mut renewed: Instant) {
        if !self.enabled {
            return std::future::pending().await;
        }
        loop {
            let next = async {
                sleep(RETRY).await;
                self.attempt().await
            };
            match timeout_at(renewed + RENEW_DEADLINE, next).await {
                Ok(Attempt::Held { sent }) => renewed = sent,
                Ok(Attempt::Failed) => {}
                Ok(Attempt::Taken) | Err(_) => return,
            }
        }
    }

    async fn attempt(&mut self) -> Attempt {
        match timeout(ATTEMPT_DEADLINE, self.claim()).await {
            Ok(Ok(attempt)) => return attempt,
            Ok(Err(kube::Error::Api(status))) if status.code == 409 => {}
            Ok(Err(error)) => tracing::warn!(error = super::connection::in_words(&error), "cannot update the Lease"),
            Err(_) => tracing::warn!("cannot update the Lease: the API server did not answer"),
        }
        Attempt::Failed
    }

    async fn claim(&mut self) -> kube::Result<Attempt> {
        let sent = Instant::now();
        let stored = self.leases.get_opt(NAME).await?;
        let exists = stored.is_some();
        let mut lease = stored.unwrap_or_else(|| Lease {
            metadata: ObjectMeta { name: Some(NAME.into()), ..Default::default() },
            spec: None,
        });
        let spec = lease.spec.get_or_insert_default();
        let now = MicroTime(Timestamp::now());
        if !self.holds(spec) {
            if self.must_wait(exists.then_some(spec)) {
                return Ok(Attempt::Taken);
            }
            spec.holder_identity = Some(self.identity.clone());
            spec.acquire_time = Some(now.clone());
            spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |n| n.saturating_add(1)));
        }
        spec.renew_time = Some(now);
        spec.lease_duration_seconds = Some(DURATION_SECONDS);
        match exists {
            true => self.leases.replace(NAME, &PostParams::default(), &lease).await?,
            false => self.leases.create(&PostParams::default(), &lease).await?,
        };
        self.observed = None;
        Ok(Attempt::Held { sent })
    }

    fn holds(&self, spec: &LeaseSpec) -> bool {
        spec.holder_identity.as_ref() == Some(&self.identity)
    }

    /// Whether another holder may still be writing. Deleting the Lease does not end its term.
    fn must_wait(&mut self, stored: Option<&LeaseSpec>) -> bool {
        if let Some(spec) = stored
            && self.observed.as_ref().is_none_or(|(seen, _)| seen != spec)
        {
            self.observed = Some((spec.clone(), Instant::now()));
        }
        self.observed.as_ref().is_some_and(|(spec, since)| {
            let seconds = spec.lease_duration_seconds.unwrap_or(DURATION_SECONDS).unsigned_abs();
            spec.holder_identity.as_ref().is_some_and(|holder| !holder.is_empty())
                && since.elapsed() < Duration::from_secs(seconds.into())
        })
    }

    /// Lets the next replica start at once.
    async fn release(&self) -> kube::Result<()> {
        if let Some(mut lease) = self.leases.get_opt(NAME).await?
            && let Some(spec) = lease.spec.as_mut().filter(|spec| self.holds(spec))
        {
            spec.holder_identity = None;
            self.leases.replace(NAME, &PostParams::default(), &lease).await?;
        }
        Ok(())
    }
}
