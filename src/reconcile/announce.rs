//! Tells each object how it stands. A round looks only at what the plans since the last one have touched.

use std::{
    collections::{BTreeSet, HashMap},
    time::{Duration, Instant},
};

use futures::{FutureExt, StreamExt, stream};
use serde_json::json;

use super::{
    Leader, POLL, Place, Running, StoreError,
    news::{self, Patch},
    pace::{Repeats, WRITE_UNDONE, undone},
};
use crate::{
    api::ObjectRef,
    model::Object,
    model::naming::short_hash,
    plan::{Outcome, Plan, PlannedRoute},
    render::Progress,
};

const CONCURRENT_WRITES: usize = 4;
/// Lets a burst of changes share one round.
const PAUSE: Duration = Duration::from_millis(100);
/// Events expire, so what is still true is said again.
const REPEAT: Duration = Duration::from_secs(300);

struct Announcer<'a> {
    leader: &'a Leader<'a>,
    backends: &'a [Box<dyn Running>],
    /// The version of each object that was last patched. Until the watch moves past it, it is only an echo.
    versions: HashMap<ObjectRef, Box<str>>,
    repeats: HashMap<ObjectRef, Repeats>,
    /// The objects whose write had to wait or failed, each with when it is due.
    postponed: HashMap<ObjectRef, Instant>,
}

enum Told {
    Nothing,
    /// With a hash of the write.
    Wrote(String),
    HeldBack(Duration),
}

/// Never returns.
pub(super) async fn run(leader: &Leader<'_>, backends: &[Box<dyn Running>]) {
    let (versions, repeats, postponed) = Default::default();
    let mut announcer = Announcer { leader, backends, versions, repeats, postponed };
    let (mut news, mut touched, mut repeat_at) = (leader.mirror.touched(), BTreeSet::new(), Instant::now());
    loop {
        let (plan, began) = (leader.mirror.plan(), Instant::now());
        if repeat_at <= began {
            touched.extend(plan.snapshot().references().cloned());
            repeat_at = began + REPEAT;
        }
        touched.extend(announcer.postponed.extract_if(|_, due| *due <= began).map(|(object, _)| object));
        announcer.round(&plan, with_their_sources(&plan, touched)).await;
        drop(plan);
        tokio::time::sleep(began.elapsed().clamp(PAUSE, PAUSE * 5)).await;
        let due = announcer.postponed.values().fold(repeat_at, |soonest, due| soonest.min(*due));
        touched = tokio::time::timeout_at(due.into(), news.next()).map(Result::unwrap_or_default).await;
    }
}

/// News of a tunnel is news for those that it serves, or still serves.
fn with_their_sources(plan: &Plan, mut touched: BTreeSet<ObjectRef>) -> BTreeSet<ObjectRef> {
    for id in touched.iter().filter_map(ObjectRef::as_tunnel).collect::<Vec<_>>() {
        let routes = plan.tunnels.get(&id).into_iter().flat_map(|tunnel| tunnel.table.routes.values());
        let leaving = plan.withdrawing.get(&id).into_iter().flatten().flat_map(|record| &record.sources);
        touched.extend(routes.flat_map(PlannedRoute::sources).chain(leaving).cloned());
    }
    touched
}

impl Announcer<'_> {
    async fn round(&mut self, plan: &Plan, touched: BTreeSet<ObjectRef>) {
        let (snapshot, now) = (plan.snapshot(), Instant::now());
        self.versions
            .retain(|object, version| snapshot.get(object).is_some_and(|it| it.meta().resource_version == *version));
        self.repeats.retain(|_, repeats| !repeats.is_forgotten(now));
        let progress =
            Progress::of(plan, touched.iter().filter_map(|it| plan.outcomes.get(it)?.request.tunnel.as_ref()));
        let objects = touched.iter().filter(|it| !self.versions.contains_key(it)).filter_map(|it| snapshot.get(it));
        let announcements = objects.filter(|it| news::is_concerned(plan, &progress, it)).map(async |object| {
            let told = self.announce(plan, &progress, object).await;
            (!matches!(told, Ok(Told::Nothing))).then_some((object, told))
        });
        let writes = stream::iter(announcements).buffer_unordered(CONCURRENT_WRITES).filter_map(std::future::ready);
        for (object, told) in writes.collect::<Vec<_>>().await {
            let (reference, version) = (object.reference(), object.meta().resource_version.clone());
            match told {
                Ok(Told::Wrote(hash)) => {
                    self.repeats.entry(reference.clone()).or_default().wrote(&hash, now);
                    self.versions.insert(reference, version);
                }
                Ok(Told::HeldBack(wait)) => drop(self.postponed.insert(reference, Instant::now() + wait)),
                Ok(Told::Nothing) | Err(StoreError::Conflict | StoreError::NotFound { .. }) => {
                    drop(self.versions.insert(reference, version))
                }
                Err(error) => {
                    tracing::warn!(object = %reference, %error, "cannot write the status");
                    self.postponed.insert(reference, Instant::now() + POLL);
                }
            }
        }
    }

    async fn announce(&self, plan: &Plan, progress: &Progress<'_>, object: &Object) -> Result<Told, StoreError> {
        let (nothing, events, uid) = (Outcome::new(object.reference()), &self.leader.events, &object.meta().uid);
        let outcome = plan.outcomes.get(nothing.object()).unwrap_or(&nothing);
        let own = self.backends.iter().flat_map(|backend| backend.warnings(object));
        for (reason, message) in news::warnings(progress, object, outcome).into_iter().chain(own) {
            events.warn(outcome.object(), uid, &reason, &message).await;
        }
        if let Some(gateway) = outcome.request.selected_by.as_ref().filter(|_| !outcome.claims().is_empty()) {
            let message = format!("auto-routes on Gateway {gateway} publishes this route");
            events.normal(outcome.object(), uid, "AutoSelectedByGateway", &message).await;
        }
        match news::next_patch(plan, progress, object, outcome) {
            Some(patch) => self.write(object, outcome, patch).await,
            None => Ok(Told::Nothing),
        }
    }

    async fn write(&self, object: &Object, outcome: &Outcome, patch: Patch) -> Result<Told, StoreError> {
        let (reference, meta, Patch { subresource, mut body, events }) = (outcome.object(), object.meta(), patch);
        // After an edit by its owner the same status is no repeat.
        let edit = (&meta.uid, meta.generation, &meta.annotations, outcome.claims());
        let hash = short_hash(&format!("{body} {edit:?}"), 16);
        if let Some(wait) = self.repeats.get(reference).and_then(|repeats| repeats.wait(&hash, Instant::now())) {
            self.leader.events.warn(reference, &meta.uid, WRITE_UNDONE, &undone("this object's status")).await;
            return Ok(Told::HeldBack(wait));
        }
        // Otherwise Ready could land on a version that asks for something else.
        body["metadata"]["resourceVersion"] = json!(meta.resource_version);
        let mut written = Ok(());
        for version in reference.kind.versions() {
            let place = Place::of_object(reference, version);
            written = self.leader.store.merge(&place, subresource, body.clone()).await.map(drop);
            if !matches!(written, Err(StoreError::NotFound { .. })) {
                break;
            }
        }
        written?;
        for (reason, message) in events {
            self.leader.events.normal(reference, &meta.uid, reason, &message).await;
        }
        Ok(Told::Wrote(hash))
    }
}
