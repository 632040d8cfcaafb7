//! A CloudflareTunnel as the core sees it, and its CustomResourceDefinition.

use std::sync::Arc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{CustomResourceDefinition, ValidationRule};
use kube::CustomResourceExt;

use super::{CLOUDFLARE, CloudflareTunnelSpec, KINDS, RemoteStatus, tunnel::CloudflareTunnel};
use crate::{
    api::{
        DecodeError, Meta, MetadataOnly, Protocol,
        crds::{finish, schema},
        decode,
    },
    model::{Address, Parts, Status, Tunnel},
};

pub type TunnelBody = Parts<CloudflareTunnelSpec, RemoteStatus>;

pub fn crd() -> CustomResourceDefinition {
    let mut crd = finish(CloudflareTunnel::crd(), &[Protocol::Http]);
    if let Some(root) = schema(&mut crd) {
        root.x_kubernetes_validations = Some(["accountId", "tunnelName", "tunnelId"].map(settled_once_running).into());
    }
    crd
}

/// A slip can be corrected until there are records and applications that would be left behind.
fn settled_once_running(field: &str) -> ValidationRule {
    ValidationRule {
        rule: format!(
            "!oldSelf.?status.?tunnelId.hasValue() || (has(self.spec.{field}) ? has(oldSelf.spec.{field}) && self.spec.{field} == oldSelf.spec.{field} : !has(oldSelf.spec.{field}))"
        ),
        message: Some(
            "cannot change once the tunnel runs; create another CloudflareTunnel, and move the sources".into(),
        ),
        field_path: Some(format!(".spec.{field}")),
        ..ValidationRule::default()
    }
}

pub fn decode_tunnel(json: &str, spec_error: Option<DecodeError>) -> Result<Tunnel, DecodeError> {
    let (body, status) = (TunnelBody::decode(json, spec_error.is_none())?, Status::decode(json, KINDS)?);
    // A route keeps its address through an outage, and so its claim against other tunnels.
    let served = status.routes().iter().filter(|it| !it.address.is_empty()).filter_map(|it| it.key.hostname());
    Ok(Tunnel {
        confirmed: served.filter(|it| !it.is_any()).cloned().map(Address::Hostname).collect(),
        policy: body.spec.policy.clone(),
        is_default: body.spec.default,
        spec_error,
        ..Tunnel::new(CLOUDFLARE, decode::<MetadataOnly<Meta>>(json)?.metadata, status, Arc::new(body))
    })
}
