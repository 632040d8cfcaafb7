//! The driver. A tunnel's pass is in `steps`, and looks after its users too. `idle` answers the users that no pass has.

mod accounts;
mod context;
mod driver;
mod finalize;
mod idle;
mod join;
mod keys;
mod look;
mod members;
mod own_secret;
mod pod;
mod standing;
mod steps;
mod user_writer;
mod users;
mod workload;

pub use context::Headscale;
