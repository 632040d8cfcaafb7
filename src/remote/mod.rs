//! The one HTTP client through which every back end calls its remote side.

mod client;
mod pause;
mod resolver;

pub use client::{Answer, Failure, Peer, Remote, web_url, why_failed};
