//! Headscale's two resources as the core sees them, and their CustomResourceDefinitions.

use std::{any::Any, sync::Arc};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;
use serde::Deserialize;

use super::{
    HEADSCALE, HeadscaleTunnel, HeadscaleTunnelSpec, HeadscaleUser, HeadscaleUserSpec, KINDS, TailnetStatus,
    TunnelName, USER, UserStatus,
};
use crate::{
    api::{
        DecodeError, Meta, MetadataOnly, NamespacedName, Protocol, TunnelId,
        crds::{finish, fixed},
        decode, names,
    },
    model::{Body, Companion, Parts, Status, Tunnel},
};

pub type TunnelBody = Parts<HeadscaleTunnelSpec, TailnetStatus>;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct UserBody {
    pub metadata: Finalizers,
    pub spec: HeadscaleUserSpec,
    pub status: UserStatus,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Finalizers {
    pub finalizers: Vec<String>,
}

impl UserBody {
    /// Whether the server may have anything of it.
    pub fn has_finalizer(&self) -> bool {
        self.metadata.finalizers.iter().any(|it| it == names::FINALIZER)
    }
}

impl Body for UserBody {
    fn same_inputs(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<UserBody>().is_some_and(|other| self.spec == other.spec)
    }
}

pub fn crds() -> [CustomResourceDefinition; 2] {
    let tunnel = fixed(HeadscaleTunnel::crd(), "serverVersion", &["url", "user", "tags"], "the server has answered");
    let user = fixed(HeadscaleUser::crd(), "user", &["tunnelRef", "name"], "the server has the user");
    [tunnel, user].map(|crd| finish(crd, &[Protocol::Tcp]))
}

pub fn decode_user(json: &str) -> Result<Companion, DecodeError> {
    let (meta, body) = (decode::<MetadataOnly<Meta>>(json)?.metadata, decode::<UserBody>(json)?);
    let TunnelName { name, namespace } = &body.spec.tunnel_ref;
    let namespace = if namespace.is_empty() { &*meta.id.namespace } else { namespace };
    let tunnel = Some(TunnelId::new(HEADSCALE, &NamespacedName::new(namespace, name.as_str())));
    let conditions = body.status.conditions.clone();
    Ok(Companion { kind: USER, meta, tunnel, conditions, is_deployed: false, body: Arc::new(body) })
}

pub fn decode_tunnel(json: &str, spec_error: Option<DecodeError>) -> Result<Tunnel, DecodeError> {
    let body = TunnelBody::decode(json, spec_error.is_none())?;
    let (meta, status) = (decode::<MetadataOnly<Meta>>(json)?.metadata, Status::decode(json, KINDS)?);
    Ok(Tunnel {
        policy: body.spec.policy.as_ref().map(|rules| rules.iter().map(Into::into).collect()),
        is_default: body.spec.default,
        spec_error,
        // Its ports are on an address of its own, so it holds nothing against other tunnels.
        ..Tunnel::new(HEADSCALE, meta, status, Arc::new(body))
    })
}
