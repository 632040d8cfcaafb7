//! The operator as a black box, on a real API server, with real traffic through the real frp and Headscale.

mod changes;
mod headscale;
mod hostile;
mod ingress_rules;
mod logins;
mod pools;
mod private;
mod recovery;
mod servers;
mod simulator;
mod site;
#[path = "../cluster/support.rs"]
#[allow(dead_code, unused_imports, reason = "the cluster tests use the rest")]
mod support;
mod sweep;
mod traffic;

const BINARY: &str = env!("CARGO_BIN_EXE_towonel-operator");
