//! A plan to the objects that run a Towonel agent.

mod agent;
mod deployment;
mod dns;
mod environment;
mod listed;
mod support;

pub use agent::{default_agent_settings, generated_agent};
pub use deployment::{Workload, deployment};
pub use dns::{EdgeTarget, dns_records, endpoints};
pub use environment::{AgentVariable, ExtraEnvironment, ignored_variables};
pub use listed::{listed_routes, remove_routes, route_changes, wildcard_over};
pub use support::{
    TOKEN_KEY, is_labelled_for, node_port_service, role, role_binding, service_account, subject, token_copy,
    token_secret_name,
};
