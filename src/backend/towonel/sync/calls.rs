//! The key with which a pass calls the hub, and calls that the hub has just refused.

use std::time::Instant;

use k8s_openapi::api::core::v1::Secret;
use secrecy::SecretString;

use super::context::{Call, Pass};
use crate::{
    api::{NamespacedName, conditions},
    backend::towonel::hub::HubError,
    reconcile::{Place, Stop},
};

impl From<HubError> for Stop {
    fn from(error: HubError) -> Stop {
        match error {
            HubError::RateLimited(wait) => Stop::RateLimited(wait),
            other => Stop::Failed(other.to_string()),
        }
    }
}

pub async fn api_key(pass: &mut Pass<'_>) -> Result<SecretString, Stop> {
    let key = match (pass.fault_in("spec.apiKeySecretRef"), pass.inputs.spec.api_key_secret()) {
        (Some(finding), _) => Err(finding.advice()),
        (None, None) => (pass.driver.api_key.clone())
            .ok_or("there is no API key; set spec.apiKeySecretRef, or give the operator TOWONEL_API_KEY".into()),
        (None, Some((name, key))) => {
            let id = NamespacedName::new(pass.id.namespace.clone(), name);
            key_in(pass.leader.store.get(&Place::of::<Secret>(&id)).await?, &id, key)
        }
    };
    let key = key.map_err(|message| Stop::Blocked(conditions::INVALID_CONFIG, message))?;
    pass.memory.api_key = Some(key.clone());
    Ok(key)
}

fn key_in(secret: Option<Secret>, id: &NamespacedName, key: &str) -> Result<SecretString, String> {
    let secret = secret.ok_or(format!("the API key Secret {id} does not exist; create it with the key {key:?}"))?;
    let value = secret.data.as_ref().and_then(|data| str::from_utf8(&data.get(key)?.0).ok()).map(str::trim);
    let value = value.filter(|value| !value.is_empty()).map(Into::into);
    value.ok_or(format!("the API key Secret {id} has nothing under the key {key:?}; add it"))
}

/// Makes the call, unless the hub refused the same a moment ago.
pub async fn ask<T>(
    pass: &mut Pass<'_>,
    call: Call,
    answer: impl Future<Output = Result<T, HubError>>,
) -> Result<T, HubError> {
    let (error, wait) = match pass.memory.refusals.standing(&call, Instant::now()) {
        Some(standing) => standing,
        None => match answer.await {
            Err(error @ (HubError::Refused { .. } | HubError::NoRoute(_))) => {
                tracing::info!(?call, %error, "refused");
                (error.clone(), pass.memory.refusals.note(call, error, Instant::now()))
            }
            answer => {
                pass.memory.refusals.forget(&call);
                return answer;
            }
        },
    };
    pass.again_in(wait);
    Err(error)
}
