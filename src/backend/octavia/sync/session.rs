//! Logs a tunnel in, and ties it to the project in which it makes things.

use std::rc::Rc;

use k8s_openapi::api::core::v1::Namespace;

use super::{actor::Actor, context::Pass, site::Site};
use crate::{
    api::{NamespacedName, conditions::INVALID_CONFIG},
    backend::octavia::{
        api::{Mark, ProjectStatus, TunnelBody},
        client::{Access, Cloud, Credential},
    },
    model::Tunnel,
    reconcile::{Place, Stop, secrets},
    render::Need,
};

const CLOUDS: &str = "clouds.yaml";
const CA: &str = "ca.crt";

pub async fn open(pass: &mut Pass<'_>) -> Result<Rc<Actor>, Stop> {
    let actor = match (access(pass).await, pass.memory.actor.clone()) {
        (Ok(access), Some(known)) if known.cloud.access == access => known,
        (Ok(access), _) => {
            (pass.memory.actor, pass.memory.site) = (None, None);
            Rc::new(Actor::new(Cloud::log_in(access).await?))
        }
        // A namespace or a release deletes the Secret and the tunnel together.
        (Err(Stop::Blocked(..)), Some(known)) if pass.tunnel.meta.deleting => known,
        (Err(stop), _) => return Err(stop),
    };
    pass.memory.actor = Some(actor.clone());
    let ProjectStatus { mark, project_id, region } = &pass.own_status;
    if !mark.is_empty() && (actor.cloud.project.as_str(), &actor.cloud.region) != (project_id, region) {
        let help = "put the earlier credential and region back, or delete this tunnel with those and create it anew";
        let message = format!("what the tunnel has made is in project {project_id}, in region {region:?}; {help}");
        return Err(Stop::Blocked(INVALID_CONFIG, message));
    }
    Ok(actor)
}

async fn access(pass: &Pass<'_>) -> Result<Access, Stop> {
    pass.check_readable()?;
    pass.check_fields(&["spec.cloudsSecretRef", "spec.caSecretRef"])?;
    let (spec, allows_loopback) = (&pass.inputs.body.spec, pass.settings.allows_loopback_servers);
    let mut needs = vec![Need::of(CLOUDS, &spec.clouds_secret_ref, CLOUDS)];
    needs.extend(spec.ca_secret_ref.as_ref().map(|secret| Need::of(CA, secret, CA)));
    let files = secrets::read(&pass.leader.store, &pass.id.namespace, &needs).await?;
    let credential = Credential::read(files.get(CLOUDS), &spec.cloud, &spec.region, allows_loopback);
    let faulty = |why| Stop::Blocked(INVALID_CONFIG, format!("Secret {}: {why}", spec.clouds_secret_ref.name));
    Ok(Access { credential: credential.map_err(faulty)?, ca: files.get(CA).into(), allows_loopback })
}

/// The first time, it also records the mark, after which things may be made.
pub async fn site(pass: &mut Pass<'_>, cloud: &Cloud) -> Result<Rc<Site>, Stop> {
    pass.check_fields(&["spec.algorithm", "spec.mark", "spec.publicVip"])?;
    let generation = pass.tunnel.meta.generation;
    let site = match &pass.memory.site {
        Some((read_for, site)) if *read_for == generation => site.clone(),
        _ => Rc::new(Site::read(cloud, &pass.inputs.body.spec).await?),
    };
    pass.memory.site = Some((generation, site.clone()));
    if pass.own_status.mark.is_empty() {
        let (project_id, region) = (cloud.project.to_string(), cloud.region.clone());
        let status = ProjectStatus { mark: new_mark(pass).await?, project_id, region };
        if let Some(rival) = pass.inputs.others.iter().find(|other| has_right_to(other, &status, pass.tunnel)) {
            let message = format!("spec.mark: tunnel {} has the same mark; give each its own", rival.id());
            return Err(Stop::Blocked(INVALID_CONFIG, message));
        }
        pass.own_status = status;
        pass.save().await?;
    }
    Ok(site)
}

async fn new_mark(pass: &Pass<'_>) -> Result<String, Stop> {
    if !pass.inputs.body.spec.mark.is_empty() {
        return Ok(pass.inputs.body.spec.mark.clone());
    }
    let system = Place::of::<Namespace>(&NamespacedName::new("", "kube-system"));
    let cluster = pass.leader.store.metadata(&system).await?.and_then(|namespace| namespace.uid);
    Ok(Mark::usual(&cluster.ok_or(Stop::Failed("the cluster has no namespace kube-system".into()))?, pass.id))
}

/// Whether `other` has this mark in this project, or is about to.
fn has_right_to(other: &Tunnel, wanted: &ProjectStatus, own: &Tunnel) -> bool {
    let TunnelBody { spec, status } = &*other.body::<TunnelBody>();
    let is_older = (&other.meta.created, &other.meta.id) < (&own.meta.created, &own.meta.id);
    status == wanted || status.mark.is_empty() && spec.mark == wanted.mark && is_older
}
