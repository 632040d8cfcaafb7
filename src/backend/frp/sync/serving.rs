//! The `Ready` and `Serving` conditions of an FrpTunnel.

use super::{connector::Connector, context::Pass, standing::outage};
use crate::{
    api::conditions::{AGENT_UNAVAILABLE, API_ERROR, INVALID_CONFIG, RECONCILING, SERVING},
    backend::frp::api::ServerStatus,
    finding::list,
    model::Record,
    reconcile::{
        Stop,
        serving::{OF_PODS, serving},
    },
};

/// Ready: every server has a pod that is logged in as the spec says.
pub fn describe_ready(pass: &mut Pass, connectors: &[Connector]) {
    let setback = connectors.iter().find_map(|connector| match &connector.setback {
        Some(Stop::Blocked(reason, message)) => Some((*reason, message.clone())),
        Some(Stop::Failed(message)) => Some((API_ERROR, message.clone())),
        _ => None,
    });
    let invalid = pass.fault_in("spec.servers").map(|finding| (INVALID_CONFIG, finding.to_string()));
    let trouble = connectors.iter().find_map(|it| outage(pass.id, it).or_else(|| it.rollout_problem(pass.id)));
    let starting = Vec::from_iter(connectors.iter().filter(|it| it.serving_pods().next().is_none()).map(|it| &it.name));
    match setback.or(invalid).or(trouble.map(|fault| (AGENT_UNAVAILABLE, fault.to_string()))) {
        Some((reason, message)) => pass.not_ready(reason, message),
        None if starting.is_empty() => {
            pass.ready(format!("logged in to {}", list(connectors.iter().map(|it| &it.name))))
        }
        None => pass.pending(RECONCILING, format!("waiting for a pod to log in to {}", list(starting))),
    }
    let status = |it: &Connector| ServerStatus {
        name: it.name.clone(),
        address: it.public_address.clone(),
        connectors: it.replicas,
        logged_in: it.serving_pods().count().try_into().unwrap_or(i32::MAX),
    };
    pass.own_status.servers = connectors.iter().map(status).collect();
}

pub fn describe_serving(pass: &mut Pass, connectors: &[Connector]) {
    let down: Vec<&String> =
        connectors.iter().filter(|it| it.serving_pods().next().is_none()).map(|it| &it.name).collect();
    let is_stranded = |route: &Record| route.servers.iter().any(|server| down.contains(&server));
    let (holds, reason, message) =
        serving(&pass.status, is_stranded, format!("no pod is logged in to {}", list(&down)), &OF_PODS);
    pass.conditions().set(SERVING, holds, reason, message);
}
