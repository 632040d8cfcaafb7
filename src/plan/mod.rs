//! Claims to one route table for each tunnel, with findings. It never asks the remote side.
//!
//! A [`Planner`] keeps a [`Plan`] current, and [`Plan::review`] judges one object against it by the same rules.

mod additions;
mod attach;
mod backends;
mod balancers;
mod bystanders;
mod contest;
mod contestants;
mod context;
mod entry_names;
mod facts;
mod fallback;
mod front;
mod gateway_index;
mod guard_advice;
mod guard_bypass;
mod headless_twin;
pub mod impact;
mod isolation;
mod lookup;
mod origins;
mod outcome;
mod placement;
mod planned_route;
mod planner;
mod port_reach;
mod port_route;
mod postings;
mod privacy;
mod profile;
mod proxy;
mod reach;
mod readers;
mod request;
mod route_claims;
mod route_fronts;
mod rules;
mod settings;
mod snapshot;
mod suggest;
mod table;
mod table_rules;
mod target;
mod tunnel_plan;
mod whole;
pub mod withdrawal;

pub use backends::Backends;
pub use balancers::Balancers;
pub use lookup::Lookup;
pub use origins::lacks_port;
pub use outcome::Outcome;
pub use planned_route::PlannedRoute;
#[cfg(test)]
pub use planner::Update;
pub use planner::{Planner, plan};
pub use profile::{AgentChoice, Profile};
pub use rules::{Gauge, Handover, OwnPort, Rules};
pub use settings::{DefaultPolicy, Settings};
pub use snapshot::Snapshot;
pub use suggest::not_found;
pub use table::Table;
pub use tunnel_plan::TunnelPlan;
pub use whole::Plan;
