//! The operator as a black box, on a real API server with a simulated Towonel.

mod admission;
mod agents;
mod bad_requests;
mod certificates;
mod chart;
mod connectivity;
mod dns;
mod doctor;
mod gateways;
mod hub_faults;
mod kinds;
mod leader;
mod lint;
mod manual;
mod monitoring;
mod ports;
mod quiet;
mod sandbox;
mod server;
mod services;
mod support;
mod teams;
mod token;
mod workloads;

const BINARY: &str = env!("CARGO_BIN_EXE_towonel-operator");
