//! An OctaviaTunnel as the core sees it, and its CustomResourceDefinition.

use std::sync::Arc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;

use super::{KINDS, OCTAVIA, OctaviaTunnel, OctaviaTunnelSpec, ProjectStatus};
use crate::{
    api::{
        DecodeError, Meta, MetadataOnly,
        crds::{finish_balanced, fixed},
        decode,
    },
    model::{Parts, Status, Tunnel},
};

pub type TunnelBody = Parts<OctaviaTunnelSpec, ProjectStatus>;

/// No edit of the tunnel can move a load balancer, or make all its private Services public.
const FIXED: [&str; 6] = ["vipSubnetId", "memberSubnetId", "floatingNetworkId", "publicVip", "provider", "mark"];

pub fn crd() -> CustomResourceDefinition {
    finish_balanced(fixed(OctaviaTunnel::crd(), "mark", &FIXED, "the cloud has accepted the tunnel"))
}

pub fn decode_tunnel(json: &str, spec_error: Option<DecodeError>) -> Result<Tunnel, DecodeError> {
    let body = TunnelBody::decode(json, spec_error.is_none())?;
    let (meta, status) = (decode::<MetadataOnly<Meta>>(json)?.metadata, Status::decode(json, KINDS)?);
    Ok(Tunnel {
        policy: body.spec.policy.as_ref().map(|rules| rules.iter().map(Into::into).collect()),
        is_default: body.spec.default,
        spec_error,
        ..Tunnel::new(OCTAVIA, meta, status, Arc::new(body))
    })
}
