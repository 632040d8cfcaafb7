//! Failing open hides a broken webhook, so only a write that it answers proves that it works.

use std::collections::BTreeSet;

use anyhow::bail;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Service;
use k8s_openapi::api::discovery::v1::EndpointSlice;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::api::{ListParams, PostParams};
use kube::{Api, Client, ResourceExt};
use serde_json::json;

use super::{Check, Grade};
use crate::api::names;
use crate::cluster::{in_time, lease};
use crate::webhook::Phase;
use crate::webhook::registration::{self, Configuration, NAME, PHASES, WebhookEntry};

/// Far above the Lease's duration, because this clock is not the operator's.
const STALE_LEASE: SignedDuration = SignedDuration::from_secs(120);

pub async fn examine(client: &Client, namespace: &str, user: &str) -> anyhow::Result<Vec<Check>> {
    let (mut checks, mut entries) = (Vec::new(), Vec::new());
    for phase in PHASES {
        let subject = format!("{}/{NAME}", registration::resource(phase).kind);
        match Configuration::read(client, phase).await {
            Ok(stored) => {
                let stored = stored.map(|configuration| configuration.entries).unwrap_or_default();
                checks.push(registered(&subject, &stored));
                entries.extend(stored);
            }
            Err(error) => checks.push(Check::unchecked(&subject, &error)),
        }
    }
    if let Some(service) = entries.iter().find_map(|entry| entry.client_config.service.as_ref()) {
        let pods = ready_pods(client, &service.namespace, &service.name).await;
        checks.push(match &pods {
            Ok(pods) => replicas(pods, &service.namespace, &service.name),
            Err(error) => Check::unchecked("replicas", error),
        });
        checks.extend(leader(client, &service.namespace, pods.as_ref().ok()).await);
    }

    let silence = if checks.iter().any(|check| check.outcome == Grade::Failed) {
        "mend the failures above".to_owned()
    } else {
        likely_cause(&entries, namespace, user)
    };
    for phase in PHASES {
        let check = dry_run(client, namespace, phase).await?;
        checks.push(if check.outcome == Grade::Failed { check.help(&silence) } else { check });
    }
    Ok(checks)
}

fn registered(subject: &str, entries: &[WebhookEntry]) -> Check {
    if entries.is_empty() {
        Check::new(Grade::Failed, subject, "not registered")
            .help("install the chart with webhook.enabled=true, or run `serve --webhook-url`")
    } else if entries.iter().any(|entry| entry.ca_bundle().is_empty()) {
        Check::new(Grade::Failed, subject, "caBundle is empty")
            .help("a running operator fills it in; see its log, and give a certificate of your own a ca.crt")
    } else {
        Check::new(Grade::Ok, subject, "registered, with a caBundle")
    }
}

async fn ready_pods(client: &Client, namespace: &str, service: &str) -> kube::Result<BTreeSet<String>> {
    let of_service = ListParams::default().labels(&format!("kubernetes.io/service-name={service}"));
    let slices = in_time(Api::<EndpointSlice>::namespaced(client.clone(), namespace).list(&of_service)).await?;
    let endpoints = slices.into_iter().flat_map(|slice| slice.endpoints);
    let ready = endpoints.filter(|endpoint| endpoint.conditions.as_ref().and_then(|it| it.ready) != Some(false));
    // A dual-stack pod is in two slices.
    Ok(ready.map(|it| it.target_ref.and_then(|pod| pod.name).unwrap_or_default()).collect())
}

fn replicas(pods: &BTreeSet<String>, namespace: &str, service: &str) -> Check {
    match pods.len() {
        0 => Check::new(Grade::Failed, "replicas", format!("the Service {namespace}/{service} has no ready pod")).help(
            format!(
                "scale the operator up, or see why it is not ready: kubectl -n {namespace} logs deployment/{service}"
            ),
        ),
        count => Check::new(Grade::Ok, "replicas", format!("{count} ready behind {namespace}/{service}")),
    }
}

