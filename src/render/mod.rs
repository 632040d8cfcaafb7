//! Turns a plan into Kubernetes objects and annotations.

mod agent;
mod deployment;
mod dns;
mod environment;
mod listed;
mod stamps;
mod support;

pub use agent::{default_agent_settings, generated_agent};
pub use deployment::{CONFIG_HASH, Workload, deployment};
pub use dns::{DnsEndpoint, EdgeTarget, dns_endpoint, dns_endpoint_id, dns_records, owner_label};
pub use environment::{AgentVariable, ignored_variables};
pub use listed::{listed_routes, remove_routes};
pub use stamps::{Progress, Verdict, is_stamped, stamps, verdict_at_admission};
pub use support::{
    TOKEN_KEY, is_labelled_for, node_port_service, role, role_binding, service_account, subject, token_copy,
    token_secret_name,
};

/// The operator's flags that change what is rendered.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "render")]
pub struct Defaults {
    /// Replicas of a newly generated agent; 0 leaves it at one
    #[arg(long, value_name = "COUNT", default_value_t = 0, allow_negative_numbers = true)]
    pub default_agent_replicas: u16,

    /// A variable for every agent, unless the operator sets that name itself. May be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub agent_env: Vec<AgentVariable>,

    /// The addresses of the operator's own pod. With an IPv6 one among them, agents answer probes over IPv6 too
    #[arg(long, env = "POD_IPS", value_name = "IP", value_delimiter = ',')]
    pub pod_ips: Vec<std::net::IpAddr>,
}
