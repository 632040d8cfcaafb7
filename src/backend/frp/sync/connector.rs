//! The Secret and the Deployment for one of a tunnel's servers.

use std::{cell::LazyCell, collections::BTreeMap};

use k8s_openapi::api::apps::v1::Deployment;

use super::{
    context::{Key, Pass},
    keys::Keys,
    password::kept_or_random,
    pod::FrpcPod,
};
use crate::{
    api::{NamespacedName, TunnelId, conditions},
    backend::frp::{
        api::{ServerEntry, TUNNEL, connector_id},
        render::{ClientConfig, FRPC_PROGRAM, Login, Proxy, client_deployment, needs, proxies_of},
    },
    finding::Fault,
    model::RouteKey,
    plan::Table,
    reconcile::{
        Ledger, Place, Stop,
        deployment::{Wanted, follow_up},
        rollout::{AgentHelp, Rollout},
        secrets,
    },
    render::{Files, Owner, pods_of},
};

pub struct Connector {
    /// The server's.
    pub name: String,
    pub id: NamespacedName,
    /// Empty while it is not known.
    pub public_address: String,
    /// Absent when it never could be deployed.
    pub runs: Option<Runs>,
    /// Why it is not as the spec says.
    pub setback: Option<Stop>,
    /// A pod that starts now gets no route but the wanted ones.
    pub is_stored: bool,
    pub rollout: Rollout,
    pub replicas: i32,
    pub pods: Vec<FrpcPod>,
    /// Its pods were just changed, so what they say may not be the last word.
    pub is_settling: bool,
}

/// What its pods should run.
pub struct Runs {
    pub login: Login,
    pub proxies: BTreeMap<RouteKey, Vec<Proxy>>,
    pub config: ClientConfig,
}

/// The routes of a pass.
#[derive(Clone, Copy)]
pub struct Routes<'a> {
    pub table: &'a Table,
    pub ledger: &'a Ledger<'a>,
    pub keys: &'a Keys,
}

impl Connector {
    pub fn new(tunnel: &TunnelId, name: &str) -> Connector {
        Connector {
            name: name.into(),
            id: connector_id(tunnel, name),
            public_address: String::new(),
            runs: None,
            setback: None,
            is_stored: false,
            rollout: Rollout::Absent("is not deployed"),
            replicas: 0,
            pods: Vec::new(),
            is_settling: false,
        }
    }

    /// Those that are logged in to the server that it should use.
    pub fn serving_pods(&self) -> impl Iterator<Item = &FrpcPod> + Clone {
        let endpoint = self.runs.as_ref().map(|runs| &runs.login.endpoint);
        self.pods.iter().filter(move |pod| pod.is_logged_in() && Some(&pod.endpoint) == endpoint)
    }

    pub fn may_serve_old_routes(&self) -> bool {
        !self.is_stored || self.pods.iter().any(|pod| !pod.is_current)
    }

    pub fn rollout_problem(&self, tunnel: &TunnelId) -> Option<Fault> {
        let describe = format!("kubectl describe frptunnel {} -n {}", tunnel.name, tunnel.namespace);
        let in_the_log = "A pod is ready only while it is logged in".into();
        self.rollout.problem(&self.id, AgentHelp { describe, in_the_log, workload: "spec.connector" })
    }
}

/// A setback stays with its connector, so that it holds up no other, and no withdrawal.
pub async fn deploy(pass: &mut Pass<'_>, name: &str, routes: Routes<'_>) -> Connector {
    let mut connector = Connector::new(pass.id, name);
    let entry = pass.inputs.servers.iter().enumerate().find(|(_, entry)| entry.name == name);
    let recorded = pass.own_status.servers.iter().find(|it| it.name == name).map(|it| &it.address);
    // A load balancer that is being made again must not take the routes' addresses with it.
    let known = entry.map(|(_, entry)| &entry.public_address).filter(|address| !address.is_empty());
    connector.public_address = known.or(recorded).cloned().unwrap_or_default();
    if let Err(stop) = write(pass, &mut connector, entry, routes).await {
        connector.setback = Some(stop);
    }
    connector
}

