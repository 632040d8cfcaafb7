//! The three custom resources.

mod decode;
mod names;
mod pods;
mod route;
mod server;
mod server_entry;
mod tunnel;
mod visitor;

pub use decode::{ServerBody, TunnelBody, VisitorBody, crds, decode_object, decode_tunnel};
pub use names::*;
pub use pods::*;
pub use route::*;
pub use server::*;
pub use server_entry::*;
pub use tunnel::*;
pub use visitor::*;
