//! The webhooks stay in effect whatever happens to their certificates, with no restart.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use serde_json::{Value, json};
use time::{Duration, OffsetDateTime};
use tokio::net::TcpStream;
use tokio_rustls::{TlsConnector, client::TlsStream};
use towonel_sandbox::{Identity, Operator, Sandbox, client_config};

use crate::BINARY;

const SECRET: &str = "Secret/towonel-system/towonel-operator-ca";
pub const CONFIGURATIONS: [&str; 2] =
    ["ValidatingWebhookConfiguration/towonel-operator", "MutatingWebhookConfiguration/towonel-operator"];

fn decode(value: &Value) -> Result<String> {
    Ok(String::from_utf8(STANDARD.decode(value.as_str().context("it is absent")?)?)?)
}

/// The `caBundle` that every entry of both configurations holds.
pub async fn bundle(sandbox: &Sandbox) -> Result<String> {
    let mut bundles = Vec::new();
    for id in CONFIGURATIONS {
        for entry in sandbox.get(id).await?["webhooks"].as_array().context("no entries")? {
            bundles.push(decode(&entry["clientConfig"]["caBundle"])?);
        }
    }
    bundles.dedup();
    ensure!(bundles.len() == 1, "the entries differ: {bundles:?}");
    Ok(bundles.remove(0))
}

pub async fn connect(operator: &Operator, trusting: &str) -> Result<TlsStream<TcpStream>> {
    let address = operator.webhook_address();
    let tls = TlsConnector::from(Arc::new(client_config(trusting.as_bytes())?));
    Ok(tls.connect(address.ip().into(), TcpStream::connect(address).await?).await?)
}

async fn current_ca(sandbox: &Sandbox) -> Result<String> {
    decode(&sandbox.get(SECRET).await?["data"]["tls.crt"])
}

/// Stores a CA of a year's life, as if the operator had made it `age` days ago.
async fn plant_ca(sandbox: &Sandbox, age: i64) -> Result<String> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.not_before = OffsetDateTime::now_utc() - Duration::days(age);
    params.not_after = params.not_before + Duration::days(365);
    let key = KeyPair::generate()?;
    let pem = params.self_signed(&key)?.pem();
    let secret = json!({"apiVersion": "v1", "kind": "Secret",
        "metadata": {"name": "towonel-operator-ca", "namespace": Operator::NAMESPACE,
            "labels": {"app.kubernetes.io/managed-by": "towonel-operator"}},
        "data": {"tls.crt": STANDARD.encode(&pem), "tls.key": STANDARD.encode(key.serialize_pem())}});
    sandbox.apply_object(&secret).await?;
    Ok(pem)
}

#[tokio::test]
async fn a_wiped_bundle_is_repaired_and_a_restart_keeps_the_ca() -> Result<()> {
    let mut sandbox = Sandbox::start(BINARY).await?;
    let before = bundle(&sandbox).await?;
    assert_eq!(before, current_ca(&sandbox).await?);

    for (id, damage) in CONFIGURATIONS.into_iter().zip([Value::Null, json!(STANDARD.encode("junk"))]) {
        let mut entries = sandbox.get(id).await?["webhooks"].take();
        entries[0]["clientConfig"]["caBundle"] = damage;
        sandbox.patch(id, json!({"webhooks": entries})).await?;
    }
    assert_eq!(sandbox.until("the repair", async || bundle(&sandbox).await).await?, before);
    sandbox.operator.admitting(&sandbox).await?;

    sandbox.operator.restart().await?;
    assert_eq!(bundle(&sandbox).await?, before);
    connect(&sandbox.operator, &before).await?;
    Ok(())
}

#[tokio::test]
async fn an_old_ca_is_renewed_with_overlap_and_an_expired_one_is_replaced() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    let old = plant_ca(&sandbox, 250).await?;
    sandbox.start_operator().await?;
    let renewed = current_ca(&sandbox).await?;
    assert_eq!(bundle(&sandbox).await?, old + &renewed);
    connect(&sandbox.operator, &renewed).await?;

    let expired = plant_ca(&sandbox, 366).await?;
    let replaced = async || {
        let ca = current_ca(&sandbox).await?;
        ensure!(ca != expired, "the expired CA is still stored");
        connect(&sandbox.operator, &ca).await
    };
    sandbox.until("a certificate of a new CA", replaced).await?;
    assert!(!bundle(&sandbox).await?.contains(&expired));
    sandbox.operator.admitting(&sandbox).await
}

