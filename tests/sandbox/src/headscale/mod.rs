//! The real Headscale and tailscale, in a network that has only loopback. Linux only.

mod container;
mod member;
mod network;
mod node;
mod server;

pub use self::member::Member;
pub use self::network::in_own_network;
pub use self::node::TailscaleNode;
pub use self::server::Headscale;
