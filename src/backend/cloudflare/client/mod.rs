//! Calls to Cloudflare's API, and to cloudflared pods.

mod calls;
mod error;
mod exchange;
mod pod;
mod types;

pub use calls::Account;
pub use error::{ApiError, TOKEN_REJECTED};
pub use exchange::CloudflareApi;
pub use pod::PodApi;
pub use types::*;
#[cfg(any(test, fuzzing))]
pub use {
    error::Operation,
    exchange::{read_reply, wait_for_limit},
};
