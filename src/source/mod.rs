//! Turns one object into claims and findings, without looking at any other object.

mod agent;
mod claim;
mod gateway;
mod hostname;
mod keys;
mod origin;
mod policy;
mod ports;
mod service;
mod tunnel;
pub mod value;

pub use agent::{MAX_NAME_BYTES, agent_claims, check_agent};
pub use claim::{Claim, Entry, RouteKey, TlsMode};
pub use gateway::{NamedHostname, listener_hostnames, route_hostnames};
pub use hostname::Hostname;
pub use keys::{Field, Key, Keys, NamespaceList, ProxyRef, Targeting, kinds_taking, opts_out, stray_switch};
pub use origin::Origin;
pub use policy::Policy;
pub use ports::Ports;
pub use service::{is_gateway_copy, is_local_alias, plain_http, port_80, service_claims};
pub use tunnel::{read_tunnel, unreadable};
