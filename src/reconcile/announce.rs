//! Tells each object how it stands, in annotations and Events, and the same in metrics. All of it follows from the plan.

use std::{collections::HashMap, time::Duration};

use futures::{StreamExt, stream};
use serde_json::json;

use super::{
    Reconciler, events,
    pass::POLL,
    store::{Place, StoreError},
};
use crate::{
    api::{Kind, Object, ObjectRef, Protocol, RouteState, Stamps, conditions},
    cluster::Mirror,
    finding::Code,
    plan::{Outcome, Plan},
    render::{Progress, Verdict, ignored_variables, is_stamped, stamps},
};

const CONCURRENT_WRITES: usize = 4;
/// Lets a burst of changes share one round.
const PAUSE: Duration = Duration::from_millis(100);
/// Events expire, so what is still true is said again.
const REPEAT: Duration = Duration::from_secs(300);

/// Never returns.
pub(super) async fn run(shared: &Reconciler<'_>) {
    let mut plans = shared.mirror.subscribe();
    // The version of each object that the last round patched. Until the watch moves past it, it is only an echo.
    let mut patched = HashMap::<ObjectRef, Box<str>>::new();
    loop {
        let began = tokio::time::Instant::now();
        let failed = round(shared, &shared.mirror.plan(), &mut patched).await;
        tokio::time::sleep(began.elapsed().clamp(PAUSE, PAUSE * 5)).await;
        let _ = tokio::time::timeout(if failed { POLL } else { REPEAT }, plans.changed()).await;
    }
}

/// Says whether any write failed.
async fn round(shared: &Reconciler<'_>, plan: &Plan, patched: &mut HashMap<ObjectRef, Box<str>>) -> bool {
    let progress = Progress::of(plan);
    patched
        .retain(|object, version| plan.snapshot.get(object).is_some_and(|it| it.meta().resource_version == *version));
    let is_concerned = |object: &Object| {
        let (meta, reference) = (object.meta(), object.reference());
        let has_news = matches!(object.kind(), Kind::Tunnel | Kind::Agent)
            || meta.stamps != Stamps::default()
            || plan.outcomes.contains_key(&reference);
        has_news && !patched.contains_key(&reference)
    };
    let announcements = plan.snapshot.objects().filter(is_concerned).map(async |object| {
        let nothing = Outcome::new(object.reference());
        let outcome = plan.outcomes.get(&nothing.report.object).unwrap_or(&nothing);
        send_events(shared, &progress, &object, outcome).await;
        let written = stamp(shared, plan, &progress, &object, outcome).await;
        (!matches!(written, Ok(false))).then(|| (object.reference(), object.meta().resource_version.clone(), written))
    });
    let writes: Vec<_> =
        stream::iter(announcements).buffer_unordered(CONCURRENT_WRITES).filter_map(std::future::ready).collect().await;
    let mut failed = false;
    for (object, version, written) in writes {
        match written {
            Ok(_) | Err(StoreError::Conflict | StoreError::NotFound(_)) => drop(patched.insert(object, version)),
            Err(error) => {
                tracing::warn!(%object, %error, "cannot write the status");
                failed = true;
            }
        }
    }
    failed
}

/// Makes one write at most, and says whether it did. Its echo brings the next.
async fn stamp(
    shared: &Reconciler<'_>,
    plan: &Plan,
    progress: &Progress<'_>,
    object: &Object,
    outcome: &Outcome,
) -> Result<bool, StoreError> {
    let meta = object.meta();
    if !is_stamped(object) || meta.deleting {
        return Ok(false);
    }
    let (reference, verdict) = (object.reference(), progress.verdict(outcome));
    let is_passing = matches!(verdict, Verdict::Pending | Verdict::Stuck(Code::AgentUnavailable, _));
    let (subresource, mut patch) = if let Object::Service(service) = object
        && service.is_our_load_balancer()
        && let addresses = progress.load_balancer(outcome)
        && *service.status.load_balancer.ingress != addresses
        // An address that came and went with each change would take DNS records with it.
        && !(addresses.is_empty() && is_passing && !outcome.claims.is_empty())
    {
        (Some("status"), json!({"status": {"loadBalancer": {"ingress": addresses}}}))
    } else {
        let wanted = stamps(plan, object, outcome, &verdict, &shared.config.defaults);
        if wanted == meta.stamps {
            return Ok(false);
        }
        (None, json!({"metadata": {"annotations": HashMap::from(wanted.by_key())}}))
    };
    // Otherwise Ready could land on a version that asks for something else.
    patch["metadata"]["resourceVersion"] = json!(meta.resource_version);
    let mut written = Ok(true);
    for version in reference.kind.versions() {
        written =
            shared.store.merge(&Place::of_object(&reference, version), subresource, patch.clone()).await.map(|_| true);
        if !matches!(written, Err(StoreError::NotFound(_))) {
            break;
        }
    }
    written
}

async fn send_events(shared: &Reconciler<'_>, progress: &Progress<'_>, object: &Object, outcome: &Outcome) {
    let (reference, uid) = (&outcome.report.object, &object.meta().uid);
    let findings = outcome.report.findings.iter().filter(|finding| finding.code != Code::TakeoverPending);
    let mut warnings: Vec<(String, String)> =
        findings.map(|it| (events::reason(it.code, &it.field), it.to_string())).collect();
    if let Verdict::Stuck(code, advice) = progress.after_planning(outcome) {
        warnings.push((events::reason(code, ""), format!("{advice} [{code}]")));
    }
    let states = match object {
        Object::Tunnel(tunnel) => &tunnel.status.conditions[..],
        Object::Agent(agent) => {
            let ignored = ignored_variables(agent, &shared.config.defaults.agent_env).into_iter();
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

/// Runs on every replica, so that the gauges never go stale when the Lease moves. Never returns.
pub async fn keep_gauges(mirror: &Mirror) {
    let mut plans = mirror.subscribe();
    while plans.changed().await.is_ok() {
        set_gauges(&mirror.plan());
        tokio::time::sleep(PAUSE * 2).await;
    }
}

fn set_gauges(plan: &Plan) {
    let statuses = || plan.snapshot.tunnels.values().map(|tunnel| &tunnel.status);
    let routes = || statuses().flat_map(|status| status.routes());
    let after_planning =
        routes().filter_map(|route| route.reason.parse().ok()).filter(|code: &Code| code.is_after_planning());
    let mut counts: HashMap<Code, u32> = Code::ALL.iter().map(|code| (*code, 0)).collect();
    for code in plan.findings().map(|finding| finding.code).chain(after_planning) {
        *counts.entry(code).or_default() += 1;
    }
    for (code, count) in counts {
        metrics::gauge!("towonel_operator_findings", "code" => code.as_str()).set(count);
    }
    for protocol in Protocol::ALL {
        for state in RouteState::ALL {
            let count = routes().filter(|route| route.protocol == protocol && route.state == state).count();
            metrics::gauge!("towonel_operator_routes", "protocol" => protocol.as_str(), "state" => state.as_str())
                .set(count as f64);
        }
    }
    for (label, is_ready) in [("true", true), ("false", false)] {
        let count =
            statuses().filter(|status| conditions::is_true(&status.conditions, conditions::READY) == is_ready).count();
        metrics::gauge!("towonel_operator_tunnels", "ready" => label).set(count as f64);
    }
    let soonest = statuses().filter_map(|status| status.expires_at).min().unwrap_or_default();
    metrics::gauge!("towonel_operator_token_expiry_timestamp_seconds").set((soonest / 1000) as f64);
}
