//! Any object that we read, decoded from JSON into its slim view.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    Agent, Gateway, IngressClass, Inheritance, Kind, Meta, Namespace, ObjectRef, Route, Service, Tunnel, TunnelStatus,
    route::RawRoute,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Object {
    Service(Arc<Service>),
    Gateway(Arc<Gateway>),
    Route(Arc<Route>),
    IngressClass(Arc<IngressClass>),
    Namespace(Arc<Namespace>),
    Tunnel(Arc<Tunnel>),
    Agent(Arc<Agent>),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{field}: {message}")]
pub struct DecodeError {
    /// Like `spec.ports[0].port`.
    pub field: String,
    pub message: String,
}

impl Object {
    pub fn decode(kind: Kind, json: &str) -> Result<Object, DecodeError> {
        Ok(match kind {
            Kind::Service => parse::<Service>(json)?.into(),
            Kind::Gateway => Object::Gateway(parse(json)?),
            Kind::GrpcRoute | Kind::HttpRoute | Kind::TlsRoute | Kind::Ingress => {
                Object::Route(parse::<RawRoute>(json)?.into_route(kind)?.into())
            }
            Kind::IngressClass => Object::IngressClass(parse(json)?),
            Kind::Namespace => {
                let mut meta = parse::<Metadata<Meta>>(json)?.metadata;
                meta.forget_history();
                let mut labels = parse::<Metadata<Labels>>(json)?.metadata.labels;
                // The API server adds this label; a file does not have it yet.
                labels.insert("kubernetes.io/metadata.name".into(), meta.id.name.to_string());
                Object::Namespace(Namespace { meta, labels }.into())
            }
            Kind::Tunnel => Object::Tunnel(parse(json)?),
            Kind::Agent => {
                let inheritance = parse::<Metadata<Inheritance>>(json)?.metadata;
                Object::Agent(Agent { inheritance, ..parse(json)? }.into())
            }
        })
    }

    /// What can be saved of a stored object that [`decode`](Self::decode) refused: a tunnel's record of its routes.
    pub fn salvage(kind: Kind, json: &str, error: DecodeError) -> Option<Object> {
        let WithoutSpec { metadata: meta, status } = parse(json).ok().filter(|_| kind == Kind::Tunnel)?;
        Some(Object::Tunnel(Tunnel { meta, status, spec_error: Some(error), ..Tunnel::default() }.into()))
    }

    pub fn kind(&self) -> Kind {
        match self {
            Object::Service(_) => Kind::Service,
            Object::Gateway(_) => Kind::Gateway,
            Object::Route(route) => route.kind,
            Object::IngressClass(_) => Kind::IngressClass,
            Object::Namespace(_) => Kind::Namespace,
            Object::Tunnel(_) => Kind::Tunnel,
            Object::Agent(_) => Kind::Agent,
        }
    }

    pub fn meta(&self) -> &Meta {
        match self {
            Object::Service(it) => &it.meta,
            Object::Gateway(it) => &it.meta,
            Object::Route(it) => &it.meta,
            Object::IngressClass(it) => &it.meta,
            Object::Namespace(it) => &it.meta,
            Object::Tunnel(it) => &it.meta,
            Object::Agent(it) => &it.meta,
        }
    }

    pub fn reference(&self) -> ObjectRef {
        self.meta().id.of_kind(self.kind())
    }

    /// Whether two versions of an object ask for the same routing.
    pub fn same_inputs(&self, other: &Object) -> bool {
        self.meta().same_inputs(other.meta())
            && match (self, other) {
                (Object::Service(a), Object::Service(b)) => a.spec == b.spec,
                (Object::Gateway(a), Object::Gateway(b)) => a.spec == b.spec,
                (Object::Route(a), Object::Route(b)) => {
                    (&a.hostnames, &a.parents, &a.ingress_class) == (&b.hostnames, &b.parents, &b.ingress_class)
                }
                (Object::Tunnel(a), Object::Tunnel(b)) => a.spec == b.spec,
                (Object::Agent(a), Object::Agent(b)) => a.spec == b.spec,
                (Object::IngressClass(_), Object::IngressClass(_)) => true,
                _ => self == other,
            }
    }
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

#[derive(Deserialize)]
struct Metadata<T: Default> {
    #[serde(default)]
    metadata: T,
}

/// A tunnel, but for the part that its owner can make unreadable.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WithoutSpec {
    pub metadata: Meta,
    pub status: TunnelStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Labels {
    labels: BTreeMap<String, String>,
}

/// The first attempt is the fast one. The second drops nulls, as the API server does, and names the field at fault.
fn parse<T: DeserializeOwned>(json: &str) -> Result<T, DecodeError> {
    serde_json::from_str(json).or_else(|_| {
        let mut value: Value = serde_json::from_str(json)
            .map_err(|error| DecodeError { field: String::new(), message: error.to_string() })?;
        drop_nulls(&mut value);
        serde_path_to_error::deserialize(value)
            .map_err(|error| DecodeError { field: error.path().to_string(), message: error.into_inner().to_string() })
    })
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|key, value| !value.is_null() || key.starts_with(super::names::PREFIX));
            map.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
