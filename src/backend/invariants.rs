//! What a back end asserts of any input, for the fuzzer.

use std::fmt::Display;

use crate::{plan::Plan, remote::Answer};

/// The key of every call, and what stands for a password in an input.
pub const SECRET: &str = "s3cret-k3y";

pub struct Invariants {
    /// Renders its tunnels and companions.
    pub rendered: fn(&Plan),
    /// Reads it as each answer of its remote side and its pods.
    pub answer: fn(&Answer),
    /// Reads it as each entry of a Secret that it parses.
    pub secret: fn(&str),
}

#[track_caller]
pub fn assert_one_line(message: impl Display) {
    let message = message.to_string();
    assert!(!message.contains(char::is_control), "{message:?}");
}

#[track_caller]
pub fn assert_fit_for_a_status(message: impl Display) {
    let message = message.to_string();
    assert_one_line(&message);
    assert!(message.len() <= 2048 && !message.contains(SECRET), "{message}");
}
