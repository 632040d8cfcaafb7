//! The fixes that messages about an invite or an agent give.

use crate::{
    api::{NamespacedName, TunnelId},
    backend::towonel::api::REISSUE,
    finding::Fault,
    reconcile::rollout::{AgentHelp, Rollout},
};

pub fn how_to_reissue(TunnelId { namespace, name, .. }: &TunnelId) -> String {
    format!("get a new invite with `kubectl annotate twt {name} -n {namespace} --overwrite {REISSUE}=$(date +%s)`")
}

/// What keeps the agent from running the current routes, if that does not pass by itself.
pub fn problem(rollout: &Rollout, agent: &NamespacedName, tunnel: &TunnelId) -> Option<Fault> {
    let help = AgentHelp {
        describe: format!("kubectl describe twa {} -n {}", agent.name, agent.namespace),
        in_the_log: format!(
            "If calls to the hub time out there, the invite's log has grown too long, as it does with every start; {}",
            how_to_reissue(tunnel)
        ),
        workload: "its workload (spec.defaultAgent for a generated one)",
    };
    rollout.problem(agent, help)
}
