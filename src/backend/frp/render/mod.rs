//! frp's configuration files, and the objects that run them.

mod client;
mod dns;
mod login;
mod proxies;
mod server;
mod service;
mod text;
mod visitor;
mod workload;

pub use client::{ADMIN_PORT, ADMIN_USER, ClientConfig, READY, SERVER_OF_POD, VERSION, client_deployment};
pub use dns::endpoints;
pub use login::{Login, needs};
pub use proxies::{Proxy, ProxyName, proxies_of};
pub use server::{CLIENT_CA, DASHBOARD_PASSWORD, server_objects};
pub use service::update_service;
pub use visitor::visitor_objects;
pub use workload::{FRPC_PROGRAM, FRPS_PROGRAM, Objects};
