//! The two custom resources.

mod decode;
mod names;
mod tunnel;
mod user;

pub use decode::{TunnelBody, UserBody, crds, decode_object, decode_tunnel};
pub use names::*;
pub use tunnel::*;
pub use user::*;
