//! How far each route has come, and the tunnel's `Ready` and `Serving`.

use std::time::{Duration, Instant};

use k8s_openapi::api::core::v1::Pod;

use super::{context::Pass, workload::forget_routes};
use crate::{
    api::{
        RouteState,
        conditions::{AGENT_UNAVAILABLE, RECONCILING, SERVING},
    },
    backend::headscale::{
        api::{NodeStatus, node_id},
        render::{ServeConfig, foreign_containers},
    },
    finding::{Code, Fault, list},
    model::Record,
    plan::Table,
    reconcile::{
        Ledger, Stop,
        open_connections::tell_of_open_connections,
        pods::is_ready,
        rollout::{AgentHelp, Rollout},
        serving::{OF_PODS, serving},
    },
};

const OFFLINE_GRACE: Duration = Duration::from_secs(45);

/// What is known of the node.
pub struct Survey {
    pub pods: Vec<Pod>,
    /// What it forwards.
    pub applied: Option<ServeConfig>,
    /// Why it does not serve, if waiting will not help.
    pub outage: Option<Fault>,
    /// Why it lacks the latest routes, if waiting will not help.
    pub lag: Option<Fault>,
}

impl Survey {
    fn serving_node<'a>(&self, pass: &'a Pass) -> Option<&'a NodeStatus> {
        pass.own_status.node.as_ref().filter(|node| node.online && self.pods.iter().any(is_ready))
    }
}

pub fn outage(pass: &mut Pass, pods: &[Pod], rollout: &Rollout) -> Option<Fault> {
    let (id, is_online) = (node_id(pass.id), pass.own_status.node.as_ref().is_some_and(|node| node.online));
    let is_cut_off = !is_online && pods.iter().any(is_ready);
    let since = &mut pass.memory.offline_since;
    *since = is_cut_off.then(|| since.unwrap_or_else(Instant::now));
    let logs = format!("`kubectl logs deployment/{} -n {}`", id.name, id.namespace);
    let offline = since.filter(|since| since.elapsed() > OFFLINE_GRACE).map(|_| {
        let help = format!("let its pod reach spec.url; {logs} says why it cannot");
        Fault::new(Code::AgentUnavailable, "the node is not connected to the server", help)
    });
    let describe = format!("kubectl describe headscaletunnel {} -n {}", pass.id.name, pass.id.namespace);
    let in_the_log = "The pod is ready only while it is logged in".into();
    rollout.problem(&id, AgentHelp { describe, in_the_log, workload: "spec.connector" }).or(offline)
}

pub fn judge(pass: &Pass, ledger: &mut Ledger, table: &Table, survey: &Survey) {
    let node = survey.serving_node(pass);
    for route in ledger.routes.values_mut() {
        let is_forwarded = survey.applied.as_ref().is_some_and(|it| it.forwards(table, &route.key));
        match (node.filter(|_| is_forwarded), survey.outage.as_ref().or(survey.lag.as_ref())) {
            (Some(node), _) => {
                route.advance(RouteState::Ready);
                let hosts = Some(&node.name).filter(|name| !name.is_empty()).into_iter().chain(node.addresses.first());
                route.address = Vec::from_iter(hosts.cloned()).join(",");
            }
            (None, Some(fault)) => route.stall(RouteState::Pending, fault),
            (None, None) => route.advance(RouteState::Pending),
        }
    }
}

/// A route may be served until the one pod has the latest configuration, or there is no pod.
pub async fn track_withdrawals(pass: &mut Pass<'_>, pods: &[Pod], is_current: bool) -> Result<(), Stop> {
    let unwanted = pass.unwanted();
    if pods.is_empty() && !unwanted.is_empty() {
        forget_routes(pass).await?;
    }
    let is_done = pods.is_empty() || pods.len() == 1 && is_current;
    pass.still_served(if is_done { Vec::new() } else { unwanted.to_vec() });
    if is_done && !pods.is_empty() {
        let served: Vec<&Record> = unwanted.iter().filter(|route| route.state == RouteState::Ready).collect();
        tell_of_open_connections(pass, &served, |_| vec![node_id(pass.id).name]).await;
    }
    Ok(())
}

pub fn describe(pass: &mut Pass, survey: &Survey, setback: Option<&Stop>) {
    let node = survey.serving_node(pass).cloned();
    let foreign: Vec<_> = survey.pods.iter().flat_map(foreign_containers).collect();
    match (&survey.outage, &node) {
        _ if let Some((reason, message)) = setback.and_then(Stop::not_ready) => pass.not_ready(reason, message),
        _ if matches!(setback, Some(Stop::RateLimited(_))) => pass.pending("RateLimited", "the server asks us to wait"),
        _ if !foreign.is_empty() => {
            let why = "the tailnet reaches every port that listens on the pod's 127.0.0.1";
            let help = "turn the injection off with spec.connector.podLabels or podAnnotations";
            pass.not_ready(
                "ForeignContainer",
                format!("something added {} to the node's pod, and {why}; {help}", list(foreign)),
            );
        }
        _ if pass.inputs.body.spec.has_no_pod() => pass.ready("the server takes the API key; there is no pod".into()),
        (Some(fault), _) => pass.not_ready(AGENT_UNAVAILABLE, fault.to_string()),
        (None, Some(node)) => pass.ready(format!("node {} is on the tailnet at {}", node.name, list(&node.addresses))),
        (None, None) => pass.pending(RECONCILING, "waiting for the node to connect"),
    }
    let (holds, reason, message) =
        serving(&pass.status, |_| node.is_none(), "the node is not on the tailnet".into(), &OF_PODS);
    pass.conditions().set(SERVING, holds, reason, message);
}
