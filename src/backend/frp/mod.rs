//! frp: frpc pods dial out to a self-hosted frps, and take route changes by reload.

mod admin;
mod api;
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
    rules: &rules::FrpRules,
    flags: |command| command,
    driver: |_| Ok(Box::new(sync::Frp { admin: admin::Admin::new()? })),
    import: import::import,
};
