//! cert-manager's Certificate, and whether the certificate in a Secret will do.

use k8s_openapi::jiff::Timestamp;
use kube::CustomResource;
use serde::{Deserialize, Serialize};
use x509_parser::{extensions::GeneralName, pem::parse_x509_pem};

use super::Sites;
use crate::model::{Depth, Hostname};

#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[kube(group = "cert-manager.io", version = "v1", kind = "Certificate", namespaced, schema = "disabled")]
#[kube(derive = "PartialEq")]
#[serde(default, rename_all = "camelCase")]
pub struct CertificateSpec {
    pub secret_name: String,
    pub dns_names: Vec<String>,
    pub issuer_ref: IssuerRef,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct IssuerRef {
    pub group: String,
    pub kind: String,
    pub name: String,
}

/// Gives what is wrong with it. It quotes nothing, since who annotates a Service may have no right to read the Secret.
pub fn check_certificate(chain: &str, sites: &Sites, now: Timestamp) -> Result<(), String> {
    let unreadable = || "has no PEM certificate under tls.crt".to_owned();
    let (_, pem) = parse_x509_pem(chain.trim_start_matches('\u{FEFF}').as_bytes()).map_err(|_| unreadable())?;
    let leaf = pem.parse_x509().map_err(|_| unreadable())?;
    if leaf.validity().not_after.timestamp() < now.as_second() {
        return Err("has a certificate that has expired".into());
    }
    let listed = leaf.subject_alternative_name().ok().flatten().into_iter().flat_map(|it| &it.value.general_names);
    let names = listed
        .filter_map(|name| if let GeneralName::DNSName(name) = name { Some(Hostname::recorded(name)) } else { None });
    let names: Vec<_> = names.collect();
    match sites.by_hostname.keys().find(|wanted| !names.iter().any(|name| name.covers(wanted, Depth::OneLabel))) {
        Some(wanted) => Err(format!("has a certificate that does not cover {wanted}")),
        None => Ok(()),
    }
}
