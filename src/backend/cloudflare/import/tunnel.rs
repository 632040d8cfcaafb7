//! cloudflare-operator's Tunnel or ClusterTunnel, with its bindings, as a CloudflareTunnel.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Toleration;
use serde::Deserialize;

use super::{
    binding::{self, Inherited},
    draft::{Draft, is_account_id},
    order::{Settled, settle},
    request::Request,
    rule::Rule,
    services::Services,
    target::Target,
};
use crate::{
    api::{PodSettings, SecretKeyRef, is_default},
    backend::{
        cloudflare::api::{CloudflareTunnelSpec, EdgeProtocol},
        foreign::{Theirs, left_behind},
        registration::{Imported, ToImport},
    },
    lint::objects_in,
};

/// Where a ClusterTunnel's pods and Secrets are, unless the operator is told otherwise.
const OPERATOR_NAMESPACE: &str = "cloudflare-operator-system";
const CA_KEY: &str = "tls.crt";
/// Other ways to log in, and the old tunnel's credentials.
const REPLACED: [&str; 3] = ["spec.cloudflare.email", "spec.cloudflare.accountName", "spec.cloudflare.CLOUDFLARE_"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    cloudflare: Account,
    new_tunnel: Remote,
    existing_tunnel: Remote,
    protocol: EdgeProtocol,
    fallback_target: Option<String>,
    no_tls_verify: bool,
    origin_ca_pool: String,
    size: Option<i32>,
    node_selectors: BTreeMap<String, String>,
    tolerations: Vec<Toleration>,
    deploy_patch: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Account {
    domain: String,
    secret: String,
    account_id: String,
    #[serde(rename = "CLOUDFLARE_API_TOKEN")]
    token_key: Option<String>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Remote {
    id: String,
    name: String,
}

pub fn convert(object: &Theirs, bindings: &[Theirs], input: &ToImport, imported: &mut Imported) -> Result<(), String> {
    let (theirs, unread) = object.spec::<Spec>()?;
    if is_default(&theirs.new_tunnel) == is_default(&theirs.existing_tunnel) {
        return Err("its operator runs it only with exactly one of newTunnel and existingTunnel".into());
    }
    let unread = unread.iter().filter(|field| REPLACED.iter().all(|start| !field.starts_with(start)));
    let mut notes: Vec<_> = unread.map(|field| left_behind(field)).collect();
    let namespace = if object.kind == "ClusterTunnel" {
        let namespace = input.namespace.as_deref().unwrap_or(OPERATOR_NAMESPACE);
        notes.push(format!(
            "it goes to {namespace}, beside its Secret; keep that namespace when you remove their operator"
        ));
        Some(namespace)
    } else {
        object.namespace.or(input.namespace.as_deref())
    };
    let settled = settle(rules(object, &theirs, namespace, bindings, input, imported), imported);
    let (token, ca) = (token(&theirs.cloudflare, namespace, input, &mut notes), ca(&theirs.origin_ca_pool, &settled));
    for change in [token.as_ref().err(), ca.as_ref().err()].into_iter().flatten() {
        imported.refusals.push(format!("{object} is printed, but needs a change: {change}"));
    }
    let accounts = [object.whole["status"]["accountId"].as_str().unwrap_or_default(), &theirs.cloudflare.account_id];
    let account_id = accounts.into_iter().find(|it| is_account_id(it)).unwrap_or_default().into();
    let spec = CloudflareTunnelSpec {
        account_id,
        api_token_secret_ref: token.unwrap_or_default(),
        origin_ca_secret_ref: ca.unwrap_or_default(),
        protocol: theirs.protocol,
        connector: connector(theirs, &mut notes),
        ..CloudflareTunnelSpec::default()
    };
    imported.notes.extend(notes.iter().map(|note| format!("{object}: {note}")));
    Draft { source: object, namespace, name: object.name, spec }.print(settled, input, imported);
    Ok(())
}

fn rules(
    object: &Theirs,
    spec: &Spec,
    namespace: Option<&str>,
    bindings: &[Theirs],
    input: &ToImport,
    imported: &mut Imported,
) -> Vec<Rule> {
    let ca = if spec.origin_ca_pool.is_empty() { "" } else { CA_KEY };
    let (inherited, mut rules) = (Inherited { domain: &spec.cloudflare.domain, namespace, ca }, Vec::new());
    for &source in bindings {
        let home = source.namespace.or(namespace.filter(|_| object.kind == "Tunnel"));
        let services = Services { input, source, namespace: home.unwrap_or("default") };
        imported.notes.extend(services.guess());
        rules.extend(binding::rules(&services, &inherited));
    }
    let request = Request { no_tls_verify: spec.no_tls_verify, ca_pool: ca.into(), ..Request::default() };
    let fallback = spec.fallback_target.as_deref().map(|service| Target::parse(service, &request, namespace));
    rules.extend(fallback.map(|target| Rule::new(format!("{object} fallbackTarget"), "", "", target)));
    rules
}

/// Only the names of the Secret's keys are looked at.
fn token(
    account: &Account,
    namespace: Option<&str>,
    input: &ToImport,
    notes: &mut Vec<String>,
) -> Result<SecretKeyRef, String> {
    let (name, key) = (&account.secret, account.token_key.as_deref().unwrap_or("CLOUDFLARE_API_TOKEN"));
    let is_it =
        |it: &Theirs| it.kind == "Secret" && it.name == name && (it.namespace.is_none() || it.namespace == namespace);
    let has_key = |secret: Theirs| ["data", "stringData"].iter().any(|part| secret.whole[part].get(key).is_some());
    let need = format!("the Secret {name} must hold an API token as {key}, since a global API key is not supported");
    match (input.documents.iter().map(Theirs::of).find(is_it).map(has_key), &input.api_token) {
        (Some(false), Some(given)) => return Ok(given.clone()),
        (Some(false), None) => return Err(format!("spec.apiTokenSecretRef: {need}")),
        (None, _) => notes.push(need),
        (Some(true), _) => {}
    }
    Ok(SecretKeyRef { name: name.clone(), key: key.into() })
}

/// Each of their routes may pick a key of the Secret, and our tunnel has one for all.
fn ca(secret: &str, settled: &Settled) -> Result<Option<SecretKeyRef>, String> {
    let keys: BTreeSet<_> = settled.forwards.iter().filter_map(|forward| forward.ca.as_deref()).collect();
    match Vec::from_iter(keys)[..] {
        [] => Ok(None),
        [key] if !secret.is_empty() => Ok(Some(SecretKeyRef { name: secret.into(), key: key.into() })),
        ref keys => Err(format!("spec.originCaSecretRef: name one key of a Secret that holds {}", keys.join(" and "))),
    }
}

fn connector(spec: Spec, notes: &mut Vec<String>) -> PodSettings {
    let patch = objects_in(&spec.deploy_patch).unwrap_or_default();
    let patched = patch.first().and_then(|it| it["spec"]["replicas"].as_i64()?.try_into().ok());
    if !matches!(spec.deploy_patch.trim(), "" | "{}") {
        notes.push("of spec.deployPatch only the replicas are carried over; set the rest in spec.connector".into());
    }
    PodSettings {
        replicas: patched.or(spec.size),
        node_selector: spec.node_selectors,
        tolerations: spec.tolerations,
        ..PodSettings::default()
    }
}
