//! A route is public until every pod that could serve it is known not to.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    connector::Connector,
    context::{Key, Pass},
    keys::Keys,
    pod::FrpcPod,
};
use crate::{
    api::{AgentRecord, NamespacedName, Protocol, RouteState, TunnelId},
    backend::frp::api::connector_id,
    model::Record,
    reconcile::{Child, ChildKind, Stop, open_connections::tell_of_open_connections},
};

/// `strays` are the pods of servers that the tunnel no longer has.
pub async fn track_withdrawals(pass: &mut Pass<'_>, connectors: &[Connector], strays: &[FrpcPod], keys: &Keys) {
    let may_serve = |server: &String| match connectors.iter().find(|it| it.name == *server) {
        Some(connector) => connector.may_serve_old_routes(),
        None => strays.iter().any(|pod| *pod.workload == *connector_id(pass.id, server).name),
    };
    let (served, gone): (Vec<Record>, Vec<_>) =
        pass.unwanted().iter().cloned().partition(|it| it.servers.iter().any(may_serve));
    pass.still_served(served);

    let is_running = |server: &String| connectors.iter().any(|it| it.name == *server && !it.pods.is_empty());
    let had_connections = |route: &&Record| {
        route.state == RouteState::Ready
            && route.key.protocol() != Protocol::Udp
            && route.servers.iter().any(is_running)
    };
    let lost_its_key =
        pass.tunnel.status.routes().iter().filter(|it| matches!(keys.get(&it.key), Some(Key::Absent(_))));
    let gone = Vec::from_iter(gone.iter().chain(lost_its_key).filter(had_connections));
    tell_of_open_connections(pass, &gone, |routes| deployments(pass.id, routes)).await;
}

fn deployments(tunnel: &TunnelId, gone: &[&Record]) -> Vec<Arc<str>> {
    let servers = gone.iter().flat_map(|route| route.servers.iter());
    BTreeSet::from_iter(servers.map(|it| connector_id(tunnel, it).name)).into_iter().collect()
}

/// Deletes what was made for any other server. It goes by the status too, since owner references can be stripped.
pub async fn stop_others(pass: &mut Pass<'_>, kept: &[Connector]) -> Result<(), Stop> {
    let is_ours = |child: &Child| match &child.owner {
        Some(owner) => *owner == pass.id.reference(),
        None => pass.status.agents.iter().any(|agent| agent.id() == child.id),
    };
    let is_kept = |child: &Child| kept.iter().any(|connector| connector.id == child.id);
    let is_workload = |child: &Child| matches!(child.kind, ChildKind::Deployment | ChildKind::Secret);
    for child in pass.leader.children.select(|child| is_workload(child) && is_ours(child) && !is_kept(child)) {
        child.delete(&pass.leader.store).await?;
    }
    Ok(())
}

/// `status.agents`, from which comes the command that stops a late withdrawal.
pub fn agents(tunnel: &TunnelId, connectors: &[Connector], strays: &[FrpcPod]) -> Vec<AgentRecord> {
    let others = strays.iter().map(|pod| NamespacedName::new(tunnel.namespace.clone(), pod.workload.as_str()));
    let mut all: Vec<_> =
        connectors.iter().map(|it| it.id.clone()).chain(others).map(|id| AgentRecord::new(&id, true)).collect();
    all.sort();
    all.dedup();
    all
}
