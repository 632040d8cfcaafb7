//! Slim views of the Kubernetes objects that we read, and the shapes that all our resources store alike.

pub mod conditions;
pub mod crds;
mod decode;
mod gateway;
mod kind;
mod meta;
pub mod names;
mod options;
mod origin_call;
mod pods;
mod protocol;
mod reference;
mod route;
mod service;
mod spec;
mod status;

pub use decode::{DecodeError, MetadataOnly, StatusOnly, decode, drop_nulls, is_default, keeps_null, null_as_blank};
pub use gateway::*;
pub use kind::{CompanionKind, Kind, KindNames, TunnelKind};
pub use meta::{Meta, Stamps, Text};
pub use options::{Balanced, HealthCheck, RouteOptions, Termination, Visitors};
pub use origin_call::{OriginCall, OriginTuning, Scheme};
pub use pods::{DisruptionBudget, LogLevel, PodSettings};
pub use protocol::{Protocol, ProxyProtocol, Transport};
pub use reference::{NamespacedName, ObjectRef, TunnelId};
pub use route::*;
pub use service::*;
pub use spec::*;
pub use status::*;
