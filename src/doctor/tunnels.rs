//! Each tunnel's conditions. Their messages, which the reconciler writes, already hold the fix.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::jiff::Timestamp;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::{Api, Client, ResourceExt};

use super::{Check, Grade};
use crate::api::{Kind, RouteState, conditions, names};
use crate::cluster::in_time;
use crate::finding::list;
use crate::model::{Record, Status};
use crate::plan::{Backends, Rules};

const WAIT: &str = "wait a moment; if it stays so, check that the operator runs and has a leader";

pub async fn examine(client: &Client, backends: &Backends) -> Vec<Check> {
    let mut checks = Vec::new();
    for kind in backends.kinds.iter().filter(|kind| !kind.is_agent()) {
        checks.extend(examine_kind(client, backends, *kind).await);
    }
    if checks.is_empty() {
        let help = format!("create a {}", Kind::Tunnel(backends.of(None).carries().kind));
        checks.push(Check::new(Grade::Warning, "tunnels", "there is none, so nothing is public").help(help));
    }
    checks
}

async fn examine_kind(client: &Client, backends: &Backends, kind: Kind) -> Vec<Check> {
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(names::GROUP, names::VERSION, kind.as_str()));
    // Untyped, so that one unreadable tunnel does not hide the others.
    let tunnels = Api::<DynamicObject>::all_with(client.clone(), &resource);
    match in_time(tunnels.list(&Default::default())).await {
        Ok(list) => list.iter().flat_map(|object| examine_one(object, kind, backends.of(kind.backend()))).collect(),
        Err(kube::Error::Api(status)) if status.code == 404 && backends.is_optional(kind) => Vec::new(),
        Err(kube::Error::Api(status)) if status.code == 404 => vec![
            Check::new(Grade::Failed, "tunnels", "the CRDs are not installed")
                .help("towonel-operator crds | kubectl apply --server-side -f -"),
        ],
        Err(error) if backends.is_optional(kind) => vec![Check::unchecked(kind.as_str(), &error)],
        Err(error) => vec![Check::unchecked("tunnels", &error)],
    }
}

/// What is no tunnel has only the Ready condition of a tunnel's status.
fn examine_one(tunnel: &DynamicObject, kind: Kind, rules: &dyn Rules) -> Vec<Check> {
    let subject = format!("{kind}/{}/{}", tunnel.namespace().unwrap_or_default(), tunnel.name_any());
    let status = Status::decode(&tunnel.data.to_string(), rules.kinds()).unwrap_or_default();
    let describe = |it: &Condition| format!("{} is {} ({}): {}", it.type_, it.status, it.reason, it.message);

    let current = Some(status.observed_generation) == tunnel.metadata.generation;
    let (ready, serving) = (status.condition(conditions::READY), status.condition(conditions::SERVING));
    let mut checks = vec![match (ready.filter(|_| current), serving) {
        (Some(ready), _) if ready.status != "True" => Check::new(Grade::Failed, &subject, describe(ready)),
        (Some(_), Some(_)) if conditions::is_out_of_service(&status.conditions) => {
            Check::new(Grade::Failed, &subject, format!("ready, but not serving; {}", status.summary))
        }
        (Some(_), Some(_)) => Check::new(Grade::Ok, &subject, format!("ready; {}", status.summary)),
        (Some(ready), None) if !kind.is_tunnel() => {
            Check::new(Grade::Ok, &subject, format!("ready; {}", ready.message))
        }
        (Some(_), None) => Check::new(Grade::Failed, &subject, "its status is an earlier operator's").help(WAIT),
        (None, _) => Check::new(Grade::Failed, &subject, "its latest spec has not been reconciled").help(WAIT),
    }];
    let mut add = |outcome, message| checks.push(Check::new(outcome, &subject, message));

    // By our own clock, since it may be the operator that is stuck.
    let is_late = |route: &&Record| route.until.as_ref().is_some_and(|until| until.0 <= Timestamp::now());
    let (late, on_time): (Vec<&Record>, Vec<_>) = status.withdrawing.iter().partition(is_late);
    let names = |routes: &[&Record]| list(routes.iter().map(|route| route.public_name()));
    let still = |routes: &[&Record]| Record::still(routes.iter().copied());
    if !late.is_empty() {
        add(Grade::Failed, format!("withdrawn, but {}: {}; {}", still(&late), names(&late), status.way_to_stop()));
    }
    if let Some(first) = on_time.first() {
        add(Grade::Warning, format!("{} until {}: {}", still(&on_time), first.withdrawal_end(), names(&on_time)));
    }

    let mut said: BTreeSet<&str> = ready.map(|ready| ready.message.as_str()).into_iter().collect();
    // `Serving` first, since others repeat it.
    for condition in serving.into_iter().chain(&status.conditions).filter(|it| conditions::is_troubled(it)) {
        let is_failure = conditions::is_out_of_service(std::slice::from_ref(condition));
        if said.insert(&condition.message) && (late.is_empty() || condition.reason != conditions::WITHDRAWAL_LATE) {
            add(if is_failure { Grade::Failed } else { Grade::Warning }, describe(condition));
        }
    }
    for route in status.routes() {
        let (Record { key, message, .. }, reason) = (route, route.reason.map_or("", |code| code.as_str()));
        let is_stuck = route.state == RouteState::Pending && !reason.is_empty() || route.lacks_proxy();
        if is_stuck && said.insert(message) {
            add(Grade::Failed, format!("{} is not served ({reason}): {message}", key.name()));
        } else if route.state == RouteState::Refused && !is_stuck {
            add(Grade::Warning, format!("{} is refused ({reason}): {message}", key.name()));
        }
    }
    checks
}
