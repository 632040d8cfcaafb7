//! The driver. The order of a pass is in `steps`, and that of its calls to Cloudflare in `remote`.

mod access;
mod applications;
mod batches;
mod claims;
mod closed;
mod connector;
mod context;
mod driver;
mod finalize;
mod looks;
mod pods;
mod publish;
mod records;
mod remote;
mod standing;
mod steps;
mod takeover;
mod tunnel;
mod zones;

pub use context::Cloudflare;
