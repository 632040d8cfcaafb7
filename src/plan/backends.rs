//! The rules of every back end, as they are handed to whatever plans.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::Rules;
use crate::{
    api::{DecodeError, Kind, TunnelKind},
    model::Object,
    source::{Carrier, Carriers},
};

pub struct Backends {
    pub carriers: Carriers,
    /// The resources of them all.
    pub kinds: Vec<Kind>,
    first: &'static dyn Rules,
    all: Vec<&'static dyn Rules>,
}

impl Backends {
    pub fn new<const N: usize>(all: [&'static dyn Rules; N]) -> Backends {
        const { assert!(N > 0) };
        Backends {
            carriers: Carriers::new(all.iter().map(|rules| *rules as &dyn Carrier).collect()),
            kinds: all.iter().flat_map(|rules| rules.kinds()).copied().collect(),
            first: all[0],
            all: all.into(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &'static dyn Rules> {
        self.all.iter().copied()
    }

    /// The standard kinds, and ours.
    pub fn every_kind(&self) -> impl Iterator<Item = Kind> {
        Kind::STANDARD.into_iter().chain(self.kinds.iter().copied())
    }

    /// The first back end stands for no kind. Any other kind comes from one of them, and so is found.
    pub fn of(&self, kind: impl Into<Option<TunnelKind>>) -> &'static dyn Rules {
        let kind = kind.into();
        self.all().find(|rules| Some(rules.carries().kind) == kind).unwrap_or(self.first)
    }

    /// A kind that a role written for the first release lacks. Absent or forbidden, it has no objects.
    pub fn is_optional(&self, kind: Kind) -> bool {
        matches!(kind, Kind::ListenerSet | Kind::TcpRoute | Kind::UdpRoute)
            || kind.backend().is_some_and(|kind| kind != self.first.carries().kind)
    }

    pub fn crds(&self) -> Vec<CustomResourceDefinition> {
        self.all().flat_map(Rules::crds).collect()
    }

    pub fn decode(&self, kind: Kind, json: &str) -> Result<Object, DecodeError> {
        Object::decode_standard(kind, json).unwrap_or_else(|| {
            let rules = self.of(kind.backend());
            Ok(match kind {
                Kind::Tunnel(_) => Object::Tunnel(rules.decode_tunnel(json, None)?.into()),
                _ => Object::Companion(rules.decode_companion(kind, json)?.into()),
            })
        })
    }

    /// What can be saved of a stored object that [`decode`](Self::decode) refused: a tunnel's record of its routes.
    pub fn salvage(&self, kind: Kind, json: &str, error: DecodeError) -> Option<Object> {
        let Kind::Tunnel(kind) = kind else { return None };
        Some(Object::Tunnel(self.of(kind).decode_tunnel(json, Some(error)).ok()?.into()))
    }
}
