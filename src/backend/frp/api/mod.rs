//! The three custom resources.

mod companion;
mod decode;
mod names;
mod route;
mod server;
mod server_entry;
mod tunnel;
mod visitor;

pub use companion::*;
pub use decode::{ServerBody, TunnelBody, VisitorBody, crds, decode_companion, decode_tunnel};
pub use names::*;
pub use route::*;
pub use server::*;
pub use server_entry::*;
pub use tunnel::*;
pub use visitor::*;
