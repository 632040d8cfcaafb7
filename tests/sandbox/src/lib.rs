//! A real Kubernetes control plane and a simulated Towonel on loopback, for tests and the demo.

mod kubernetes;
mod operator;
mod process;
mod tls;
mod tools;
mod wait;

pub use kubernetes::{Cluster, Crds, Output, Write, documents};
pub use operator::{API_KEY, Operator};
pub use process::{Port, Process};
pub use tls::{Identity, client_config};
pub use tools::Tool;
pub use wait::eventually;

/// Unguessable bytes, from the TLS library that is linked anyway.
fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    let source = rustls::crypto::aws_lc_rs::default_provider().secure_random;
    source
        .fill(&mut bytes)
        .expect("the system has no randomness");
    bytes
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A failed test must not poison the state that its neighbours share.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
