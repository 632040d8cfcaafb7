//! The flags that change a plan or a report, which `serve`, `lint` and `plan` all take.

use crate::api::TunnelKind;
use crate::backend;
use crate::finding::{Class, Code, Overrides};
use crate::plan::{DefaultPolicy, Settings};

#[derive(clap::Args)]
pub struct RuleFlags {
    /// Treat findings with this code as errors
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    deny: Vec<Code>,

    /// Do not report findings with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = allowable)]
    allow: Vec<Code>,

    /// Namespace for generated agents and for towonel.io/agent-ref [default: each tunnel's]
    #[arg(long, value_name = "NAMESPACE", default_value = "", hide_default_value = true)]
    agent_namespace: String,

    /// What other namespaces may do with a tunnel that has no spec.policy
    #[arg(long, value_name = "POLICY", default_value = "open")]
    default_policy: Policy,

    /// The kind of tunnel for a source that has no towonel.io/tunnel-kind, and gets none from its class or Gateway
    #[arg(long, value_name = "KIND", default_value = backend::rules().of(None).carries().kind.0.word, value_parser = default_kind)]
    default_tunnel_kind: TunnelKind,

    /// Let a tunnel name a server on the operator's own loopback addresses, for development
    #[arg(long)]
    allow_loopback_servers: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Policy {
    /// Everything
    Open,
    /// Nothing; and only tunnels beside the operator may use its API key or reach into other namespaces
    SameNamespace,
}

impl RuleFlags {
    pub fn split(self) -> (Settings, Overrides) {
        let settings = Settings {
            agent_namespace: self.agent_namespace,
            default_policy: match self.default_policy {
                Policy::Open => DefaultPolicy::Open,
                Policy::SameNamespace => DefaultPolicy::SameNamespace,
            },
            default_kind: Some(self.default_tunnel_kind),
            allows_loopback_servers: self.allow_loopback_servers,
            ..Settings::default()
        };
        (settings, Overrides { deny: self.deny, allow: self.allow })
    }
}

fn allowable(text: &str) -> Result<Code, String> {
    let code: Code = text.parse()?;
    if code.class() == Class::Invalid {
        return Err(format!("{code} is a fault in the object itself and cannot be allowed; fix the object"));
    }
    Ok(code)
}

fn default_kind(text: &str) -> Result<TunnelKind, String> {
    let kind = kind(text)?;
    backend::rules().of(kind).carries().check_takes_any_source().map(|()| kind).map_err(|fault| fault.to_string())
}

pub fn kind(text: &str) -> Result<TunnelKind, String> {
    backend::rules().carriers.named(text).map(|carrier| carrier.carries().kind).map_err(|fault| fault.help.into())
}
