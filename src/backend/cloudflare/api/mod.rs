//! The CloudflareTunnel resource.

mod decode;
mod dns;
mod names;
mod route;
mod status;
mod tunnel;

pub use decode::{TunnelBody, crd, decode_tunnel};
pub use dns::{RecordMode, RecordSettings};
pub use names::*;
pub use route::HostnameEntry;
pub use status::{ClosedRoute, RemoteStatus};
pub use tunnel::{CloudflareTunnelSpec, EdgeProtocol};
