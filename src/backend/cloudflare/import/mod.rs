//! cloudflared's configuration, and what two operators make it from, as CloudflareTunnels.
//!
//! Each source becomes cloudflared's own list of rules, and `order` decides which of those can be routes.

mod annotations;
mod binding;
mod class;
mod config;
mod draft;
mod hostname;
mod ingress;
mod operator;
mod order;
mod pattern;
mod request;
mod rule;
mod search;
mod services;
mod target;
mod tunnel;

use crate::backend::registration::{Imported, ToImport};

pub fn import(input: &ToImport, imported: &mut Imported) {
    operator::import(input, imported);
    ingress::import(input, imported);
    config::import(input, imported);
}
