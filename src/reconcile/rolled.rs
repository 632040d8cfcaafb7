//! Tells a Deployment's owner why its pods were replaced.

use std::collections::BTreeMap;

use k8s_openapi::api::{apps::v1::Deployment, core::v1::PodTemplateSpec};
use kube::ResourceExt;

use super::{Leader, StoreError, metadata::id_of};
use crate::{
    api::{Kind, NamespacedName, names},
    finding::list,
};

pub(super) enum Told<'a> {
    Rolled(&'a str),
    NoBudget(&'a StoreError),
}

/// Nothing when the pods stay. Both are as the API server has them.
pub(super) fn why_rolled(
    before: &Deployment,
    after: &Deployment,
    explain: fn(&Deployment, &Deployment) -> Option<String>,
) -> Option<String> {
    let (old, new) = (&before.spec.as_ref()?.template, &after.spec.as_ref()?.template);
    let image = |it: &PodTemplateSpec| it.spec.as_ref()?.containers.first()?.image.clone();
    let variables = |it: &PodTemplateSpec| {
        let all = it.spec.iter().flat_map(|pod| &pod.containers).flat_map(|it| it.env.iter().flatten());
        BTreeMap::from_iter(all.map(|variable| (variable.name.clone(), variable.clone())))
    };
    let hash = |it: &PodTemplateSpec| it.metadata.as_ref()?.annotations.as_ref()?.get(names::CONFIG_HASH).cloned();
    (old != new).then(|| {
        let (had, has) = (variables(old), variables(new));
        let changed =
            has.keys().chain(had.keys().filter(|it| !has.contains_key(*it))).filter(|it| had.get(*it) != has.get(*it));
        match (explain(before, after), Vec::from_iter(changed)) {
            _ if image(old) != image(new) => format!("the image is now {}", image(new).unwrap_or_default()),
            (Some(why), _) => why,
            (None, names) if !names.is_empty() => format!("these variables changed: {}", list(names)),
            _ if hash(old) != hash(new) => "what they read at start changed, such as a token or a certificate".into(),
            _ => "their settings changed, or an edit by hand was put back".into(),
        }
    })
}

pub(super) async fn tell_owner(leader: &Leader<'_>, deployment: &Deployment, told: Told<'_>) {
    let (id, kinds) = (id_of(&deployment.metadata), &leader.mirror.plan().backends.kinds);
    let Some(owner) = deployment.owner_references().iter().find(|it| it.controller == Some(true)) else { return };
    let Some(kind) = Kind::of(&owner.api_version, &owner.kind, kinds) else { return };
    let object = NamespacedName::new(id.namespace.clone(), &*owner.name).of_kind(kind);
    match told {
        Told::Rolled(why) => {
            let message = format!("the pods of Deployment {id} are replaced, which ends their connections: {why}");
            leader.events.normal(&object, &owner.uid, "PodsRolled", &message).await;
        }
        Told::NoBudget(error) => {
            let message = format!("Deployment {id} lacks its disruption budget: {error}");
            leader.events.warn(&object, &owner.uid, "DisruptionBudgetFailed", &message).await;
        }
    }
}
