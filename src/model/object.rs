//! Any object that we read, as its slim view.

use std::{collections::BTreeMap, sync::Arc};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use serde::Deserialize;

use super::{
    Address, Status,
    body::{Body, typed},
};
use crate::api::{
    DecodeError, Gateway, IngressClass, Kind, ListenerSet, Meta, MetadataOnly, Namespace, ObjectRef, PolicyRule, Route,
    Service, TunnelId, TunnelKind, decode,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Object {
    Service(Arc<Service>),
    Gateway(Arc<Gateway>),
    ListenerSet(Arc<ListenerSet>),
    Route(Arc<Route>),
    IngressClass(Arc<IngressClass>),
    Namespace(Arc<Namespace>),
    Tunnel(Arc<Tunnel>),
    Companion(Arc<Companion>),
}

/// A tunnel of any kind.
#[derive(Debug)]
pub struct Tunnel {
    pub kind: TunnelKind,
    pub meta: Meta,
    pub policy: Option<Vec<PolicyRule>>,
    pub is_default: bool,
    /// Why the stored spec cannot be read. It then holds only defaults, and nothing may act on it.
    pub spec_error: Option<DecodeError>,
    pub status: Status,
    /// What the remote side has granted it. Only that counts, so a tunnel with no working key cannot squat on a name.
    pub confirmed: Vec<Address>,
    /// Another program ran it, and left no `status.routes`.
    pub is_inherited: bool,
    /// Where clients reach its hostnames.
    pub public_addresses: Vec<String>,
    pub token_expiry_millis: Option<i64>,
    pub body: Arc<dyn Body>,
}

/// A back end's resource that is no tunnel.
#[derive(Debug)]
pub struct Companion {
    pub kind: Kind,
    pub meta: Meta,
    /// The one that it belongs to.
    pub tunnel: Option<TunnelId>,
    pub conditions: Vec<Condition>,
    /// Its status says that it was given pods.
    pub is_deployed: bool,
    pub body: Arc<dyn Body>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Labels {
    labels: BTreeMap<String, String>,
}

impl Object {
    /// Nothing for a kind that only its back end can decode.
    pub fn decode_standard(kind: Kind, json: &str) -> Option<Result<Object, DecodeError>> {
        Some(match kind {
            Kind::Service => decode::<Service>(json).map(Object::from),
            Kind::Gateway => decode(json).map(Object::Gateway),
            Kind::ListenerSet => decode(json).map(Object::ListenerSet),
            Kind::GrpcRoute | Kind::HttpRoute | Kind::TcpRoute | Kind::TlsRoute | Kind::UdpRoute | Kind::Ingress => {
                Route::decode(kind, json).map(|route| Object::Route(route.into()))
            }
            Kind::IngressClass => decode(json).map(Object::IngressClass),
            Kind::Namespace => decode_namespace(json).map(|namespace| Object::Namespace(namespace.into())),
            Kind::Companion(_) | Kind::Tunnel(_) => return None,
        })
    }

    pub fn kind(&self) -> Kind {
        match self {
            Object::Service(_) => Kind::Service,
            Object::Gateway(_) => Kind::Gateway,
            Object::ListenerSet(_) => Kind::ListenerSet,
            Object::Route(route) => route.kind,
            Object::IngressClass(_) => Kind::IngressClass,
            Object::Namespace(_) => Kind::Namespace,
            Object::Tunnel(tunnel) => Kind::Tunnel(tunnel.kind),
            Object::Companion(companion) => companion.kind,
        }
    }

    pub fn meta(&self) -> &Meta {
        match self {
            Object::Service(it) => &it.meta,
            Object::Gateway(it) => &it.meta,
            Object::ListenerSet(it) => &it.meta,
            Object::Route(it) => &it.meta,
            Object::IngressClass(it) => &it.meta,
            Object::Namespace(it) => &it.meta,
            Object::Tunnel(it) => &it.meta,
            Object::Companion(it) => &it.meta,
        }
    }

    pub fn reference(&self) -> ObjectRef {
        self.meta().id.of_kind(self.kind())
    }

    /// The tunnel that one of our own resources is, or belongs to.
    pub fn own_tunnel(&self) -> Option<TunnelId> {
        match self {
            Object::Tunnel(tunnel) => Some(tunnel.id()),
            Object::Companion(companion) => companion.tunnel.clone(),
            _ => None,
        }
    }

    /// Whether two versions of an object ask for the same routing.
    pub fn same_inputs(&self, other: &Object) -> bool {
        self.meta().same_inputs(other.meta())
            && match (self, other) {
                (Object::Service(a), Object::Service(b)) => a.spec == b.spec,
                (Object::Gateway(a), Object::Gateway(b)) => a.spec == b.spec,
                (Object::ListenerSet(a), Object::ListenerSet(b)) => a.spec == b.spec,
                (Object::Route(a), Object::Route(b)) => {
                    (&a.hostnames, &a.parents, &a.ingress_class) == (&b.hostnames, &b.parents, &b.ingress_class)
                }
                (Object::Tunnel(a), Object::Tunnel(b)) => a.spec_error == b.spec_error && a.body.same_inputs(&*b.body),
                (Object::Companion(a), Object::Companion(b)) => a.body.same_inputs(&*b.body),
                (Object::IngressClass(_), Object::IngressClass(_)) => true,
                (Object::Namespace(a), Object::Namespace(b)) => a.labels == b.labels,
                _ => false,
            }
    }
}

fn decode_namespace(json: &str) -> Result<Namespace, DecodeError> {
    let mut meta = decode::<MetadataOnly<Meta>>(json)?.metadata;
    meta.forget_history();
    let mut labels = decode::<MetadataOnly<Labels>>(json)?.metadata.labels;
    // The API server adds this label; a file does not have it yet.
    labels.insert("kubernetes.io/metadata.name".into(), meta.id.name.to_string());
    Ok(Namespace { meta, labels })
}

impl From<Service> for Object {
    fn from(mut service: Service) -> Object {
        if !service.addresses_us() && !service.meta.has_stamps() {
            service.meta.forget_history();
            service.status = Default::default();
        }
        Object::Service(service.into())
    }
}

impl Tunnel {
    /// With no policy, and holding nothing against other tunnels.
    pub fn new(kind: TunnelKind, meta: Meta, status: Status, body: Arc<dyn Body>) -> Tunnel {
        Tunnel {
            kind,
            meta,
            status,
            body,
            policy: None,
            is_default: false,
            spec_error: None,
            confirmed: Vec::new(),
            is_inherited: false,
            public_addresses: Vec::new(),
            token_expiry_millis: None,
        }
    }

    pub fn id(&self) -> TunnelId {
        TunnelId::new(self.kind, &self.meta.id)
    }

    pub fn body<T: Body + Default>(&self) -> Arc<T> {
        typed(&self.body)
    }
}

impl Companion {
    pub fn body<T: Body + Default>(&self) -> Arc<T> {
        typed(&self.body)
    }
}

// A change to the back end's own status shows in the resourceVersion.
impl PartialEq for Tunnel {
    fn eq(&self, other: &Tunnel) -> bool {
        (&self.meta, &self.status, &self.confirmed) == (&other.meta, &other.status, &other.confirmed)
            && self.body.same_inputs(&*other.body)
    }
}

impl PartialEq for Companion {
    fn eq(&self, other: &Companion) -> bool {
        self.meta == other.meta && self.body.same_inputs(&*other.body)
    }
}
