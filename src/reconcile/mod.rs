//! The frame in which back ends act on the remote side and on workloads. It runs on the leader, and is level-triggered.

mod announce;
mod budget;
mod children;
pub mod deployment;
pub mod dns;
mod events;
mod gauges;
mod leader;
mod ledger;
pub mod metadata;
mod news;
pub mod open_connections;
mod pace;
mod pass;
pub mod pods;
mod refusals;
mod rolled;
pub mod rollout;
mod running;
pub mod secrets;
pub mod serving;
mod stop;
mod store;
mod term;
mod terminators;
mod worker;

pub use children::{Child, ChildKind};
pub use gauges::keep_gauges;
pub use leader::Leader;
pub use ledger::Ledger;
pub use pass::{Driver, Fingerprints, Pass};
pub use refusals::Refusals;
pub use running::Running;
pub use stop::{POLL, STALE_RETRY, Stop, ask_for_rights};
pub use store::{Place, Store, StoreError, Stored, decode};
pub use term::{Tuning, run};
