//! The driver: a firewall for the nodes, then one change at a time to each Service's load balancer.

mod actor;
mod agenda;
mod builder;
mod context;
mod driver;
mod finalize;
mod firewall;
mod hosts;
mod look;
mod nodes;
mod openings;
mod orphans;
mod port_builder;
mod session;
mod site;
mod standing;
mod steps;
mod tend;
mod wish;

pub use context::Octavia;
