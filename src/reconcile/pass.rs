//! One pass over one tunnel: what a back end's driver is given, and how each way of ending shows in the status.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use k8s_openapi::jiff::Timestamp;
use kube::api::ObjectMeta;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{
    Child, ChildKind, Leader, POLL, Place, STALE_RETRY, Stop, ledger::summary, merge_window::only_adds_services,
    stop::Failures,
};
use crate::{
    api::{
        AgentRecord, Kind, NamespacedName, ObjectRef, TunnelId, TunnelKind, TunnelPhase,
        conditions::{self, Conditions},
        names,
    },
    finding::{Class, Fault, Finding},
    model::{Object, Record, Status, Tunnel, fingerprint},
    plan::{
        Plan, Settings, TunnelPlan,
        withdrawal::{mark_late, recordable},
    },
};

/// The half of a back end that acts. Its futures share one thread, so they need not be `Send`.
pub trait Driver: Sized + 'static {
    const KIND: TunnelKind;
    /// Changes that come closer together than this share one pass, but for a first one that only adds a Service.
    const MERGE_WINDOW: Duration;
    /// The fields of the status that only this kind has.
    type Status: Serialize;
    /// What one pass tells the next. Nothing in it may be needed for a correct result.
    type Memory: Default;
    /// What a pass needs of the plan, beyond its tunnel's own.
    type Inputs;

    fn status(tunnel: &Tunnel) -> Self::Status;

    fn inputs(plan: &Plan, tunnel: &Tunnel) -> Self::Inputs;

    fn fingerprints(inputs: &Self::Inputs) -> Fingerprints;

    /// The resource of this back end that an object with our labels was made for.
    fn owner_of(kind: ChildKind, child: &ObjectMeta) -> Option<ObjectRef>;

    /// Whether a change to the child calls for a pass. Anyone can copy our marks, so its place must count too.
    fn is_child_of(plan: &Plan, tunnel: &TunnelId, child: &Child) -> bool;

    /// Reasons and messages for Events on one of its own resources.
    fn warnings(&self, _: &Object) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Makes the remote side and the workloads agree with the plan.
    async fn sync(pass: &mut Pass<'_, Self>, planned: &TunnelPlan) -> Result<(), Stop>;

    /// For a tunnel that is being deleted. It ends by letting the finalizer go.
    async fn finalize(pass: &mut Pass<'_, Self>) -> Result<(), Stop>;

    /// Looks after what belongs to no one tunnel, for as long as there is any.
    async fn tidy(&self, _: &Leader<'_>) {}
}

/// Each changes when there is more to do.
#[derive(Clone, Copy, PartialEq)]
pub struct Fingerprints {
    /// For changes that roll agents, and so wait to share a pass.
    pub routes: u64,
    pub rest: u64,
}

/// All that a pass holds of the plan. Other tunnels' parts are not kept alive while it waits.
pub(super) struct Assignment<D: Driver> {
    pub tunnel: Arc<Tunnel>,
    /// Absent when the tunnel is being deleted.
    pub planned: Option<Arc<TunnelPlan>>,
    pub fingerprints: Fingerprints,
    unwanted: Vec<Record>,
    findings: Vec<Finding>,
    settings: Arc<Settings>,
    inputs: D::Inputs,
}

impl<D: Driver> Assignment<D> {
    pub fn of(plan: &Plan, id: &TunnelId) -> Option<Assignment<D>> {
        let (tunnel, planned) = (plan.snapshot().tunnel(id)?.clone(), plan.tunnels.get(id).cloned());
        let inputs = D::inputs(plan, &tunnel);
        let own = D::fingerprints(&inputs);
        let routes = (own.routes, &tunnel.meta.uid, tunnel.meta.generation, planned.as_ref().map(|it| it.fingerprint));
        Some(Assignment {
            fingerprints: Fingerprints { routes: fingerprint(routes), ..own },
            unwanted: plan.withdrawing.get(id).cloned().unwrap_or_default(),
            findings: plan.findings_of(&id.reference()).cloned().collect(),
            settings: plan.settings.clone(),
            tunnel,
            planned,
            inputs,
        })
    }

    /// Whether new routes of Services are all that has changed since the last pass.
    pub fn only_adds(&self) -> bool {
        let status = &self.tunnel.status;
        self.unwanted.is_empty()
            && status.observed_generation == self.tunnel.meta.generation
            && self.planned.as_ref().is_some_and(|planned| only_adds_services(&planned.table, status.routes()))
    }
}

/// What the frame carries from one pass to the next, beside the driver's own.
#[derive(Default)]
pub(super) struct Carried<M> {
    /// The resourceVersions that the last pass read or wrote, whose echoes are no news.
    pub versions: Vec<String>,
    failures: Failures,
    memory: M,
}

pub struct Pass<'a, D: Driver> {
    pub leader: &'a Leader<'a>,
    pub driver: &'a D,
    pub id: &'a TunnelId,
    pub tunnel: &'a Tunnel,
    pub inputs: &'a D::Inputs,
    pub settings: &'a Settings,
    pub memory: &'a mut D::Memory,
    /// In whole seconds, as the API server stores it.
    pub now: Timestamp,
    pub status: Status,
    pub own_status: D::Status,
    /// The passes before this one that failed in a row.
    pub failures: u32,
    /// The first failure that did not end the pass.
    pub setback: Option<String>,
    assignment: &'a Assignment<D>,
    versions: &'a mut Vec<String>,
    finalizers: Vec<String>,
    /// A digest of the status that the API server has. Absent once the tunnel has gone.
    stored: Option<[u8; 32]>,
    again: Option<Duration>,
}

#[derive(Serialize)]
struct WholeStatus<'a, S> {
    #[serde(flatten)]
    shared: &'a Status,
    #[serde(flatten)]
    own: &'a S,
}