#[tokio::test]
async fn two_replicas_stay_trusted_while_they_replace_a_deleted_ca() -> Result<()> {
    let mut sandbox = Sandbox::start(BINARY).await?;
    let mut second = Operator::new(&sandbox, sandbox.hub.url()).await?;
    second.flags.remove("webhook-url");
    second.start().await?;
    let old = current_ca(&sandbox).await?;
    sandbox.delete(SECRET).await?;

    let mut distrusted = Vec::new();
    let moved = async || {
        let replicas = [&sandbox.operator, &second];
        for replica in replicas {
            // Read on both sides of the handshake, so that a slow test cannot miss a change.
            let before = bundle(&sandbox).await?;
            if connect(replica, &before).await.is_err() && bundle(&sandbox).await? == before {
                distrusted.push(replica.log_tail());
            }
        }
        let new = current_ca(&sandbox).await?;
        ensure!(new != old, "the old CA is still stored");
        futures::future::try_join_all(replicas.map(|replica| connect(replica, &new))).await
    };
    sandbox.until("both replicas to use the new CA", moved).await?;
    assert_eq!(distrusted, [""; 0]);
    assert!(bundle(&sandbox).await?.contains(&old));
    sandbox.operator.kill();
    Ok(())
}

#[tokio::test]
async fn a_foreign_secret_of_the_same_name_is_left_alone() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    let foreign = "{apiVersion: v1, kind: Secret, stringData: {a: b},
        metadata: {name: towonel-operator-ca, namespace: towonel-system}}";
    sandbox.apply(foreign).await?;
    sandbox.operator.spawn()?;
    until_logged(&sandbox, "so it is not ours; delete it").await?;
    assert_eq!(sandbox.operator.probe("/readyz").await?, 503);
    assert_eq!(sandbox.operator.probe("/healthz").await?, 200);
    assert_eq!(sandbox.get(SECRET).await?["data"], json!({"a": "Yg=="}));

    sandbox.delete(SECRET).await?;
    sandbox.operator.admitting(&sandbox).await
}

async fn until_logged(sandbox: &Sandbox, text: &str) -> Result<()> {
    let logged = async || sandbox.operator.log().contains(text).then_some(()).context("not logged");
    sandbox.until(text, logged).await
}

fn write_files(folder: &Path, identity: &Identity) -> Result<()> {
    for (name, pem) in [("ca.crt", &identity.ca), ("tls.crt", &identity.certificate), ("tls.key", &identity.key)] {
        std::fs::write(folder.join(name), pem)?;
    }
    Ok(())
}

#[tokio::test]
async fn the_users_files_are_reloaded_and_bad_ones_do_not_replace_good_ones() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("webhook-cert-dir", folder.path().display());
    assert_eq!(sandbox.operator.spawn()?.exit().await?.code(), Some(2));
    assert!(sandbox.operator.log().contains("cannot read tls.crt"), "{}", sandbox.operator.log());
    sandbox.operator.kill();

    let (first, second) = (Identity::new(&["127.0.0.1"])?, Identity::new(&["127.0.0.1"])?);
    write_files(folder.path(), &first)?;
    sandbox.start_operator().await?;
    assert_eq!(bundle(&sandbox).await?, first.ca);
    assert_eq!(sandbox.find(SECRET).await?, None);

    std::fs::write(folder.path().join("tls.key"), &second.key)?;
    until_logged(&sandbox, "tls.key is not a usable key for tls.crt").await?;
    connect(&sandbox.operator, &first.ca).await?;

    write_files(folder.path(), &second)?;
    sandbox.until("the new certificate", async || connect(&sandbox.operator, &second.ca).await).await?;
    let trusted = bundle(&sandbox).await?;
    assert!(trusted.contains(&first.ca) && trusted.contains(&second.ca), "{trusted}");
    assert!(!sandbox.operator.log().contains("PRIVATE KEY"));
    sandbox.operator.admitting(&sandbox).await
}
