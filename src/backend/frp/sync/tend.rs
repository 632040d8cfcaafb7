//! Keeps the objects and the status of every FrpServer and FrpVisitor. Neither has a route, so neither needs a pass.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use k8s_openapi::{api::core::v1::Service, jiff::Timestamp};

use super::{server, visitor};
use crate::{
    api::{
        ObjectRef, PodSettings,
        conditions::{AGENT_UNAVAILABLE, API_ERROR, Conditions, INVALID_CONFIG, PENDING, READY, RECONCILING},
    },
    backend::frp::{
        api::{
            SERVER, ServerBody, ServerEntry, VISITOR, VisitorBody, WorkloadStatus, server_workload, visitor_workload,
        },
        render::{FRPC_PROGRAM, FRPS_PROGRAM, Objects, update_service},
    },
    finding::Class,
    model::{Companion, Object},
    plan::Plan,
    reconcile::{
        ChildKind, Leader, POLL, Stop, StoreError, Stored,
        deployment::{DeploymentWrites, Turn, Wanted},
        metadata::id_of,
        rollout::{AgentHelp, Rollout},
        secrets,
    },
    render::Owner,
};

/// No watch covers the user's Secrets, and a renewed certificate must get through.
const IDLE_LOOK: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(100);

/// All that is needed of the plan, so that none is held while the API server is called.
#[derive(PartialEq)]
struct Job {
    object: Arc<Companion>,
    fault: Option<String>,
    /// A visitor's.
    server: Option<Result<ServerEntry, String>>,
    /// The resourceVersions of what was made for it.
    children: Vec<String>,
}

#[derive(Default)]
struct Tended {
    /// The last job, and when it is to be done again although nothing has changed.
    last: Option<(Job, Instant)>,
    writes: DeploymentWrites,
}

/// The Ready condition, and the address when that is known.
struct Verdict {
    reason: &'static str,
    message: String,
    address: Option<String>,
}

/// Never returns.
pub async fn run(leader: &Leader<'_>) {
    let (mut plans, mut children) = (leader.mirror.subscribe(), leader.children.subscribe());
    let mut tended = HashMap::<ObjectRef, Tended>::new();
    loop {
        let jobs = jobs(leader, &leader.mirror.plan());
        tended.retain(|object, _| jobs.iter().any(|job| job.reference() == *object));
        for job in jobs {
            let Tended { last, writes } = tended.entry(job.reference()).or_default();
            if last.as_ref().is_none_or(|(last, due)| *last != job || *due <= Instant::now()) {
                let wait = tend(leader, &job, writes).await;
                *last = Some((job, Instant::now() + wait));
            }
        }
        let due = tended
            .values()
            .filter_map(|it| Some(it.last.as_ref()?.1))
            .min()
            .unwrap_or_else(|| Instant::now() + IDLE_LOOK);
        tokio::select! {
            _ = plans.changed() => {}
            _ = children.changed() => {}
            () = tokio::time::sleep_until(due.into()) => {}
        }
        tokio::time::sleep(PAUSE).await;
    }
}

fn jobs(leader: &Leader, plan: &Plan) -> Vec<Job> {
    let objects = [SERVER, VISITOR].into_iter().flat_map(|kind| plan.snapshot().of_kind(kind));
    let job = |object: &Object| {
        let (Object::Companion(companion), reference) = (object, object.reference()) else { return None };
        Some(Job {
            object: companion.clone(),
            fault: plan.findings_of(&reference).find(|it| it.code.class() != Class::Advice).map(ToString::to_string),
            server: visitor::server_of(plan, companion),
            children: leader.children.of(&reference).into_iter().map(|child| child.version).collect(),
        })
    };
    objects.filter(|object| !object.meta().deleting).filter_map(job).collect()
}

impl Job {
    fn reference(&self) -> ObjectRef {
        self.object.meta.id.of_kind(self.object.kind)
    }
}

/// Says how soon to look again.
async fn tend(leader: &Leader<'_>, job: &Job, writes: &mut DeploymentWrites) -> Duration {
    let Companion { kind, meta, .. } = &*job.object;
    let verdict = match deploy(leader, job, writes).await {
        Ok(verdict) => verdict,
        Err(Stop::Blocked(reason, message)) => Verdict { reason, message, address: None },
        Err(Stop::Failed(message)) => Verdict { reason: API_ERROR, message, address: None },
        Err(Stop::Stale | Stop::RateLimited(_)) => return PAUSE,
    };
    let before = match *kind == SERVER {
        true => job.object.body::<ServerBody>().status.clone(),
        false => job.object.body::<VisitorBody>().status.clone(),
    };
    let address = verdict.address.unwrap_or_else(|| before.address.clone());
    let mut status = WorkloadStatus { address, observed_generation: meta.generation, ..before.clone() };
    let (is_ready, now) =
        (verdict.reason == READY, Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default());
    Conditions { list: &mut status.conditions, generation: meta.generation, now }.set(
        READY,
        is_ready,
        verdict.reason,
        verdict.message,
    );
    if status != before {
        match leader.store.replace_status::<Stored>(&job.reference(), &meta.resource_version, &status).await {
            Ok(_) | Err(StoreError::Conflict | StoreError::NotFound { .. }) => {}
            Err(error) => {
                tracing::warn!(object = %job.reference(), %error, "cannot write the status");
                return POLL;
            }
        }
    }
    if is_ready { IDLE_LOOK } else { POLL }
}

