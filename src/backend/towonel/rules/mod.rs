//! What a Towonel hub, edge and agent accept, as the rules that the core is handed.

mod agent_entry;
mod agent_spec;
mod agents;
mod limits;
mod naming;
mod seam;
mod takeover;
mod tunnel_spec;

pub use agent_entry::{AgentEntry, variable_name};
pub use agents::{Agents, Permitted, generates, has_agent, looks_generated, may_run, permit_generated};
#[cfg(test)]
pub use naming::default_agent_name;
pub use naming::generated_agent_id;
pub use seam::TowonelRules;
