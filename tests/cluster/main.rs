//! The operator as a black box, on a real API server with a simulated Towonel.

mod admission;
mod agents;
mod bad_requests;
mod certificates;
mod chart;
mod connectivity;
mod crashes;
mod dns;
mod doctor;
mod faults;
mod gateways;
mod health;
mod hub_faults;
mod kinds;
mod leader;
mod limits;
mod lint;
mod manual;
mod monitoring;
mod outages;
mod ports;
mod quiet;
mod recovery;
mod sandbox;
mod server;
mod services;
mod support;
mod takeover;
mod teams;
mod tenants;
mod token;
mod upgrade;
mod way_back;
mod withdrawal;
mod workloads;

const BINARY: &str = env!("CARGO_BIN_EXE_towonel-operator");
