//! Where the certificate to serve comes from: our own CA in a Secret, or the user's files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use futures::{StreamExt, stream::BoxStream};
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, ResourceExt};
use rustls::pki_types::{PrivateKeyDer, pem::PemObject};
use time::OffsetDateTime;

use super::authority::Authority;
use super::watch::changes_of;
use super::x509::{Certificate, Identity};
use crate::cluster::in_time;

const SECRET: &str = "towonel-operator-ca";
const OURS: (&str, &str) = ("app.kubernetes.io/managed-by", "towonel-operator");
const FILE_POLL: Duration = Duration::from_secs(2);

pub enum CertificateSource {
    SelfIssued { secrets: Box<Api<Secret>>, issued: Option<Box<Issued>> },
    Files(PathBuf),
}

pub struct Issued {
    identity: Identity,
    names: BTreeSet<String>,
}

impl CertificateSource {
    /// The identity that should be served under `names`. `owner` takes a new Secret with it when it goes.
    pub async fn identity(
        &mut self,
        names: BTreeSet<String>,
        owner: OwnerReference,
        now: OffsetDateTime,
    ) -> anyhow::Result<Identity> {
        let (secrets, issued) = match self {
            Self::Files(folder) => return from_files(folder),
            Self::SelfIssued { secrets, issued } => (secrets, issued),
        };
        let authority = shared_authority(secrets, owner, now).await?;
        let roots = authority.roots(now);
        let current = issued.as_ref().filter(|last| last.names == names && last.identity.roots == roots);
        if let Some(last) = current.filter(|last| !last.identity.leaf.due(now)) {
            return Ok(last.identity.clone());
        }
        let identity = authority.issue(&names, now)?;
        *issued = Some(Box::new(Issued { identity: identity.clone(), names }));
        Ok(identity)
    }

    /// Yields whenever [`Self::identity`] may have a new answer, the passing of time aside.
    pub fn changes(&self) -> BoxStream<'static, ()> {
        match self {
            Self::SelfIssued { secrets, .. } => changes_of(Api::clone(secrets), SECRET),
            // Polled, because the kubelet replaces a mounted Secret by swapping a link above the files.
            Self::Files(folder) => futures::stream::unfold((folder.clone(), None), async |(folder, seen)| {
                loop {
                    let files = ["tls.crt", "tls.key", "ca.crt"].map(|name| std::fs::read(folder.join(name)).ok());
                    if seen.as_ref() != Some(&files) {
                        return Some(((), (folder, Some(files))));
                    }
                    tokio::time::sleep(FILE_POLL).await;
                }
            })
            .boxed(),
        }
    }
}

pub fn from_files(folder: &Path) -> anyhow::Result<Identity> {
    let load = || {
        let read = |name| std::fs::read(folder.join(name)).with_context(|| format!("cannot read {name}"));
        let chain = Certificate::all_in(&read("tls.crt")?);
        let key = PrivateKeyDer::from_pem_slice(&read("tls.key")?).ok();
        let roots = if folder.join("ca.crt").exists() { read("ca.crt")? } else { Vec::new() };
        Identity::new(chain, key.context("tls.key holds no unencrypted PEM key")?, Certificate::all_in(&roots))
    };
    load().with_context(|| format!("--webhook-cert-dir {}", folder.display()))
}

/// Reads the CA that all replicas share, and makes or renews it if need be. A replica that loses
/// the race for that gets a conflict, and reads the winner's on its next round.
async fn shared_authority(
    secrets: &Api<Secret>,
    owner: OwnerReference,
    now: OffsetDateTime,
) -> anyhow::Result<Authority> {
    let Some(mut secret) = in_time(secrets.get_opt(SECRET)).await? else {
        let authority = Authority::generate(None, now)?;
        let secret = Secret {
            metadata: ObjectMeta {
                name: Some(SECRET.into()),
                labels: Some(BTreeMap::from([(OURS.0.into(), OURS.1.into())])),
                owner_references: Some(vec![owner]),
                ..Default::default()
            },
            data: Some(authority.to_secret(now)),
            ..Default::default()
        };
        in_time(secrets.create(&PostParams::default(), &secret)).await?;
        tracing::info!(secret = SECRET, "made a CA");
        return Ok(authority);
    };
    if secret.labels().get(OURS.0).is_none_or(|manager| manager != OURS.1) {
        bail!("the Secret {SECRET} lacks the label {}={}, so it is not ours; delete it", OURS.0, OURS.1);
    }
    let (old, reason) = match Authority::from_secret(secret.data.get_or_insert_default(), now) {
        Ok(authority) if !authority.certificate.due(now) => return Ok(authority),
        Ok(authority) => (Some(authority), "two thirds of its life are over".to_owned()),
        Err(fault) => (None, fault.to_string()),
    };
    let authority = Authority::generate(old.as_ref(), now)?;
    secret.data = Some(authority.to_secret(now));
    in_time(secrets.replace(SECRET, &PostParams::default(), &secret)).await?;
    tracing::info!(secret = SECRET, reason, "replaced the CA");
    Ok(authority)
}
