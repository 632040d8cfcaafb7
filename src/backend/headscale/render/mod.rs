//! The node's pod and what it forwards, and what it says of itself.

mod node;
mod serve;
mod state;

pub use node::{ROUTES_FILE, TAILSCALE, account, deployment, foreign_containers};
pub use serve::ServeConfig;
pub use state::{NodeState, is_stored_routes};
