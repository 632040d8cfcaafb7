//! The client for a Towonel hub's user API.

mod client;
mod error;
mod token;
mod types;

pub use client::{Endpoint, Hub};
pub use error::HubError;
pub use token::Token;
pub use types::*;
