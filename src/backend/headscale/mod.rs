//! Headscale: one tailscale node forwards TCP ports to members of a tailnet, and users get keys to join it.

mod api;
mod client;
mod import;
#[cfg(any(test, fuzzing))]
mod invariants;
mod render;
mod rules;
mod sync;
#[cfg(test)]
mod tests;

#[cfg(any(test, fuzzing))]
pub use self::invariants::INVARIANTS;
use super::registration::Backend;

pub const BACKEND: Backend = Backend {
    rules: &rules::HeadscaleRules,
    flags: |command| command,
    driver: |_| Ok(Box::new(sync::Headscale)),
    import: import::import,
};
