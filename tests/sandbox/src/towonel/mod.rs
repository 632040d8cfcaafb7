//! A simulated Towonel: hub, edge and agent.
//!
//! The hub's user API and the agent's environment follow Towonel 1.13, refusals included.
//! What the three say to each other is made up: plain TCP and JSON instead of QUIC and signed entries.

mod agent;
pub(crate) mod edge;
mod hub;
#[cfg(test)]
mod tests;
pub(crate) mod wire;

pub use agent::{Agent, AgentConfig, Env};
pub use edge::Edge;
pub use hub::{Binding, Hub, Invite, Reservation, Settings};
pub use wire::Protocol;

pub use crate::faults::{Fault, Request};

/// The personal key that the operator gets as `TOWONEL_API_KEY`.
pub const API_KEY: &str = "twk_sandboxSandboxSandboxSandboxSandboxSandbox0";
/// The personal key of another account.
pub const STRANGER_KEY: &str = "twk_strangerStrangerStrangerStrangerStranger000";
/// The key of whoever runs the hub. It reaches everything.
pub const HUB_OPERATOR_KEY: &str = "sandbox-hub-operator-key";
