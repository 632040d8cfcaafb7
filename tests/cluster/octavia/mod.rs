//! OctaviaTunnel, against a simulated OpenStack.

mod balancers;
mod cleanup;
mod faults;
mod firewall;
mod life;
mod project;
mod sweep;
mod tunnels;
