//! What the server asks of whatever answers its reviews.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Validate,
    Mutate,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Self::Validate => "validate",
            Self::Mutate => "mutate",
        }
    }
}

/// Why a body is not a review that can be answered. It is sent as a 400.
#[derive(Debug)]
pub struct BadReview(pub String);

/// Turns the JSON of an AdmissionReview into the JSON of its answer, without waiting on anything.
pub trait Reviewer: Send + Sync {
    fn review(&self, phase: Phase, body: &[u8]) -> Result<Vec<u8>, BadReview>;
}
