//! frp: frpc pods dial out to a self-hosted frps, and take route changes by reload.

mod admin;
mod api;
mod import;
mod render;
mod rules;
mod sync;
#[cfg(test)]
mod tests;

use super::registration::Backend;

pub const BACKEND: Backend = Backend {
    rules: &rules::FrpRules,
    flags: |command| command,
    driver: |_| Ok(Box::new(sync::Frp { admin: admin::Admin::new()? })),
    import: import::import,
};