/// Nothing when there is no Lease, as without leader election.
async fn leader(client: &Client, namespace: &str, pods: Option<&BTreeSet<String>>) -> Option<Check> {
    let spec = match in_time(Api::<Lease>::namespaced(client.clone(), namespace).get_opt(lease::NAME)).await {
        Ok(lease) => lease?.spec?,
        Err(error) => return Some(Check::unchecked("leader", &error)),
    };
    let fresh = spec.renew_time.is_some_and(|renewed| Timestamp::now().duration_since(renewed.0) < STALE_LEASE);
    // Both operators write the pod's name, an underscore, and something random.
    let is_replica = |holder: &str| pods.is_none_or(|pods| pods.contains(holder.split('_').next().unwrap_or(holder)));
    Some(match spec.holder_identity.filter(|holder| fresh && !holder.is_empty()) {
        Some(holder) if !is_replica(&holder) => {
            Check::new(Grade::Failed, "leader", format!("{holder} holds the Lease, and is none of the ready replicas"))
                .help("after an upgrade, wait 20 s for its term to end; if it stays so, stop that other operator")
        }
        Some(holder) => Check::new(Grade::Ok, "leader", holder),
        None => Check::new(Grade::Warning, "leader", "nobody holds the Lease")
            .help("unless leader election is off, nothing is being reconciled; see the operator's log"),
    })
}

/// Why a webhook that looks well was not called, or did not answer.
fn likely_cause(entries: &[WebhookEntry], namespace: &str, user: &str) -> String {
    let unreachable = match entries.iter().find_map(|entry| entry.client_config.url.as_ref()) {
        Some(url) => format!("check that the operator runs and that the API server can reach {url}"),
        None => "check that the API server can reach the operator's pods on the webhook port \
                 (firewall, NetworkPolicy); if it cannot reach pods at all, set hostNetwork=true"
            .to_owned(),
    };
    if entries.iter().any(|entry| entry.skips(user)) {
        format!("the webhooks skip {user}, because the operator runs as that user; run doctor as another")
    } else if entries.iter().any(WebhookEntry::selects_namespaces) {
        format!("if webhook.namespaceSelector leaves out {namespace}, pass another --namespace; else {unreachable}")
    } else {
        unreachable
    }
}

async fn dry_run(client: &Client, namespace: &str, phase: Phase) -> anyhow::Result<Check> {
    let (subject, hostname) = match phase {
        Phase::Validate => ("validation", "not a hostname"),
        Phase::Mutate => ("mutation", "doctor.example.com"),
    };
    let probe: Service = serde_json::from_value(json!({
        "metadata": {
            "generateName": "towonel-doctor-",
            "annotations": {"towonel.io/tunnel": "true", "towonel.io/hostname": hostname},
        },
        "spec": {"selector": {"app": "towonel-doctor"}, "ports": [{"port": 443}]},
    }))?;
    let services = Api::<Service>::namespaced(client.clone(), namespace);
    let answer = in_time(services.create(&PostParams { dry_run: true, ..Default::default() }, &probe)).await;
    let check = |outcome, message: &str| Check::new(outcome, subject, message);
    Ok(match (phase, answer) {
        (Phase::Validate, Ok(_)) => check(Grade::Failed, "a dry run of a faulty Service was admitted"),
        (Phase::Mutate, Ok(admitted)) if admitted.annotations().contains_key(names::STATUS) => {
            check(Grade::Ok, "a dry run of a sound Service got its status")
        }
        (Phase::Mutate, Ok(_)) => check(Grade::Failed, "a dry run of a sound Service got no status"),
        (_, Err(kube::Error::Api(status))) if status.message.contains("failed calling webhook") => {
            check(Grade::Failed, &status.message)
        }
        (_, Err(kube::Error::Api(status))) if status.message.contains(".towonel.io\" denied the request") => {
            match phase {
                Phase::Validate => check(Grade::Ok, "a dry run of a faulty Service was refused"),
                Phase::Mutate => check(Grade::Warning, "not checked: the operator's --deny refuses the trial Service"),
            }
        }
        (_, Err(kube::Error::Api(status))) => {
            bail!(
                "cannot try a Service in {namespace}; pass a --namespace where you may create one: {}",
                status.message
            )
        }
        (_, Err(error)) => bail!(error),
    })
}
