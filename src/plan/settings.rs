//! The operator's flags that change a plan.

use crate::api::{TunnelId, TunnelKind};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Empty for each tunnel's own.
    pub agent_namespace: String,
    pub default_agent_replicas: u16,
    pub default_policy: DefaultPolicy,
    /// The first back end's when absent.
    pub default_kind: Option<TunnelKind>,
    pub allows_loopback_servers: bool,
    /// Unknown offline, where every tunnel is given the benefit of the doubt.
    pub operator_namespace: Option<String>,
}

/// What other namespaces may do with a tunnel that has no `spec.policy`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DefaultPolicy {
    #[default]
    Open,
    SameNamespace,
}

impl Settings {
    /// Whether the tunnel may use the operator's credentials, `--agent-namespace` and a foreign namespace for DNS.
    pub fn trusts(&self, tunnel: &TunnelId) -> bool {
        self.default_policy == DefaultPolicy::Open
            || self.operator_namespace.as_deref().is_none_or(|ours| *ours == *tunnel.namespace)
    }

    pub(super) fn is_beside_operator(&self, tunnel: &TunnelId) -> bool {
        self.operator_namespace.as_deref() == Some(&tunnel.namespace)
    }
}
