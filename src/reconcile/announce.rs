//! Tells each object how it stands, in annotations and Events. All of it follows from the plan.

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::{
    Reconciler, events,
    pace::{Repeats, WRITE_UNDONE, undone},
    pass::POLL,
    store::{Place, StoreError},
};
use crate::{
    api::{Kind, Object, ObjectRef, conditions},
    finding::Code,
    plan::{Outcome, Plan, naming::short_hash},
    render::{Progress, Verdict, ignored_variables, is_stamped, stamps},
};

const CONCURRENT_WRITES: usize = 4;
/// Lets a burst of changes share one round.
const PAUSE: Duration = Duration::from_millis(100);
/// Events expire, so what is still true is said again.
const REPEAT: Duration = Duration::from_secs(300);

#[derive(Default)]
struct Written {
    /// The version of each object that the last round patched. Until the watch moves past it, it is only an echo.
    versions: HashMap<ObjectRef, Box<str>>,
    repeats: HashMap<ObjectRef, Repeats>,
}

struct Patch {
    subresource: Option<&'static str>,
    body: Value,
}

enum Told {
    Nothing,
    /// With a hash of the write.
    Wrote(String),
    HeldBack(Duration),
}

/// Never returns.
pub(super) async fn run(shared: &Reconciler<'_>) {
    let (mut plans, mut written) = (shared.mirror.subscribe(), Written::default());
    loop {
        let began = Instant::now();
        let again = round(shared, &shared.mirror.plan(), &mut written).await;
        tokio::time::sleep(began.elapsed().clamp(PAUSE, PAUSE * 5)).await;
        let _ = tokio::time::timeout(again, plans.changed()).await;
    }
}

/// Says how soon the next round is due.
async fn round(shared: &Reconciler<'_>, plan: &Plan, written: &mut Written) -> Duration {
    let (progress, now) = (Progress::of(plan), Instant::now());
    let Written { versions, repeats } = written;
    versions
        .retain(|object, version| plan.snapshot.get(object).is_some_and(|it| it.meta().resource_version == *version));
    repeats.retain(|_, repeats| !repeats.is_forgotten(now));
    let is_concerned = |object: &Object| {
        let (meta, reference) = (object.meta(), object.reference());
        let has_news = matches!(object.kind(), Kind::Tunnel | Kind::Agent)
            || meta.has_stamps()
            || plan.outcomes.contains_key(&reference)
            || progress.is_still_public(&reference)
            || matches!(object, Object::Service(service) if service.is_our_load_balancer());
        has_news && !versions.contains_key(&reference)
    };
    let announcements = plan.snapshot.objects().filter(is_concerned).map(async |object| {
        let nothing = Outcome::new(object.reference());
        let outcome = plan.outcomes.get(&nothing.report.object).unwrap_or(&nothing);
        send_events(shared, &progress, &object, outcome).await;
        let told = match next_patch(shared, plan, &progress, &object, outcome) {
            Some(patch) => tell(shared, &object, outcome, patch, repeats.get(&outcome.report.object)).await,
            None => Ok(Told::Nothing),
        };
        (!matches!(told, Ok(Told::Nothing))).then(|| (object.reference(), object.meta().resource_version.clone(), told))
    });
    let writes: Vec<_> =
        stream::iter(announcements).buffer_unordered(CONCURRENT_WRITES).filter_map(std::future::ready).collect().await;
    let mut again = REPEAT;
    for (object, version, told) in writes {
        match told {
            Ok(Told::Wrote(hash)) => {
                repeats.entry(object.clone()).or_default().wrote(hash, now);
                versions.insert(object, version);
            }
            Ok(Told::HeldBack(wait)) => again = again.min(wait),
            Ok(Told::Nothing) | Err(StoreError::Conflict | StoreError::NotFound(_)) => {
                drop(versions.insert(object, version))
            }
            Err(error) => {
                tracing::warn!(%object, %error, "cannot write the status");
                again = again.min(POLL);
            }
        }
    }
    again
}

