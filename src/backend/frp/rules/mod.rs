//! What frpc and frps accept, and which server a route can be on.

mod checks;
mod gauges;
mod limits;
mod pool;
mod routes;
mod seam;
mod server_entry;
mod server_spec;
mod visitor_spec;

pub use limits::LONGEST_KEY_BYTES;
pub use pool::resolve;
pub use seam::FrpRules;
pub use server_spec::allowed_ports;
