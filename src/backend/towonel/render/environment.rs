//! An agent's environment, which is its whole configuration.

use std::{collections::BTreeMap, net::IpAddr, str::FromStr};

use k8s_openapi::api::core::v1::{EnvVar, EnvVarSource, ObjectFieldSelector, SecretKeySelector};

use super::{TOKEN_KEY, support::node_port_name, token_secret_name};
use crate::{
    api::Protocol,
    backend::towonel::{
        api::{Agent, PROTOCOLS},
        rules::{AgentEntry, variable_name},
    },
};

pub(super) const HEALTH_PORT: i32 = 9090;
const TOKEN: &str = "TOWONEL_INVITE_TOKEN";

/// The operator's flags that reach every agent.
#[derive(Clone, Debug, Default)]
pub struct ExtraEnvironment {
    pub variables: Vec<AgentVariable>,
    /// The addresses of the operator's own pod, which show whether the cluster has IPv6.
    pub pod_ips: Vec<IpAddr>,
}

/// One `--agent-env`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AgentVariable {
    pub name: String,
    value: String,
}

impl FromStr for AgentVariable {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
        let is_valid = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'));
        if !is_valid {
            return Err(format!("{name:?} cannot name a variable; use letters, digits and underscores"));
        }
        Ok(AgentVariable { name: name.into(), value: value.into() })
    }
}

/// An empty list ends the agent, so `entries` holds none.
pub(super) fn environment(
    agent: &Agent,
    entries: &BTreeMap<Protocol, Vec<AgentEntry>>,
    flags: &ExtraEnvironment,
) -> Vec<EnvVar> {
    let mut variables: Vec<EnvVar> = (entries.iter())
        .filter_map(|(protocol, list)| Some(literal(variable_name(*protocol), &serde_json::to_string(list).ok()?)))
        .collect();
    let settings = settings(agent, flags);
    let mut extra: Vec<&AgentVariable> =
        flags.variables.iter().filter(|variable| !is_ours(&variable.name, &settings)).collect();
    extra.sort();
    variables.extend(settings);
    variables.extend(extra.into_iter().map(|variable| literal(&variable.name, &variable.value)));
    // Last, because the kubelet expands a variable only inside those that follow it.
    let secret =
        SecretKeySelector { name: token_secret_name(&agent.meta.id.name), key: TOKEN_KEY.into(), optional: None };
    variables.push(referred(TOKEN, EnvVarSource { secret_key_ref: Some(secret), ..EnvVarSource::default() }));
    variables
}

/// The names in `--agent-env` that this agent does not get.
pub fn ignored_variables<'a>(agent: &Agent, flags: &'a ExtraEnvironment) -> Vec<&'a str> {
    let settings = settings(agent, flags);
    flags.variables.iter().map(|variable| variable.name.as_str()).filter(|name| is_ours(name, &settings)).collect()
}

fn is_ours(name: &str, settings: &[EnvVar]) -> bool {
    name == TOKEN
        || PROTOCOLS.map(variable_name).contains(&name)
        || settings.iter().any(|variable| variable.name == name)
}

fn settings(agent: &Agent, flags: &ExtraEnvironment) -> Vec<EnvVar> {
    let settings = &agent.spec.settings;
    let connectivity = &settings.connectivity;
    let when = |condition: bool, value: String| if condition { value } else { String::new() };
    let autodiscovers = connectivity.autodiscovers();
    // `[::]` takes both families, but cannot be bound on a kernel that has no IPv6.
    let any_address = if flags.pod_ips.iter().any(IpAddr::is_ipv6) { "[::]" } else { "0.0.0.0" };
    let values = [
        ("TOWONEL_AGENT_RELAY_URL", settings.relay_url.trim().into()),
        ("TOWONEL_DISABLE_UDP_GSO", when(settings.workload.disable_udp_gso, "true".into())),
        ("TOWONEL_AGENT_IROH_PORT", when(connectivity.iroh_port > 0, connectivity.iroh_port.to_string())),
        ("TOWONEL_AGENT_EXTRA_LOCAL_ADDRS", connectivity.extra_local_addrs.join(",")),
        ("TOWONEL_AGENT_K8S_AUTODISCOVER", when(autodiscovers, "true".into())),
        ("TOWONEL_AGENT_K8S_SERVICE", when(autodiscovers, node_port_name(agent))),
        ("TOWONEL_AGENT_K8S_NAMESPACE", when(autodiscovers, agent.meta.id.namespace.to_string())),
        ("TOWONEL_AGENT_HEALTH_LISTEN_ADDR", format!("{any_address}:{HEALTH_PORT}")),
    ];
    let node = ObjectFieldSelector { field_path: "spec.nodeName".into(), api_version: None };
    let node =
        autodiscovers.then(|| referred("NODE_NAME", EnvVarSource { field_ref: Some(node), ..EnvVarSource::default() }));
    values.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| literal(name, value)).chain(node).collect()
}

/// The kubelet reads `$(NAME)` as a reference, and `$$` as a dollar sign.
fn literal(name: &str, value: &str) -> EnvVar {
    EnvVar { name: name.into(), value: Some(value.replace('$', "$$")), value_from: None }
}

fn referred(name: &str, source: EnvVarSource) -> EnvVar {
    EnvVar { name: name.into(), value: None, value_from: Some(source) }
}