/// What is left of a status after an earlier CRD has pruned it.
#[derive(Deserialize)]
struct Written {
    metadata: Version,
    status: Kept,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    resource_version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Kept {
    routes: Option<Vec<KeptRoute>>,
    agents: Vec<AgentRecord>,
}

#[derive(Deserialize)]
struct KeptRoute {
    options: Option<KeptOptions>,
}

/// Those that came after the first release of each CRD.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct KeptOptions {
    termination: Option<IgnoredAny>,
    dns_name: Option<IgnoredAny>,
}

/// Says how soon the next pass is due.
pub(super) async fn run<D: Driver>(
    driver: &D,
    leader: &Leader<'_>,
    assignment: &Assignment<D>,
    Carried { versions, failures, memory }: &mut Carried<D::Memory>,
) -> Option<Duration> {
    let (tunnel, began, now) = (&*assignment.tunnel, Instant::now(), Timestamp::now());
    *versions = vec![tunnel.meta.resource_version.to_string()];
    let mut pass = Pass {
        leader,
        driver,
        id: &tunnel.id(),
        tunnel,
        inputs: &assignment.inputs,
        settings: &assignment.settings,
        memory,
        now: Timestamp::from_second(now.as_second()).unwrap_or(now),
        status: tunnel.status.clone(),
        own_status: D::status(tunnel),
        failures: failures.count,
        setback: None,
        assignment,
        versions,
        finalizers: Vec::new(),
        stored: None,
        again: None,
    };
    pass.stored = Some(pass.digest());
    let ended = pass.steps().await;
    if let Some((reason, message)) = ended.as_ref().err().and_then(Stop::not_ready) {
        pass.not_ready(reason, message);
    }
    let saved = if ended == Err(Stop::Stale) { Ok(()) } else { pass.save().await };
    let stop = ended.and(saved).err();
    match &stop {
        None => *failures = Failures::default(),
        Some(stop) => pass.again_in(failures.wait_after(stop)),
    }
    if let Some(Stop::Failed(message)) = &stop {
        tracing::warn!(error = message, "the pass failed");
    }
    let outcome = stop.as_ref().map_or("ok", Stop::outcome);
    metrics::counter!("towonel_operator_passes_total", "outcome" => outcome).increment(1);
    metrics::histogram!("towonel_operator_pass_duration_seconds").record(began.elapsed());
    pass.again
}

