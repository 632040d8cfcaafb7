//! Each tunnel's conditions. Their messages, which the reconciler writes, already hold the fix.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::jiff::Timestamp;
use kube::api::{ApiResource, DynamicObject};
use kube::{Api, Client, ResourceExt};
use serde::Deserialize;

use super::{Check, Outcome};
use crate::api::{RouteState, RouteStatus, TowonelTunnel, TunnelStatus, conditions};
use crate::cluster::in_time;
use crate::finding::list;
use crate::plan::{lacks_proxy, withdrawal::way_to_stop};

const WAIT: &str = "wait a moment; if it stays so, check that the operator runs and has a leader";

pub async fn examine(client: &Client) -> Vec<Check> {
    // Untyped, so that one unreadable tunnel does not hide the others.
    let tunnels = Api::<DynamicObject>::all_with(client.clone(), &ApiResource::erase::<TowonelTunnel>(&()));
    match in_time(tunnels.list(&Default::default())).await {
        Ok(list) if list.items.is_empty() => vec![
            Check::new(Outcome::Warning, "tunnels", "there is none, so nothing is public")
                .help("create a TowonelTunnel"),
        ],
        Ok(list) => list.iter().flat_map(tunnel).collect(),
        Err(kube::Error::Api(status)) if status.code == 404 => vec![
            Check::new(Outcome::Failed, "tunnels", "the CRDs are not installed")
                .help("towonel-operator crds | kubectl apply --server-side -f -"),
        ],
        Err(error) => vec![Check::unchecked("tunnels", &error)],
    }
}

fn tunnel(tunnel: &DynamicObject) -> Vec<Check> {
    let subject = format!("TowonelTunnel/{}/{}", tunnel.namespace().unwrap_or_default(), tunnel.name_any());
    let status = tunnel.data.get("status").and_then(|status| TunnelStatus::deserialize(status).ok());
    let status = status.unwrap_or_default();
    let describe = |it: &Condition| format!("{} is {} ({}): {}", it.type_, it.status, it.reason, it.message);

    let current = Some(status.observed_generation) == tunnel.metadata.generation;
    let (ready, serving) = (status.condition(conditions::READY), status.condition(conditions::SERVING));
    let mut checks = vec![match (ready.filter(|_| current), serving) {
        (Some(ready), _) if ready.status != "True" => Check::new(Outcome::Failed, &subject, describe(ready)),
        (Some(_), Some(_)) if conditions::is_out_of_service(&status.conditions) => {
            Check::new(Outcome::Failed, &subject, format!("ready, but not serving; {}", status.summary))
        }
        (Some(_), Some(_)) => Check::new(Outcome::Ok, &subject, format!("ready; {}", status.summary)),
        (Some(_), None) => Check::new(Outcome::Failed, &subject, "its status is an earlier operator's").help(WAIT),
        (None, _) => Check::new(Outcome::Failed, &subject, "its latest spec has not been reconciled").help(WAIT),
    }];
    let mut add = |outcome, message| checks.push(Check::new(outcome, &subject, message));

    // By our own clock, since it may be the operator that is stuck.
    let is_late = |route: &&RouteStatus| route.until.as_ref().is_some_and(|until| until.0 <= Timestamp::now());
    let (late, on_time): (Vec<&RouteStatus>, Vec<_>) = status.withdrawing.iter().partition(is_late);
    let names = |routes: &[&RouteStatus]| list(routes.iter().map(|route| route.public_name()));
    if !late.is_empty() {
        add(Outcome::Failed, format!("withdrawn, but still public: {}; {}", names(&late), way_to_stop(&status)));
    }
    if !on_time.is_empty() {
        add(Outcome::Warning, format!("still public until the agents have rolled: {}", names(&on_time)));
    }

    let mut said: BTreeSet<&str> = ready.map(|ready| ready.message.as_str()).into_iter().collect();
    // `Serving` first, since others repeat it.
    for condition in serving.into_iter().chain(&status.conditions).filter(|it| conditions::is_troubled(it)) {
        let is_failure = conditions::is_out_of_service(std::slice::from_ref(condition));
        if said.insert(&condition.message) && (late.is_empty() || condition.reason != conditions::WITHDRAWAL_LATE) {
            add(if is_failure { Outcome::Failed } else { Outcome::Warning }, describe(condition));
        }
    }
    for route in status.routes() {
        let RouteStatus { reason, message, .. } = route;
        let is_stuck = route.state == RouteState::Pending && !reason.is_empty() || lacks_proxy(route);
        if is_stuck && said.insert(message) {
            add(Outcome::Failed, format!("{} is not served ({reason}): {message}", route.key()));
        } else if route.state == RouteState::Refused && !is_stuck {
            add(Outcome::Warning, format!("{} is refused ({reason}): {message}", route.key()));
        }
    }
    checks
}
