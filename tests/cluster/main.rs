//! The operator as a black box, on a real API server with a simulated Towonel.

mod admission;
mod agents;
mod bad_requests;
mod connectivity;
mod dns;
mod gateways;
mod hub_faults;
mod ports;
mod quiet;
mod sandbox;
mod services;
mod support;
mod token;
mod workloads;

const BINARY: &str = env!("CARGO_BIN_EXE_towonel-operator");