async fn write(
    pass: &mut Pass<'_>,
    connector: &mut Connector,
    entry: Option<(usize, &ServerEntry)>,
    routes: Routes<'_>,
) -> Result<(), Stop> {
    let (store, tunnel) = (&pass.leader.store, pass.tunnel);
    let owner =
        Owner { kind: TUNNEL, meta: &tunnel.meta, program: &FRPC_PROGRAM, workload: connector.id.name.to_string() };
    let live = secrets::own(store, &owner, &owner.workload).await?;
    connector.is_stored = live.is_none();
    let files = live.as_ref().map(Files::of).unwrap_or_default();
    let stored = Login::stored(&files);
    let (login, setback) = match (log_in_anew(pass, entry, stored.as_ref()).await, stored) {
        (Ok(login), _) => (login, None),
        (Err(stop), Some(stored)) => (stored, Some(stop)),
        (Err(stop), None) => return Err(stop),
    };
    let runs = connector.runs.insert(runs(login, &connector.name, routes, &files));
    let secret = owner.secret(&owner.workload, runs.config.files(&runs.login));
    store.ensure_over(live, secret, secrets::replace_data).await.map_err(secrets::in_the_way)?;
    connector.is_stored = true;

    let deployment = if setback.is_none() {
        let pods = &pass.inputs.body.spec.connector;
        let desired = Wanted::new(client_deployment(&owner, pods, &runs.login, pods_of(pass.id), ""), pods);
        let writes = &mut pass.memory.servers.entry(connector.name.clone()).or_default().writes;
        let (deployment, turn) = writes.ensure(pass.leader, desired, pass.now).await.map_err(secrets::in_the_way)?;
        follow_up(pass, turn, TUNNEL, &tunnel.meta).await;
        Some(deployment)
    } else {
        store.get::<Deployment>(&Place::of::<Deployment>(&connector.id)).await?
    };
    if let Some(deployment) = deployment {
        connector.rollout = Rollout::of(&deployment, pass.now);
        connector.replicas = deployment.spec.and_then(|spec| spec.replicas).unwrap_or(1);
    }
    setback.map_or(Ok(()), Err)
}

async fn log_in_anew(
    pass: &Pass<'_>,
    entry: Option<(usize, &ServerEntry)>,
    stored: Option<&Login>,
) -> Result<Login, Stop> {
    pass.check_readable()?;
    let (index, entry) = entry.ok_or(Stop::Stale)?;
    if let Some(finding) = pass.fault_in(&format!("spec.servers[{index}]")).or(pass.fault_in("spec.connector")) {
        return Err(Stop::Blocked(conditions::INVALID_CONFIG, finding.to_string()));
    }
    let values = secrets::read(&pass.leader.store, &pass.id.namespace, &needs(entry)).await?;
    let password = kept_or_random(stored.map_or("", Login::password))?;
    Ok(Login::new(entry, pass.inputs.body.spec.connector.log_level, &values, &password))
}

fn runs(login: Login, server: &str, Routes { table, ledger, keys }: Routes, stored: &Files) -> Runs {
    let stored_keys = LazyCell::new(|| ClientConfig::stored_keys(stored));
    let on_it = table.routes.iter().filter(|(_, route)| route.servers.iter().any(|name| name == server));
    let proxies = on_it.map(|(key, route)| {
        let secret = match keys.get(key) {
            Some(Key::Known(secret)) => Some(secret.as_str()),
            Some(Key::Unknown(_)) => stored_keys.get(key.name()).map(String::as_str),
            Some(Key::Absent(_)) | None => None,
        };
        let ports = ledger.routes.get(key).and_then(|it| it.ports);
        (key.clone(), proxies_of(&route.entry, &route.origin(), ports, secret, &login))
    });
    let proxies: BTreeMap<_, _> = proxies.collect();
    Runs { config: ClientConfig::new(&login, proxies.values().flatten()), proxies, login }
}
