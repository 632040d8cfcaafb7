//! The simulated Towonel as separate processes, for a cluster with real pods.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::Result;
use axum::http::StatusCode;
use axum::routing::get;
use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};
use towonel_sandbox::Origin;
use towonel_sandbox::towonel::{API_KEY, Agent, AgentConfig, Edge, Hub};

#[derive(Parser)]
#[command(about = "The simulated Towonel as separate processes")]
enum Role {
    /// The hub, over plain HTTP, and its edge, which opens each port that an agent binds.
    Hub {
        /// The name or IPv4 address under which agents reach this process.
        #[arg(long, default_value = "127.0.0.1")]
        host: String,
        #[arg(long, default_value = "127.0.0.1")]
        bind: IpAddr,
        #[arg(long, default_value_t = 8080)]
        api_port: u16,
        /// Where visitors send HTTPS.
        #[arg(long, default_value_t = 8443)]
        https_port: u16,
        /// Where agents dial the edge, over TCP.
        #[arg(long, default_value_t = 51820)]
        agent_port: u16,
        /// The only key that it accepts.
        #[arg(long, env = "TOWONEL_API_KEY", default_value = API_KEY, hide_env_values = true)]
        api_key: String,
    },
    /// An agent, set up by the same variables as the real one.
    Agent,
    /// Answers HTTPS, lines of text and datagrams with "<name> got ...". A PROXY header is optional.
    Origin {
        #[arg(long, default_value = "origin")]
        name: String,
        #[arg(long, default_value = "127.0.0.1:8443")]
        listen: SocketAddr,
    },
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    // The first process of a container ignores signals that it does not handle.
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        ended = play(Role::parse()) => ended,
        _ = terminate.recv() => Ok(()),
        _ = tokio::signal::ctrl_c() => Ok(()),
    }
}

async fn play(role: Role) -> Result<()> {
    match role {
        Role::Hub { host, bind, api_port, https_port, agent_port, api_key } => {
            let on = |port| SocketAddr::new(bind, port);
            let hub = Hub::listen(on(api_port), Some(format!("http://{host}:{api_port}"))).await?;
            hub.configure(|settings| settings.keys = [api_key].into());
            let edge = Edge::listen(&hub, on(https_port), on(agent_port), Some(format!("{host}:{agent_port}"))).await?;
            println!("hub on {}, edge on {}", hub.url(), edge.https_address());
            loop {
                for binding in hub.bindings() {
                    for port in binding.first..=binding.last {
                        if let Err(error) = edge.open(binding.protocol, port, on(port)).await {
                            eprintln!("cannot open port {port}: {error:#}");
                        }
                    }
                }
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        }
        Role::Agent => agent().await,
        Role::Origin { name, listen } => {
            let _origin = Origin::listen(&name, listen).await?;
            println!("{name} on {listen}");
            std::future::pending().await
        }
    }
}

async fn agent() -> Result<()> {
    let config = AgentConfig::from_env(&std::env::vars().collect())?;
    let listener = tokio::net::TcpListener::bind(config.health_address).await?;
    let mut agent = Agent::start(config, None);
    let readiness = agent.readiness.clone();
    let readyz =
        move || std::future::ready(readiness.borrow().clone().map_err(|why| (StatusCode::SERVICE_UNAVAILABLE, why)));
    let health = axum::Router::new().route("/healthz", get("ok")).route("/readyz", get(readyz));
    tokio::spawn(axum::serve(listener, health).into_future());
    loop {
        agent.readiness.changed().await?;
        match &*agent.readiness.borrow() {
            Ok(()) => println!("ready"),
            Err(why) => println!("not ready: {why}"),
        }
    }
}
