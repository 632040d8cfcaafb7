//! The custom resource.

mod decode;
mod names;
mod tunnel;

pub use decode::{TunnelBody, crd, decode_tunnel};
pub use names::*;
pub use tunnel::*;