impl<'a, D: Driver> Pass<'a, D> {
    async fn steps(&mut self) -> Result<(), Stop> {
        let live = self.leader.store.metadata(&self.place()).await?;
        let live = live.filter(|live| live.resource_version.as_ref() == self.versions.last()).ok_or(Stop::Stale)?;
        self.finalizers = live.finalizers.unwrap_or_default();
        let planned = self.assignment.planned.as_deref();
        if let Some(finding) = planned.and_then(|planned| planned.takeover_pending.as_ref()) {
            self.pending("TakeoverPending", finding.fault().to_string());
            self.status.observed_generation = self.tunnel.meta.generation;
            return Ok(());
        }
        // Boxed, so that a worker which is only waiting is small.
        match planned {
            Some(planned) => Box::pin(D::sync(self, planned)).await?,
            None => Box::pin(D::finalize(self)).await?,
        }
        self.setback.take().map_or(Ok(()), |setback| Err(Stop::Failed(setback)))
    }

    /// The recorded routes that the plan no longer wants. Only the driver can tell which of them are still served.
    pub fn unwanted(&self) -> &'a [Record] {
        &self.assignment.unwanted
    }

    /// For a pass that has no ledger.
    pub fn summarize(&mut self) {
        self.status.summary = summary(self.status.routes().iter(), self.status.withdrawing.len());
    }

    /// Records these as being withdrawn, and asks for a pass when the next one becomes late.
    pub fn still_served(&mut self, mut routes: Vec<Record>) {
        mark_late(&mut routes, self.now);
        let deadlines = routes.iter().filter_map(|route| Some(route.until.as_ref()?.0));
        if let Some(next) = deadlines.filter(|deadline| *deadline > self.now).min() {
            self.again_at(next);
        }
        self.status.withdrawing = recordable(&routes);
    }

    /// Whether the routes have changed since the pass began.
    pub fn is_superseded(&self) -> bool {
        let latest = Assignment::<D>::of(&self.leader.mirror.plan(), self.id);
        latest.is_none_or(|latest| latest.fingerprints.routes != self.assignment.fingerprints.routes)
    }

    /// With a spec that cannot be read, neither the policy nor the credentials are known.
    pub fn check_readable(&self) -> Result<(), Stop> {
        let Some(error) = &self.tunnel.spec_error else { return Ok(()) };
        let message = format!("{}: {}; until then routes can only be withdrawn", error.field, Fault::from(error));
        Err(Stop::Blocked(conditions::INVALID_CONFIG, message))
    }

    /// A finding on the tunnel that rules out using this field.
    pub fn fault_in(&self, field: &str) -> Option<&'a Finding> {
        self.assignment.findings.iter().find(|it| it.code.class() != Class::Advice && it.field.starts_with(field))
    }

    /// Fails if a finding rules out one of these fields.
    pub fn check_fields(&self, fields: &[&str]) -> Result<(), Stop> {
        let finding = fields.iter().find_map(|field| self.fault_in(field));
        finding.map_or(Ok(()), |finding| Err(Stop::Blocked(conditions::INVALID_CONFIG, finding.to_string())))
    }

    /// Nothing can be created in it then, so a Secret that has gone will never come back.
    pub fn namespace_is_terminating(&self) -> bool {
        let namespace = NamespacedName::new("", self.id.namespace.clone()).of_kind(Kind::Namespace);
        self.leader.mirror.plan().snapshot().get(&namespace).is_some_and(|namespace| namespace.meta().deleting)
    }

    pub fn has_finalizer(&self) -> bool {
        self.finalizers.iter().any(|finalizer| finalizer == names::FINALIZER)
    }

    /// Before anything is made that would outlive the tunnel.
    pub async fn add_finalizer(&mut self) -> Result<(), Stop> {
        if self.has_finalizer() {
            return Ok(());
        }
        self.finalizers.push(names::FINALIZER.into());
        self.write_finalizers().await
    }

    pub async fn remove_finalizer(&mut self) -> Result<(), Stop> {
        self.finalizers.retain(|finalizer| finalizer != names::FINALIZER);
        self.write_finalizers().await?;
        self.stored.take_if(|_| self.finalizers.is_empty());
        Ok(())
    }

    async fn write_finalizers(&mut self) -> Result<(), Stop> {
        let patch = json!({"metadata": {"resourceVersion": self.versions.last(), "finalizers": self.finalizers}});
        let stored = self.leader.store.merge(&self.place(), None, patch).await?;
        self.versions.push(stored.version());
        Ok(())
    }

    /// Writes the status if it has changed, and only over the version that this pass knows.
    pub async fn save(&mut self) -> Result<(), Stop> {
        let digest = self.digest();
        if self.stored.is_none_or(|stored| stored == digest) {
            return Ok(());
        }
        let status = WholeStatus { shared: &self.status, own: &self.own_status };
        let (object, version) = (self.id.reference(), self.versions.last().map_or("", String::as_str));
        let Written { metadata, status: kept } = self.leader.store.replace_status(&object, version, &status).await?;
        self.versions.push(metadata.resource_version);
        self.stored = Some(digest);
        let (resource, fix) = (self.id.kind.0.resource, "apply `towonel-operator crds`");
        if self.status.routes.is_some() && kept.routes.is_none() {
            let message = format!("the {resource} CRD is the Go operator's and has no status.routes; {fix}");
            return Err(Stop::Blocked("OutdatedCRD", message));
        }
        let mut pairs = self.status.routes().iter().zip(kept.routes.iter().flatten());
        let is_pruned = |(route, kept): (&Record, &KeptRoute)| {
            (route.options.termination.is_some() || !route.options.dns_name.is_empty())
                && kept.options.as_ref().is_none_or(|it| it.termination.is_none() && it.dns_name.is_none())
        };
        if pairs.any(is_pruned) {
            let message = format!(
                "the {resource} CRD is an earlier release's, so routes with TLS or a DNS name stay Pending; {fix}"
            );
            self.warn("OutdatedCRD", &message).await;
        }
        if kept.agents != self.status.agents {
            let message =
                format!("the {resource} CRD is an earlier release's, so withdrawals cannot be tracked; {fix}");
            self.warn("OutdatedCRD", &message).await;
        }
        Ok(())
    }

    fn digest(&self) -> [u8; 32] {
        let mut hasher = Sha256::new();
        // Writing to a hasher cannot fail.
        let _ = serde_json::to_writer(&mut hasher, &WholeStatus { shared: &self.status, own: &self.own_status });
        hasher.finalize().into()
    }

    fn place(&self) -> Place {
        Place::of_object(&self.id.reference(), names::VERSION)
    }

    /// An Event on the tunnel.
    pub async fn warn(&self, reason: &str, message: &str) {
        self.leader.events.warn(&self.id.reference(), &self.tunnel.meta.uid, reason, message).await;
    }

    pub fn conditions(&mut self) -> Conditions<'_> {
        Conditions { list: &mut self.status.conditions, generation: self.tunnel.meta.generation, now: self.now }
    }

    pub fn ready(&mut self, message: String) {
        self.conditions().set(conditions::READY, true, conditions::READY, message);
        self.status.phase = Some(TunnelPhase::Ready);
    }

    /// Not ready, but not in error either.
    pub fn pending(&mut self, reason: &str, message: impl Into<String>) {
        self.conditions().set(conditions::READY, false, reason, message);
        self.status.phase = Some(TunnelPhase::Pending);
    }

    pub fn not_ready(&mut self, reason: &str, message: impl Into<String>) {
        self.conditions().set(conditions::READY, false, reason, message);
        self.status.phase = Some(TunnelPhase::Error);
    }

    /// Notes a failure that should not hold up the steps after it.
    pub fn note(&mut self, stop: impl Into<Stop>) -> Result<(), Stop> {
        match stop.into() {
            Stop::Failed(message) => drop(self.setback.get_or_insert(message)),
            other => return Err(other),
        }
        Ok(())
    }

    /// The first failure is the one to report, but the second step must not wait for its back-off.
    pub fn first_of(&mut self, first: Result<(), Stop>, second: Result<(), Stop>) -> Result<(), Stop> {
        if let Err(stop) = &second {
            self.again_in(if *stop == Stop::Stale { STALE_RETRY } else { POLL });
        }
        first.and(second)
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
