//! The operator as a black box, on a real API server with a simulated Towonel.

mod sandbox;

const BINARY: &str = env!("CARGO_BIN_EXE_towonel-operator");
