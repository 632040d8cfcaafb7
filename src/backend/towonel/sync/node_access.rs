//! The one binding that lets agents read nodes. The chart makes it, and we keep its subjects.

use k8s_openapi::api::rbac::v1::{ClusterRoleBinding, Subject};

use crate::{
    api::NamespacedName,
    backend::towonel::{
        api::{AGENT, Agent},
        render,
        rules::has_agent,
    },
    plan::Plan,
    reconcile::{ChildKind, Leader, Place, StoreError, Stored},
};

pub fn node_reader_binding() -> NamespacedName {
    NamespacedName::new("", "towonel-operator-agent-node-reader")
}

pub fn node_readers(leader: &Leader, plan: &Plan) -> Vec<Subject> {
    // The RoleBinding is made only once the ServiceAccount is known to be ours.
    let bound = leader.children.select(|child| child.kind == ChildKind::RoleBinding);
    let agents = plan.snapshot().companions().filter(|it| it.kind == AGENT).map(|it| it.body::<Agent>());
    let readers = agents.filter(|agent| {
        let reference = agent.meta.id.of_kind(AGENT);
        agent.spec.settings.connectivity.autodiscovers()
            && bound.iter().any(|child| child.owner.as_ref() == Some(&reference))
            && has_agent(plan, &agent.tunnel(), &reference)
    });
    readers.map(|agent| render::subject(&agent)).collect()
}

/// `granted` is what the binding is known to hold.
pub async fn grant_node_access(
    leader: &Leader<'_>,
    subjects: Vec<Subject>,
    granted: &mut Option<Vec<Subject>>,
) -> Result<(), StoreError> {
    if granted.as_ref() == Some(&subjects) {
        return Ok(());
    }
    let place = Place::of::<ClusterRoleBinding>(&node_reader_binding());
    match leader.store.get::<ClusterRoleBinding>(&place).await? {
        // The agents' conditions say so, and it is looked for again.
        None if !subjects.is_empty() => {
            return Err(StoreError::NotFound {
                resource: "clusterrolebindings".into(),
                message: node_reader_binding().to_string(),
            });
        }
        Some(live) if live.subjects.as_deref().unwrap_or_default() != subjects => {
            leader
                .store
                .replace::<Stored>(&place, &ClusterRoleBinding { subjects: Some(subjects.clone()), ..live })
                .await?;
        }
        _ => {}
    }
    *granted = Some(subjects);
    Ok(())
}
