//! The operator's flags that change a plan.

use super::naming::default_agent_name;
use crate::api::NamespacedName;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "plan")]
pub struct Settings {
    /// Namespace for generated agents and for towonel.io/agent-ref [default: each tunnel's]
    #[arg(long, value_name = "NAMESPACE", default_value = "", hide_default_value = true)]
    pub agent_namespace: String,

    /// What other namespaces may do with a tunnel that has no spec.policy
    #[arg(long, value_name = "POLICY", default_value = "open")]
    pub default_policy: DefaultPolicy,

    /// Unknown offline, where every tunnel is given the benefit of the doubt.
    #[arg(skip)]
    pub operator_namespace: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DefaultPolicy {
    /// Everything
    #[default]
    Open,
    /// Nothing; and only tunnels beside the operator may use its API key or reach into other namespaces
    SameNamespace,
}

impl Settings {
    /// Whether the tunnel may use the operator's API key, `--agent-namespace` and a foreign `dns.namespace`.
    pub fn trusts(&self, tunnel: &NamespacedName) -> bool {
        self.default_policy == DefaultPolicy::Open
            || self.operator_namespace.as_deref().is_none_or(|ours| *ours == *tunnel.namespace)
    }

    pub(super) fn is_beside_operator(&self, tunnel: &NamespacedName) -> bool {
        self.operator_namespace.as_deref() == Some(&tunnel.namespace)
    }

    pub fn generated_agent(&self, tunnel: &NamespacedName) -> NamespacedName {
        let shared = Some(self.agent_namespace.as_str()).filter(|name| !name.is_empty() && self.trusts(tunnel));
        NamespacedName::new(shared.map_or_else(|| tunnel.namespace.clone(), Into::into), default_agent_name(tunnel))
    }
}
