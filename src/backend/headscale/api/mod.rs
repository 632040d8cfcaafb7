//! The two custom resources.

mod decode;
mod names;
mod tunnel;
mod user;

pub use decode::{TunnelBody, UserBody, crds, decode_tunnel, decode_user};
pub use names::*;
pub use tunnel::*;
pub use user::*;
