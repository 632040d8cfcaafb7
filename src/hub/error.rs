//! The ways a hub says no, told apart by what should happen next.

use std::{error::Error, time::Duration};

use reqwest::StatusCode;
use serde::Deserialize;

use crate::finding::one_line;

const MAX_MESSAGE_CHARS: usize = 160;

#[derive(Clone, Debug, thiserror::Error)]
pub enum HubError {
    /// The hub understood the request and will not do it.
    #[error("the hub answered {code}: {message}")]
    Refused { code: String, message: String },
    #[error("the hub does not accept the API key; check that it is current, and meant for this hub")]
    Unauthorized,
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
    pub(super) fn failed(operation: &str, why: impl Into<String>) -> HubError {
        HubError::Failed(in_words(operation), why.into())
    }

    pub(super) fn unreachable(operation: &str, error: &reqwest::Error) -> HubError {
        if error.is_timeout() {
            return HubError::failed(operation, "it did not answer in time");
        }
        let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
        let cause = root.map_or("the connection failed".into(), ToString::to_string);
        let hint = if cause.contains("certificate") { " (for a private CA, pass --towonel-ca-file)" } else { "" };
        HubError::failed(operation, format!("{cause}{hint}"))
    }

    pub(super) fn answered(operation: &str, response: &reqwest::Response, body: &str, key: &str) -> HubError {
        let status = response.status();
        // Only the hub's own envelope is ever shown: a proxy's page could hold anything.
        let shown = |text: String| format!("{:.MAX_MESSAGE_CHARS$}", one_line(&text.replace(key, "<key>")));
        let problem = serde_json::from_str::<Envelope>(body).ok().map(|envelope| envelope.error);
        match (status, problem) {
            (StatusCode::UNAUTHORIZED, _) => HubError::Unauthorized,
            (StatusCode::TOO_MANY_REQUESTS, _) => {
                let header = response.headers().get("retry-after").and_then(|value| value.to_str().ok());
                let in_body = body.split_once("Wait for ").and_then(|(_, rest)| rest.split('s').next());
                let seconds = header.into_iter().chain(in_body).find_map(|text| text.trim().parse().ok());
                HubError::RateLimited(seconds.map(Duration::from_secs))
            }
            (StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED, None) => HubError::NoRoute(in_words(operation)),
            (_, Some(Problem { code, message })) if status.is_client_error() || code == "no_assignable_ip" => {
                HubError::Refused { code: shown(code), message: shown(message) }
            }
            _ => HubError::failed(operation, format!("it answered {status}")),
        }
    }

    /// Whether asking again at once would get the same answer, for this request alone.
    pub fn is_refusal(&self) -> bool {
        matches!(self, HubError::Refused { .. })
    }

    pub fn has_code(&self, wanted: &str) -> bool {
        matches!(self, HubError::Refused { code, .. } if code == wanted)
    }

    pub(super) fn outcome(&self) -> &'static str {
        match self {
            HubError::Refused { .. } | HubError::NoRoute(_) => "refused",
            HubError::Unauthorized => "unauthorized",
            HubError::RateLimited(_) => "rate_limited",
            HubError::Failed(..) => "error",
        }
    }
}

fn in_words(operation: &str) -> String {
    operation.replace('_', " ")
}
