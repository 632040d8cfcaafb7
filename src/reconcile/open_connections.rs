//! Where a withdrawal restarts no pod, connections that are already open go on. Those whom it concerns are told.

use std::sync::Arc;

use super::{Driver, Pass};
use crate::{finding::list, model::Record};

/// Of the sources that are told in one pass.
const MAX_TOLD: usize = 20;

/// `deployments` names those that served some routes.
pub async fn tell_of_open_connections<D: Driver>(
    pass: &Pass<'_, D>,
    gone: &[&Record],
    deployments: impl Fn(&[&Record]) -> Vec<Arc<str>>,
) {
    if gone.is_empty() {
        return;
    }
    let notice = |gone: &[&Record]| {
        format!(
            "connections that were already open outlive a withdrawal; to cut them, with those of all other routes, run \
             `kubectl rollout restart deployment {} -n {}`. Withdrawn: {}",
            deployments(gone).join(" "),
            pass.id.namespace,
            list(gone.iter().map(|route| route.public_name()))
        )
    };
    let plan = pass.leader.mirror.plan();
    let sources = gone.iter().flat_map(|route| route.sources.iter().map(move |source| (source, *route)));
    let present = sources.filter(|(source, _)| !source.kind.is_tunnel()).filter_map(|(source, route)| {
        Some((source.clone(), plan.snapshot().get(source)?.meta().uid.clone(), notice(&[route])))
    });
    let own = (pass.id.reference(), pass.tunnel.meta.uid.clone(), notice(gone));
    let told: Vec<_> = std::iter::once(own).chain(present.take(MAX_TOLD)).collect();
    drop(plan);
    for (object, uid, message) in told {
        pass.leader.events.normal(&object, &uid, "Withdrawn", &message).await;
    }
}
