//! The two custom resources.

mod agent;
pub mod conditions;
mod crds;
mod decode;
mod inherited;
mod names;
mod tunnel;
mod tunnel_status;

pub use agent::*;
pub use crds::crds;
pub use decode::{TunnelBody, decode_agent, decode_tunnel};
pub use inherited::Inheritance;
pub use names::*;
pub use tunnel::*;
pub use tunnel_status::*;
