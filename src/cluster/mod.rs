//! The connection to the API server, the watches and the Lease.

mod connection;
pub mod follow;
pub mod lease;
mod mirror;
mod view;

pub use connection::{FIELD_MANAGER, Flags, await_user_name, fetch_text, in_time, in_words};
pub use mirror::{GatewayApi, Mirror, read_once};
pub use view::{View, read_visible};
