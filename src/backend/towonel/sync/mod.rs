//! What a pass does on the hub and to the agents. `steps` has the order.
//!
//! A step decides in a pure function, which has a table for a test, and then acts.

mod agent_status;
mod calls;
mod connectivity;
mod context;
mod dns;
mod driver;
mod finalize;
mod fleet;
mod generated;
mod help;
mod hostnames;
mod idle;
mod inherited;
mod invite;
mod invite_status;
mod node_access;
mod pick;
mod placeholder;
mod port_needs;
mod ports;
mod regions;
mod reissue;
mod repair;
mod roll;
mod secret;
mod serving;
mod session;
mod steps;
mod survey;
mod withdraw;
mod workload;

pub use context::Towonel;
