//! A tunnel's configuration, and the pods that run it.

mod config;
mod connector;
mod ingress;

pub use config::{AccessCheck, IngressRule, TunnelConfig};
pub use connector::{CLOUDFLARED, METRICS_PORT, connector_deployment};
pub use ingress::{Gates, RuleSettings, closing_rule, nothing_served, render_rules, rule_place, service_of};
