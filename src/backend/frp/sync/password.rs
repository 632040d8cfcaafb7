//! The passwords and tokens that we make up.

use base64::prelude::*;

use crate::reconcile::Stop;

/// `kept`, unless it is empty.
pub fn kept_or_random(kept: &str) -> Result<String, Stop> {
    if !kept.is_empty() {
        return Ok(kept.into());
    }
    let mut bytes = [0; 24];
    let filled = rustls::crypto::aws_lc_rs::default_provider().secure_random.fill(&mut bytes);
    filled
        .map(|()| BASE64_URL_SAFE_NO_PAD.encode(bytes))
        .map_err(|_| Stop::Failed("the system has no randomness".into()))
}
