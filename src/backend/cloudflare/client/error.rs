//! The ways in which a call to Cloudflare fails, each in words that name the fix.

use std::time::Duration;

use crate::reconcile::Stop;

/// A reason of the Ready condition.
pub const TOKEN_REJECTED: &str = "TokenRejected";

/// What a call does, and the right that it needs, as Cloudflare's dashboard spells it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operation {
    pub name: &'static str,
    pub right: &'static str,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ApiError {
    #[error("Cloudflare refuses the API token for {}; check that it is valid for this account, and give it the right {}", .0.name, .0.right)]
    Denied(Operation),
    /// It was understood, and nothing was done.
    #[error("Cloudflare refuses {}: {words}", operation.name)]
    Refused { operation: Operation, is_missing: bool, words: String },
    #[error("Cloudflare's rate limit is nearly or wholly used up")]
    RateLimited(Option<Duration>),
    /// It may or may not have taken effect.
    #[error("cannot call Cloudflare for {}: {why}", operation.name)]
    Failed { operation: Operation, why: String },
}

impl ApiError {
    /// Whether asking again soon would get the same answer.
    pub fn is_lasting(&self) -> bool {
        matches!(self, ApiError::Denied(_) | ApiError::Refused { .. })
    }
}

impl From<ApiError> for Stop {
    fn from(error: ApiError) -> Stop {
        match error {
            ApiError::RateLimited(wait) => Stop::RateLimited(wait),
            ApiError::Denied(_) => Stop::Blocked(TOKEN_REJECTED, error.to_string()),
            _ => Stop::Failed(error.to_string()),
        }
    }
}

pub(super) fn unless_missing<T>(answer: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    match answer {
        Err(ApiError::Refused { is_missing: true, .. }) => Ok(None),
        other => other.map(Some),
    }
}
