//! Headscale's API. Anyone may have written the server's URL, so no text of an answer is ever shown.

mod calls;
mod error;
mod types;

pub use calls::{PEER, Server};
#[cfg(any(test, fuzzing))]
pub use error::{Refusal, release};
pub use types::{Directory, Id, Key, KeyRequest, Node, User};
