//! Octavia: each LoadBalancer Service gets an OpenStack load balancer, a floating IP and firewall rules. No pod runs.

mod api;
mod client;
#[cfg(any(test, fuzzing))]
mod invariants;
mod rules;
mod sync;

#[cfg(any(test, fuzzing))]
pub use self::invariants::INVARIANTS;
use super::registration::Backend;

pub const BACKEND: Backend = Backend {
    rules: &rules::OctaviaRules,
    flags: |command| command,
    driver: |_| Ok(Box::new(sync::Octavia::default())),
    import: |_, _| {},
};
