//! The order of a pass over an FrpTunnel.

use std::time::Duration;

use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;

use super::{
    connector::{Connector, Routes, deploy},
    context::Pass,
    keys::{Keys, read_keys},
    pick::pick_ports,
    pod::FrpcPod,
    push::push,
    serving::{describe_ready, describe_serving},
    standing::judge,
    withdraw::{agents, stop_others, track_withdrawals},
};
use crate::{
    api::{DeletionPolicy, RouteState, conditions},
    backend::frp::render::endpoints,
    model::{Pool, Record},
    plan::{Table, TunnelPlan},
    reconcile::{Ledger, POLL, Stop, dns},
    render::pods_of,
};

/// frpc tells nobody of a refusal or a failed health check, and no watch covers the user's Secrets.
const IDLE_LOOK: Duration = Duration::from_secs(10);
const BUSY_LOOK: Duration = Duration::from_millis(500);

pub async fn sync(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
    let (table, none) = (&planned.table, Pool::default());
    let pool = planned.profile.pool.as_ref().unwrap_or(&none);
    pass.add_finalizer().await?;
    // Stored before anything is served, so that a picked port and a holder survive a crash.
    let mut ledger = open_ledger(pass, table, pool);
    pass.still_served(pass.unwanted().to_vec());
    ledger.write_to(&mut pass.status);
    pass.save().await?;

    let keys = read_keys(pass, table).await;
    let mut connectors = Vec::new();
    for server in &pool.0 {
        connectors.push(deploy(pass, &server.name, Routes { table, ledger: &ledger, keys: &keys }).await);
    }
    let stopped = stop_others(pass, &connectors).await;
    // After the Secrets, so that a pod which this list lacks starts with the new routes.
    let strays = find_pods(pass, &mut connectors).await?;
    push_to_all(pass, &mut connectors).await;

    judge(pass.id, ledger.routes.values_mut(), &connectors, &keys);
    ledger.mark_dead_ends(&planned.dead_ends);
    track_withdrawals(pass, &connectors, &strays, &keys).await;
    pass.status.agents = agents(pass.id, &connectors, &strays);
    ledger.write_to(&mut pass.status);
    describe_ready(pass, &connectors);
    describe_serving(pass, &connectors);
    pass.status.observed_generation = pass.tunnel.meta.generation;
    pass.again_in(next_look(&pass.status.withdrawing, &connectors, &ledger));
    sync_dns(pass, table, &ledger).await?;
    stopped
}

fn open_ledger<'a>(pass: &mut Pass, table: &'a Table, pool: &Pool) -> Ledger<'a> {
    let mut ledger = Ledger::open(table, pass.status.routes(), pass.now, pass.leader.port_hold);
    ledger.end_holds(&pass.tunnel.meta, pass.now);
    // A route that has been served has an address, unless its server has none.
    let has_address =
        |name: &String| pass.own_status.servers.iter().any(|it| it.name == *name && !it.address.is_empty());
    let was_never_served = |route: &Record| route.address.is_empty() && route.servers.iter().all(has_address);
    pick_ports(&mut ledger, (table, pool), pass.unwanted(), &mut pass.memory.refused_picks, was_never_served);
    ledger
}

/// Gives each connector its pods, and returns the rest.
async fn find_pods(pass: &Pass<'_>, connectors: &mut [Connector]) -> Result<Vec<FrpcPod>, Stop> {
    let listed = pass.leader.store.list::<Pod>(&pass.id.namespace, &pods_of(pass.id)).await?;
    let mut pods: Vec<FrpcPod> = listed.iter().filter_map(|pod| FrpcPod::of(pod, pass.now)).collect();
    for connector in connectors {
        connector.pods = pods.extract_if(.., |pod| *pod.workload == *connector.id.name).collect();
    }
    Ok(pods)
}

async fn push_to_all(pass: &mut Pass<'_>, connectors: &mut [Connector]) {
    let (admin, mut earlier) = (&pass.driver.admin, std::mem::take(&mut pass.memory.servers));
    let pushes = connectors.iter_mut().map(|connector| {
        let mut memory = earlier.remove(&connector.name).unwrap_or_default();
        async move {
            push(admin, connector, &mut memory).await;
            (connector.name.clone(), memory)
        }
    });
    pass.memory.servers = join_all(pushes).await.into_iter().collect();
}

fn next_look(withdrawing: &[Record], connectors: &[Connector], ledger: &Ledger) -> Duration {
    let waiting = || ledger.routes.values().filter(|route| route.state != RouteState::Ready);
    let is_troubled =
        |it: &Connector| it.setback.is_some() || it.public_address.is_empty() || it.serving_pods().next().is_none();
    let is_unsettled = !withdrawing.is_empty() || waiting().next().is_some() || connectors.iter().any(is_troubled);
    match connectors.iter().any(|it| it.is_settling || it.setback == Some(Stop::Stale)) {
        true if is_unsettled => BUSY_LOOK,
        _ if is_unsettled => POLL,
        _ => IDLE_LOOK,
    }
}

async fn sync_dns(pass: &mut Pass<'_>, table: &Table, ledger: &Ledger<'_>) -> Result<(), Stop> {
    if pass.check_readable().is_err() {
        return Ok(());
    }
    let settings = &pass.inputs.body.spec.dns;
    let synced = dns::publish_unless_faulty(pass, settings, endpoints(settings, table, ledger.routes.values())).await;
    dns::report(pass, synced)
}

/// The tunnel stays, and lists its routes as public, until its last pod has gone.
pub async fn finalize(pass: &mut Pass<'_>) -> Result<(), Stop> {
    stop_others(pass, &[]).await?;
    let strays = find_pods(pass, &mut []).await?;
    track_withdrawals(pass, &[], &strays, &Keys::new()).await;
    pass.status.routes = Some(Vec::new());
    pass.summarize();
    describe_serving(pass, &[]);
    if !strays.is_empty() {
        pass.pending(conditions::RECONCILING, "waiting for its pods to stop");
        pass.again_in(BUSY_LOOK * 2);
        return Ok(());
    }
    let spec = &pass.inputs.body.spec;
    if spec.deletion_policy == DeletionPolicy::Delete {
        dns::delete_endpoints(pass, &spec.dns, None).await?;
    }
    if pass.has_finalizer() { pass.remove_finalizer().await } else { Ok(()) }
}