/// One write at a time. Its echo brings the next.
fn next_patch(
    shared: &Reconciler<'_>,
    plan: &Plan,
    progress: &Progress<'_>,
    object: &Object,
    outcome: &Outcome,
) -> Option<Patch> {
    let meta = object.meta();
    if !is_stamped(object) && object.kind() != Kind::Gateway || meta.deleting {
        return None;
    }
    let verdict = progress.verdict(outcome);
    let is_passing = matches!(verdict, Verdict::Pending | Verdict::Stuck(Code::AgentUnavailable, _));
    if let Object::Service(service) = object
        && service.is_our_load_balancer()
        && let addresses = progress.load_balancer(outcome)
        && *service.status.load_balancer.ingress != addresses
        // An address that came and went with each change would take DNS records with it.
        && !(addresses.is_empty() && is_passing && !outcome.claims.is_empty())
        && !(addresses.is_empty() && progress.is_still_public(&outcome.report.object))
    {
        let body = json!({"status": {"loadBalancer": {"ingress": addresses}}});
        return Some(Patch { subresource: Some("status"), body });
    }
    let wanted = stamps(plan, object, outcome, &verdict, &shared.config.defaults);
    // Each write to a Gateway may restart its proxies, so only staying on its tunnel is worth one.
    if object.kind() == Kind::Gateway && wanted.last_tunnel == meta.stamps().last_tunnel {
        return None;
    }
    let body = || json!({"metadata": {"annotations": BTreeMap::from(wanted.by_key())}});
    (wanted != *meta.stamps()).then(|| Patch { subresource: None, body: body() })
}

async fn tell(
    shared: &Reconciler<'_>,
    object: &Object,
    outcome: &Outcome,
    Patch { subresource, mut body }: Patch,
    repeats: Option<&Repeats>,
) -> Result<Told, StoreError> {
    let (reference, meta) = (&outcome.report.object, object.meta());
    // After an edit by its owner the same status is no repeat.
    let hash =
        short_hash(&format!("{body} {:?}", (&meta.uid, meta.generation, &meta.annotations, &outcome.claims)), 16);
    if let Some(wait) = repeats.and_then(|repeats| repeats.wait(&hash, Instant::now())) {
        shared.events.warn(reference, &meta.uid, WRITE_UNDONE, &undone("this object's status")).await;
        return Ok(Told::HeldBack(wait));
    }
    // Otherwise Ready could land on a version that asks for something else.
    body["metadata"]["resourceVersion"] = json!(meta.resource_version);
    let mut written = Ok(());
    for version in reference.kind.versions() {
        written = shared.store.merge(&Place::of_object(reference, version), subresource, body.clone()).await.map(drop);
        if !matches!(written, Err(StoreError::NotFound(_))) {
            break;
        }
    }
    written.map(|()| Told::Wrote(hash))
}

async fn send_events(shared: &Reconciler<'_>, progress: &Progress<'_>, object: &Object, outcome: &Outcome) {
    let (reference, uid) = (&outcome.report.object, &object.meta().uid);
    // A tunnel's conditions say these already.
    let is_news = |code: Code| ![Code::TakeoverPending, Code::UnreadableObject].contains(&code);
    let mut by_code = BTreeMap::new();
    for finding in outcome.report.findings.iter().filter(|finding| is_news(finding.code)) {
        by_code.entry(finding.code).or_insert((finding, 0)).1 += 1;
    }
    let mut warnings: Vec<(String, String)> = Vec::new();
    for (code, (first, count)) in by_code {
        let others = if count > 1 { format!(" (and {} more like it)", count - 1) } else { String::new() };
        warnings.push((events::reason(code, &first.field), format!("{first}{others}")));
    }
    let late = progress.late_notice(reference).map(|notice| Verdict::Stuck(Code::StillPublic, notice));
    for verdict in late.into_iter().chain([progress.after_planning(outcome)]) {
        if let Verdict::Stuck(code, advice) = verdict {
            warnings.push((events::reason(code, ""), format!("{advice} [{code}]")));
        }
    }
    let states = match object {
        Object::Tunnel(tunnel) => &tunnel.status.conditions[..],
        Object::Agent(agent) => {
            let ignored = ignored_variables(agent, &shared.config.defaults).into_iter();
            warnings.extend(ignored.map(|name| {
                ("EnvIgnored".into(), format!("--agent-env {name} is dropped, because the operator sets it"))
            }));
            &agent.status.conditions[..]
        }
        _ => &[],
    };
    let states = states.iter().filter(|condition| conditions::needs_attention(condition));
    warnings.extend(states.map(|condition| (condition.reason.clone(), condition.message.clone())));
    for (reason, message) in &warnings {
        shared.events.warn(reference, uid, reason, message).await;
    }
    if let Some(gateway) = outcome.selected_by.as_ref().filter(|_| !outcome.claims.is_empty()) {
        shared
            .events
            .normal(
                reference,
                uid,
                "AutoSelectedByGateway",
                &format!("auto-routes on Gateway {gateway} publishes this route"),
            )
            .await;
    }
}
