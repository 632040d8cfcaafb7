//! Turns one object into claims and findings, without looking at any other object.

mod balancer;
mod carrier;
mod carriers;
mod duplicates;
pub mod fields;
mod gateway;
mod key;
mod keys;
mod listed;
mod service;
mod service_checks;
mod service_options;
mod spec;
mod termination;

pub use carrier::{Addressing, Carrier, Carries, HostnameRoutes, Lack, Routing};
pub use carriers::Carriers;
pub use duplicates::check_duplicates;
pub use gateway::{NamedHostname, listener_hostnames, route_hostnames};
pub use key::{Field, Key, OwnKey};
#[cfg(test)]
pub use key::{SCOPED, Unlisted};
pub use keys::{Keys, NamespaceList, ProxyRef, Targeting, asks_for_guard, misplaced_switch, opts_out};
pub use listed::listed_claims;
pub use service::service_claims;
pub use service_checks::{is_gateway_copy, is_local_alias, plain_http, usual_scheme};
pub use spec::{check_dns, check_metadata};
pub use termination::{TERMINATOR_HTTP_PORT, TERMINATOR_HTTPS_PORT, terminator_id};
