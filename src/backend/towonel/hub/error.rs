//! The ways a hub says no, told apart by what should happen next.

use std::time::Duration;

use reqwest::StatusCode;
use serde::Deserialize;

use crate::remote::{Answer, Failure};

#[derive(Clone, Debug, thiserror::Error)]
pub enum HubError {
    /// The hub understood the request and will not do it.
    #[error("the hub answered {code}: {message}")]
    Refused { code: String, message: String },
    #[error("the hub does not accept the API key; check that it is current, and meant for {0}")]
    Unauthorized(String),
    #[error("the hub has no route to {0}; it is too old for that, or --towonel-api-url is not a Towonel hub")]
    NoRoute(String),
    #[error("the hub asks us to slow down")]
    RateLimited(Option<Duration>),
    /// It may or may not have taken effect.
    #[error("cannot {0} on the hub: {1}; trying again")]
    Failed(String, String),
}

#[derive(Deserialize)]
struct Envelope {
    error: Problem,
}

#[derive(Deserialize)]
struct Problem {
    code: String,
    #[serde(default)]
    message: String,
}

impl HubError {
    pub fn of(operation: &str, server: &str, failure: Failure<HubError>) -> HubError {
        match failure {
            Failure::Refused(error) => error,
            Failure::Unauthorized => HubError::Unauthorized(server.into()),
            Failure::RateLimited(wait) => HubError::RateLimited(wait),
            Failure::Failed(why) => HubError::Failed(in_words(operation), why),
        }
    }

    /// For an answer that is no success. Only the hub's own envelope is ever shown: a proxy's page could hold anything.
    pub fn in_answer(operation: &str, answer: &Answer) -> Failure<HubError> {
        let problem = serde_json::from_slice::<Envelope>(&answer.body).ok().map(|envelope| envelope.error);
        match (answer.status, problem) {
            (StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED, None) => {
                Failure::Refused(HubError::NoRoute(in_words(operation)))
            }
            (status, Some(Problem { code, message })) if status.is_client_error() || code == "no_assignable_ip" => {
                Failure::Refused(HubError::Refused { code: answer.shown(&code), message: answer.shown(&message) })
            }
            (status, _) => Failure::Failed(format!("it answered {status}")),
        }
    }

    /// Whether asking again at once would get the same answer, for this request alone.
    pub fn is_refusal(&self) -> bool {
        matches!(self, HubError::Refused { .. })
    }

    pub fn has_code(&self, wanted: &str) -> bool {
        matches!(self, HubError::Refused { code, .. } if code == wanted)
    }
}

fn in_words(operation: &str) -> String {
    operation.replace('_', " ")
}
