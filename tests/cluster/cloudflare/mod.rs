//! CloudflareTunnel, against a simulated Cloudflare.

mod access;
mod cleanup;
mod dns;
mod guards;
mod life;
mod limits;
pub mod site;
mod sources;
mod sweep;
mod takeover;
mod tunnels;
mod withdrawal;
