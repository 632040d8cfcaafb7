//! Runs the proxies that end TLS, and notes on each one's Service how it stands.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::{Duration, Instant},
};

use k8s_openapi::{
    api::core::v1::{Secret, Service},
    jiff::Timestamp,
};
use kube::api::ObjectMeta;

use super::{
    ChildKind, Leader, POLL, Place, STALE_RETRY, Stop, Store, StoreError,
    deployment::{DeploymentWrites, Turn, Wanted},
    metadata::{controller, id_of},
    rollout::{AgentHelp, Rollout, is_available},
    secrets,
    store::unless_forbidden,
};
use crate::{
    api::{Kind, Meta, NamespacedName, ObjectRef, names},
    plan::Plan,
    render::{
        Files, Owner,
        terminator::{self, Certificate, Objects, Sites, check_certificate},
    },
    source::terminator_id,
};

/// No watch covers the user's Secrets, and a renewed certificate must get through.
const IDLE_LOOK: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(200);

/// All that is needed of the plan, so that none is held while the API server is called.
#[derive(PartialEq)]
struct Job {
    source: Meta,
    sites: Sites,
    /// The resourceVersions of what was made for it.
    children: Vec<String>,
}

#[derive(Default)]
struct Tended {
    /// The last job, and when it is to be done again although nothing has changed.
    last: Option<(Job, Instant)>,
    writes: DeploymentWrites,
    /// Whether it is known to have no Certificate.
    lacks_certificate: bool,
}

