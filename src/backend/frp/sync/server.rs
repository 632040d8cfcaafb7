//! What an FrpServer is made of: the user's Secrets, and what was generated for it.

use k8s_openapi::api::core::v1::{Secret, Service};

use super::password::kept_or_random;
use crate::{
    backend::frp::{
        api::{CA, CERTIFICATE, FrpServerSpec, PRIVATE_KEY, ServiceType, TOKEN, connection_secret},
        render::{CLIENT_CA, DASHBOARD_PASSWORD, Objects, server_objects},
    },
    reconcile::secrets,
    reconcile::{Stop, Store},
    render::{Files, Need, Owner},
};

/// Marks a certificate as generated, so that one of the user's is not kept after its reference has gone.
const GENERATED: &str = "generated";

pub async fn objects(store: &Store, owner: &Owner<'_>, spec: &FrpServerSpec) -> Result<Objects, Stop> {
    let (namespace, tls) = (&owner.meta.id.namespace, &spec.tls);
    let files = |secret: Option<Secret>| secret.as_ref().map(Files::of).unwrap_or_default();
    let stored = files(secrets::own(store, owner, &owner.workload).await?);
    let connection = files(secrets::own(store, owner, &connection_secret(&owner.meta.id.name)).await?);

    let token = spec.token_secret_ref.as_ref().map(|secret| Need::of(TOKEN, secret, TOKEN));
    let client_ca = tls.client_ca_secret_ref.as_ref().map(|secret| Need::of(CLIENT_CA, secret, CA));
    let pair = [CERTIFICATE, PRIVATE_KEY]
        .map(|file| (!tls.secret_name.is_empty()).then(|| Need::entry(file, &tls.secret_name)));
    let mut values =
        secrets::read(store, namespace, &Vec::from_iter([token, client_ca].into_iter().chain(pair).flatten())).await?;

    // Either of our two Secrets is enough to keep the token that other clusters have.
    let token = [&values, &stored, &connection].map(|files| files.get(TOKEN)).into_iter().find(|it| !it.is_empty());
    values.set(TOKEN, kept_or_random(token.unwrap_or_default())?);
    values.set(DASHBOARD_PASSWORD, kept_or_random(stored.get(DASHBOARD_PASSWORD))?);
    if tls.secret_name.is_empty() {
        values.0.extend(self_signed(&stored, spec.server_name())?.0);
    } else {
        // With no CA beside it, as from a public issuer, clients can trust the certificate itself.
        let ca = match secrets::read(store, namespace, &[Need::entry(CA, &tls.secret_name)]).await {
            Err(Stop::Blocked(..)) => values.get(CERTIFICATE).to_owned(),
            read => read?.get(CA).to_owned(),
        };
        values.set(CA, ca);
    }
    Ok(server_objects(owner, spec, &values))
}

fn self_signed(stored: &Files, name: &str) -> Result<Files, Stop> {
    const NAMES: [&str; 4] = [GENERATED, CA, CERTIFICATE, PRIVATE_KEY];
    if NAMES.iter().all(|name| !stored.get(name).is_empty()) {
        return Ok(stored.only(&NAMES));
    }
    let made = rcgen::generate_simple_self_signed([name.to_owned()]);
    let made = made.map_err(|error| Stop::Failed(format!("cannot generate a certificate: {error}")))?;
    let texts = ["certificate".into(), made.cert.pem(), made.cert.pem(), made.signing_key.serialize_pem()];
    Ok(Files(NAMES.map(String::from).into_iter().zip(texts).collect()))
}

/// Nothing while it waits for its load balancer. Without one, only the user can know.
pub fn public_address(spec: &FrpServerSpec, service: &Service) -> Option<String> {
    if !spec.public_address.is_empty() || spec.service.service_type.is_some_and(|it| it != ServiceType::LoadBalancer) {
        return Some(spec.public_address.trim().into());
    }
    let first = service.status.as_ref()?.load_balancer.as_ref()?.ingress.as_ref()?.first()?;
    first.ip.clone().or(first.hostname.clone())
}
