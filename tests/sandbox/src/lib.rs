//! A real Kubernetes control plane, a simulated Towonel, Cloudflare and OpenStack, and the real frp and Headscale, for tests and the demo.

pub mod cloudflare;
mod faults;
pub mod frp;
pub mod headscale;
mod kubelet;
mod kubernetes;
pub mod openstack;
mod operator;
mod origin;
mod process;
mod proxy;
mod sandbox;
mod tls;
mod tools;
pub mod towonel;
pub mod visit;
mod wait;

pub use kubelet::{AgentPod, Kubelet};
pub use kubernetes::{Cluster, Crds, Output, Write, documents};
pub use operator::Operator;
pub use origin::{Network, Origin};
pub use process::{Port, Process};
pub use proxy::{Proxy, Sent, Trap};
pub use sandbox::Sandbox;
pub use tls::{Identity, client_config};
pub use tools::Tool;
pub use towonel::API_KEY;
pub use wait::eventually;

/// Unguessable bytes, from the TLS library that is linked anyway.
fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    let source = rustls::crypto::aws_lc_rs::default_provider().secure_random;
    source.fill(&mut bytes).expect("the system has no randomness");
    bytes
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A failed test must not poison the state that its neighbours share.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

const LOOPBACK: std::net::SocketAddr =
    std::net::SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 0);

/// One of Linux's sixteen million, so that every pod and server can have the same ports.
fn own_loopback() -> std::net::IpAddr {
    let [a, b, c] = random();
    [127, a.clamp(1, 254), b, c.clamp(1, 254)].into()
}

/// Serves each connection in a task of its own. Dropping the future cuts them all.
async fn accept_all<F>(listener: tokio::net::TcpListener, serve: impl Fn(tokio::net::TcpStream) -> F)
where
    F: Future<Output = anyhow::Result<()>> + Send + 'static,
{
    let mut connections = tokio::task::JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        let _ = stream.set_nodelay(true);
        connections.spawn(serve(stream));
        while connections.try_join_next().is_some() {}
    }
}