async fn deploy(leader: &Leader<'_>, job: &Job, writes: &mut DeploymentWrites) -> Result<Verdict, Stop> {
    let (store, object) = (&leader.store, &*job.object);
    let (kind, meta) = (object.kind, &object.meta);
    let blocked = |message: &str| Err(Stop::Blocked(INVALID_CONFIG, message.into()));
    if kind == VISITOR && job.server.is_none() {
        // Its copy of the token goes with its right to it.
        leader.children.delete_of(store, &job.reference(), &[ChildKind::Deployment, ChildKind::Secret]).await?;
        return blocked(job.fault.as_deref().unwrap_or("its tunnel has no server that it may use"));
    }
    if let Some(fault) = &job.fault {
        return blocked(fault);
    }
    if let Some(entry) = &job.server {
        let (spec, id) = (&object.body::<VisitorBody>().spec, &meta.id);
        let owner = Owner { kind, meta, program: &FRPC_PROGRAM, workload: visitor_workload(&id.name) };
        let (waiting, _) =
            write(leader, job, writes, visitor::objects(store, &owner, spec, entry).await?, &spec.connector).await?;
        let message = "its pod is logged in; frp checks the route and the key only when a client connects".into();
        let address = Some(format!("{}.{}.svc:{}", id.name, id.namespace, spec.port));
        return Ok(Verdict { address, ..waiting.unwrap_or(Verdict { reason: READY, message, address: None }) });
    }
    let spec = &object.body::<ServerBody>().spec;
    let owner = Owner { kind, meta, program: &FRPS_PROGRAM, workload: server_workload(&meta.id.name) };
    // A second frps would know nothing of the first one's clients, so no autoscaler may add one.
    let pods = PodSettings { replicas: spec.workload.replicas.or(Some(1)), ..spec.workload.clone() };
    let (waiting, services) = write(leader, job, writes, server::objects(store, &owner, spec).await?, &pods).await?;
    let address = services.first().and_then(|service| server::public_address(spec, service));
    let (reason, message) = match address {
        Some(_) => (READY, "frps is listening"),
        None => (
            PENDING,
            "its load balancer has no address yet; if none can come, set spec.service.type and spec.publicAddress",
        ),
    };
    Ok(Verdict { address, ..waiting.unwrap_or(Verdict { reason, message: message.into(), address: None }) })
}

/// Gives what keeps its pods from being ready, and the Services as they are.
async fn write(
    leader: &Leader<'_>,
    job: &Job,
    writes: &mut DeploymentWrites,
    objects: Objects,
    pods: &PodSettings,
) -> Result<(Option<Verdict>, Vec<Service>), Stop> {
    let (store, now, owner) = (&leader.store, Timestamp::now(), job.reference());
    for secret in objects.secrets {
        store.ensure(secret, secrets::replace_data).await.map_err(secrets::in_the_way)?;
    }
    let mut services = Vec::new();
    for service in objects.services {
        services.push(store.ensure(service, update_service).await.map_err(secrets::in_the_way)?);
    }
    for child in leader.children.of(&owner) {
        if child.kind == ChildKind::Service && services.iter().all(|it| id_of(&it.metadata) != child.id) {
            child.delete(store).await?;
        }
    }
    let (deployment, turn) =
        writes.ensure(leader, Wanted::new(objects.deployment, pods), now).await.map_err(secrets::in_the_way)?;
    let rollout = Rollout::of(&deployment, now);
    let help = AgentHelp {
        describe: format!(
            "kubectl describe {} {} -n {}",
            owner.kind.as_str().to_lowercase(),
            owner.name,
            owner.namespace
        ),
        in_the_log: "frp says there what it cannot do".into(),
        workload: if owner.kind == SERVER { "spec.workload" } else { "spec.connector" },
    };
    let waiting = match rollout.problem(&id_of(&deployment.metadata), help) {
        Some(fault) => Some((AGENT_UNAVAILABLE, fault.to_string())),
        None if rollout == Rollout::Finished && turn == Turn::Current => None,
        None => Some((RECONCILING, "waiting for its pod".into())),
    };
    Ok((waiting.map(|(reason, message)| Verdict { reason, message, address: None }), services))
}
