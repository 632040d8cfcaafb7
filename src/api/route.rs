//! One view for Ingress and the Gateway API's routes: hostnames, and what they attach to.

use serde::Deserialize;

use super::{DecodeError, Kind, Meta, ObjectRef, decode, gateway::ParentRef, names};

/// Every hostname is tried against every parent. Mutation sees a route before its CRD's own limits apply.
const MAX_HOSTNAMES: usize = 1024;
const MAX_PARENTS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub kind: Kind,
    pub meta: Meta,
    /// By position in the spec. An Ingress rule with no host is empty.
    pub hostnames: Box<[String]>,
    /// The Gateways and ListenerSets among its parents. An Ingress has none.
    pub parents: Box<[Parent]>,
    pub ingress_class: Option<Box<str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parent {
    pub named: ObjectRef,
    pub section_name: Option<Box<str>>,
    pub port: Option<u16>,
    /// Its position in `spec.parentRefs`.
    pub index: u16,
}

impl Route {
    pub fn decode(kind: Kind, json: &str) -> Result<Route, DecodeError> {
        decode::<RawRoute>(json)?.into_route(kind)
    }

    pub fn hostname_field(&self, index: usize) -> String {
        match self.kind {
            Kind::Ingress => format!("spec.rules[{index}].host"),
            _ => format!("spec.hostnames[{index}]"),
        }
    }
}

impl Parent {
    pub fn field(&self) -> String {
        format!("spec.parentRefs[{}]", self.index)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawRoute {
    metadata: Meta,
    spec: RawSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawSpec {
    hostnames: Vec<String>,
    parent_refs: Vec<ParentRef>,
    ingress_class_name: Option<String>,
    rules: Vec<RawRule>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawRule {
    host: String,
}

impl RawRoute {
    fn into_route(self, kind: Kind) -> Result<Route, DecodeError> {
        let RawRoute { metadata: meta, spec } = self;
        for (field, length, limit) in [
            ("spec.hostnames", spec.hostnames.len(), MAX_HOSTNAMES),
            ("spec.parentRefs", spec.parent_refs.len(), MAX_PARENTS),
        ] {
            if length > limit {
                return Err(DecodeError { field: field.into(), message: format!("it has more than {limit} items") });
            }
        }
        let parents = (0..)
            .zip(spec.parent_refs)
            .filter_map(|(index, parent)| {
                Some(Parent {
                    named: parent.resolve(&meta)?,
                    section_name: parent.section_name.map(Into::into),
                    port: parent.port,
                    index,
                })
            })
            .collect();
        let hostnames = match kind {
            Kind::Ingress => spec.rules.into_iter().map(|rule| rule.host).collect(),
            Kind::TcpRoute | Kind::UdpRoute => Box::default(),
            _ => spec.hostnames.into(),
        };
        let ingress_class =
            spec.ingress_class_name.as_deref().or_else(|| meta.foreign_key(names::INGRESS_CLASS)).map(Into::into);
        Ok(Route { kind, meta, hostnames, parents, ingress_class })
    }
}
