//! What reaches us from a remote side, from a pod, or from a Secret.

use reqwest::StatusCode;

use crate::{backend, doctor::site, remote::Answer};

/// The input is three digits of an HTTP status, and the body. Every back end reads it as each of its answers.
pub fn answers(input: &[u8]) {
    let Some((Ok(status), body)) = input.split_at_checked(3).map(|(code, body)| (StatusCode::from_bytes(code), body))
    else {
        return;
    };
    let key = backend::invariants::SECRET.into();
    backend::INVARIANTS.iter().for_each(|backend| (backend.answer)(&Answer::to(&key, status, body)));
}

/// The input is the value of every entry of a Secret.
pub fn secrets(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    backend::INVARIANTS.iter().for_each(|backend| (backend.secret)(&text));
}

/// The input is both the site that is asked for and, in four parts, what its origin replies.
pub fn doctor(input: &[u8]) {
    site::invariants::question(&String::from_utf8_lossy(input), backend::rules());
    site::invariants::replies(input);
}
