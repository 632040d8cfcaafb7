//! The real Headscale and tailscale. Each test runs in a network of its own, with only loopback.

mod faults;
mod node;
mod sweep;
mod tailnet;
mod traffic;
mod users;
