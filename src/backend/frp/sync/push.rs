//! Brings running pods up to date by reload, and reads what became of each proxy.

use std::time::{Duration, Instant};

use futures::future::join_all;

use super::{
    connector::{Connector, Runs},
    context::ServerMemory,
    pod::FrpcPod,
};
use crate::{
    backend::frp::{
        admin::{Admin, Frpc, Phase},
        render::{ClientConfig, Proxy},
    },
    model::fingerprint,
};

/// How long a pass waits for the server's answers. What takes longer is seen by the next.
const ANSWER_WAIT: Duration = Duration::from_millis(500);
const LOOK_AGAIN: Duration = Duration::from_millis(20);
/// frpc gives a first health check half a second, and then three.
const SETTLING: Duration = Duration::from_secs(4);

pub async fn push(admin: &Admin, connector: &mut Connector, memory: &mut ServerMemory) {
    let Some(runs) = &connector.runs else { return };
    // A pod on a server that the spec has left may never be replaced, and must not take routes or keys there.
    let nothing = ClientConfig::new(&runs.login, []);
    let config_for = |pod: &FrpcPod| if pod.endpoint == runs.login.endpoint { &runs.config } else { &nothing };
    join_all(connector.pods.iter_mut().map(|pod| bring_up_to_date(admin, runs, config_for(pod), pod))).await;

    let logged_in: Vec<_> = connector.pods.iter().map(|pod| (&pod.name, pod.is_logged_in())).collect();
    let (situation, now) = (fingerprint((&runs.config.version, logged_in)), Instant::now());
    let since = memory.situation.filter(|(earlier, _)| *earlier == situation).map_or(now, |(_, since)| since);
    (memory.situation, connector.is_settling) = (Some((situation, since)), now < since + SETTLING);

    // frpc would wait 30 s to ask again for what another pod, or another route, has just let go of.
    let is_stuck = |proxy: &&Proxy| is_refused_everywhere(proxy, &connector.pods);
    let stuck: Vec<&Proxy> = runs.proxies.values().flatten().filter(is_stuck).collect();
    let attempt = fingerprint((situation, Vec::from_iter(stuck.iter().map(|proxy| proxy.name.on("")))));
    if !stuck.is_empty() && std::mem::replace(&mut memory.retried, attempt) != attempt {
        let rest = runs.proxies.values().flatten().filter(|proxy| stuck.iter().all(|it| it.name != proxy.name));
        let without = ClientConfig::new(&runs.login, rest);
        let current =
            connector.pods.iter_mut().filter(|pod| pod.version() == Some(&runs.config.version) && pod.is_logged_in());
        join_all(current.map(|pod| ask_again(admin, pod, runs, &without))).await;
    }
}

fn is_refused_everywhere(proxy: &Proxy, pods: &[FrpcPod]) -> bool {
    let has = |phase| pods.iter().filter_map(|pod| pod.status(&proxy.name)).any(|it| it.status == phase);
    has(Phase::Refused) && !has(Phase::Running)
}

async fn bring_up_to_date(admin: &Admin, runs: &Runs, config: &ClientConfig, pod: &mut FrpcPod) {
    let Some(address) = pod.address else { return };
    let frpc = Frpc { admin, address, password: runs.login.password() };
    pod.answer = Some(frpc.statuses().await);
    pod.is_current = pod.version() == Some(&config.version);
    if !pod.is_current && matches!(pod.answer, Some(Ok(_))) {
        load(frpc, pod, runs, config).await;
    }
}

async fn ask_again(admin: &Admin, pod: &mut FrpcPod, runs: &Runs, without: &ClientConfig) {
    let Some(address) = pod.address else { return };
    let frpc = Frpc { admin, address, password: runs.login.password() };
    if frpc.load(&without.text).await.is_ok() {
        load(frpc, pod, runs, &runs.config).await;
    }
}

async fn load(frpc: Frpc<'_>, pod: &mut FrpcPod, runs: &Runs, config: &ClientConfig) {
    if let Err(why) = frpc.load(&config.text).await {
        (pod.answer, pod.is_current) = (Some(Err(why)), false);
        return;
    }
    let began = Instant::now();
    loop {
        pod.answer = Some(frpc.statuses().await);
        let waits = |proxy: &Proxy| match pod.status(&proxy.name).map(|it| it.status) {
            Some(Phase::New) => !proxy.has_health_check(),
            phase => phase == Some(Phase::Starting),
        };
        if began.elapsed() >= ANSWER_WAIT || !pod.is_logged_in() || !runs.proxies.values().flatten().any(waits) {
            break;
        }
        tokio::time::sleep(LOOK_AGAIN).await;
    }
    // With no session it serves nothing, and its next one begins with what it has just been given.
    pod.is_current = matches!(pod.answer, Some(Ok(_))) && pod.version().is_none_or(|it| it == config.version);
}
