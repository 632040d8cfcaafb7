//! Publishes Kubernetes Services through Towonel, frp, Cloudflare Tunnel, Headscale or Octavia.
//!
//! The product is the `towonel-operator` binary; this library only holds its entry point.

mod api;
mod backend;
mod backoff;
mod cli;
mod cluster;
#[cfg(test)]
mod core_tests;
mod doctor;
mod finding;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod lint;
mod listen;
mod model;
mod operator;
mod plan;
mod reconcile;
#[cfg(test)]
mod reference;
mod remote;
mod render;
mod source;
mod telemetry;
mod webhook;

/// Runs the command line of this process and returns its exit code.
pub fn run() -> std::process::ExitCode {
    // An error means that the caller has installed a provider, which serves as well.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    cli::run()
}