/// Never returns.
pub(super) async fn run(leader: &Leader<'_>, image: &str) {
    let (mut plans, mut children) = (leader.mirror.subscribe(), leader.children.subscribe());
    let mut tended = HashMap::<ObjectRef, Tended>::new();
    loop {
        let (jobs, surplus) = survey(leader, &leader.mirror.plan());
        let mut due = Instant::now() + IDLE_LOOK;
        for source in surplus {
            if let Err(error) = remove(leader, &source).await {
                tracing::warn!(%source, %error, "cannot remove the proxy that ended TLS");
                due = Instant::now() + POLL;
            }
        }
        tended.retain(|source, _| jobs.contains_key(source));
        for (source, job) in jobs {
            let Tended { last, writes, lacks_certificate } = tended.entry(source).or_default();
            if last.as_ref().is_none_or(|(last, due)| *last != job || *due <= Instant::now()) {
                let wait = tend(leader, &job, image, writes, lacks_certificate).await;
                *last = Some((job, Instant::now() + wait));
            }
            due = last.as_ref().map_or(due, |(_, at)| due.min(*at));
        }
        tokio::select! {
            _ = plans.changed() => {}
            _ = children.changed() => {}
            () = tokio::time::sleep_until(due.into()) => {}
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// The source that an object with our labels was made for.
pub(super) fn source_of(child: &ObjectMeta) -> Option<ObjectRef> {
    let id = id_of(child);
    let source = NamespacedName::new(id.namespace.clone(), controller(child, Kind::Service)?);
    (terminator_id(&source) == id).then(|| source.of_kind(Kind::Service))
}

/// Also gives the sources that have a terminator and need none.
fn survey(leader: &Leader, plan: &Plan) -> (BTreeMap<ObjectRef, Job>, BTreeSet<ObjectRef>) {
    let mut made = BTreeMap::<ObjectRef, Vec<String>>::new();
    for child in leader.children.select(|it| it.owner.as_ref().is_some_and(|owner| owner.kind == Kind::Service)) {
        child.owner.into_iter().for_each(|owner| made.entry(owner).or_default().push(child.version.clone()));
    }
    let jobs = terminator::sites(plan).into_iter().filter_map(|(source, sites)| {
        let children = made.remove(&source).unwrap_or_default();
        // One that cannot be read keeps what it has.
        let meta = plan.snapshot().get(&source)?.meta().clone();
        Some((source, Job { source: meta, sites, children }))
    });
    (jobs.collect(), made.into_keys().collect())
}

/// The Secret with the certificate stays: it is the user's or cert-manager's.
async fn remove(leader: &Leader<'_>, source: &ObjectRef) -> Result<(), StoreError> {
    delete_certificate(&leader.store, &source.id()).await?;
    leader
        .children
        .delete_of(&leader.store, source, &[ChildKind::Deployment, ChildKind::Secret, ChildKind::Service])
        .await
}

async fn delete_certificate(store: &Store, source: &NamespacedName) -> Result<(), StoreError> {
    let place = Place::of::<Certificate>(&terminator_id(source));
    let live = unless_forbidden(store.metadata(&place).await)?;
    match live.filter(|it| controller(it, Kind::Service) == Some(&source.name)).and_then(|it| it.uid) {
        Some(uid) => store.delete(&place, &uid).await,
        None => Ok(()),
    }
}

/// Says how soon to look again.
async fn tend(
    leader: &Leader<'_>,
    job: &Job,
    image: &str,
    writes: &mut DeploymentWrites,
    lacks_certificate: &mut bool,
) -> Duration {
    let (store, owner) = (&leader.store, terminator::owner(&job.source));
    let deployed = async {
        if !*lacks_certificate && job.sites.issuer.is_empty() {
            delete_certificate(store, &job.source.id).await?;
        }
        *lacks_certificate = job.sites.issuer.is_empty();
        deploy(leader, &owner, &job.sites, image, writes).await
    };
    let trouble = match deployed.await {
        Ok(trouble) => trouble,
        Err(Stop::Blocked(_, why) | Stop::Failed(why)) => Some(why),
        Err(Stop::Stale | Stop::RateLimited(_)) => return STALE_RETRY,
    };
    let service = terminator::service(&owner, trouble.as_deref().unwrap_or(names::TERMINATOR_READY));
    match store.ensure(service, put_back).await {
        Ok(_) if trouble.is_none() => IDLE_LOOK,
        Ok(_) => POLL,
        Err(StoreError::Conflict) => STALE_RETRY,
        Err(error) => {
            let message = format!("cannot write Service {}: {error}", owner.workload);
            leader.events.warn(&job.source.id.of_kind(Kind::Service), &job.source.uid, "TlsNotReady", &message).await;
            POLL
        }
    }
}

fn put_back(live: &mut Service, desired: &mut Service) {
    let (live, desired) = (live.spec.get_or_insert_default(), desired.spec.take().unwrap_or_default());
    (live.selector, live.ports) = (desired.selector, desired.ports);
}

/// Gives what keeps it from answering, as `message; help`.
async fn deploy(
    leader: &Leader<'_>,
    owner: &Owner<'_>,
    sites: &Sites,
    image: &str,
    writes: &mut DeploymentWrites,
) -> Result<Option<String>, Stop> {
    let (store, now, namespace) = (&leader.store, Timestamp::now(), &owner.meta.id.namespace);
    let ordered = order_certificate(store, owner, sites).await;
    let id = NamespacedName::new(namespace.clone(), &*sites.secret);
    let files = store.get::<Secret>(&Place::of::<Secret>(&id)).await?.as_ref().map(Files::of);
    let help = match sites.issuer.is_empty() {
        true => format!("fill it with `kubectl create secret tls {} -n {namespace} --cert FILE --key FILE`", id.name),
        false => format!("see `kubectl describe certificate {} -n {namespace}`", owner.workload),
    };
    let Some(files) = files.filter(|it| !it.get("tls.crt").is_empty() && !it.get("tls.key").is_empty()) else {
        ordered?;
        return Ok(Some(format!("the route waits for Secret {id}, with tls.crt and tls.key; {help}")));
    };
    let pods = terminator::pod_settings(image);
    let Objects { config, deployment } = terminator::objects(owner, sites, &pods, files.get("tls.crt"));
    store.ensure(config, secrets::replace_data).await.map_err(secrets::in_the_way)?;
    let (live, turn) = writes.ensure(leader, Wanted::new(deployment, &pods), now).await.map_err(secrets::in_the_way)?;
    ordered?;
    if let Err(flaw) = check_certificate(files.get("tls.crt"), sites, now) {
        return Ok(Some(format!("Secret {id} {flaw}; {}", if sites.issuer.is_empty() { "replace it" } else { &help })));
    }
    let help = AgentHelp {
        describe: format!("kubectl describe deployment {} -n {namespace}", owner.workload),
        in_the_log: "Caddy says there what it cannot load".into(),
        workload: "the operator's --tls-image",
    };
    let problem = Rollout::of(&live, now).problem(&terminator_id(&owner.meta.id), help);
    // The old pod answers while a renewed certificate rolls out.
    let is_starting = !is_available(&live) || matches!(turn, Turn::Undone(_));
    let starting = || format!("the proxy that ends TLS has no ready pod yet; see `kubectl get pods -n {namespace}`");
    Ok(problem.map(|fault| format!("{}; {}", fault.message, fault.help)).or_else(|| is_starting.then(starting)))
}

async fn order_certificate(store: &Store, owner: &Owner<'_>, sites: &Sites) -> Result<(), Stop> {
    let Some(desired) = terminator::certificate(owner, sites) else { return Ok(()) };
    match store.ensure(desired, |live, desired| live.spec = std::mem::take(&mut desired.spec)).await {
        Err(StoreError::NotFound { .. }) => {
            Err(Stop::Failed("cert-manager is not installed; install it, or use towonel.io/tls-secret alone".into()))
        }
        written => written.map(drop).map_err(secrets::in_the_way),
    }
}
