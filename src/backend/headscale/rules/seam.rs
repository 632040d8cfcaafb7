//! Headscale's answers to what the core asks of a back end.

use std::collections::BTreeSet;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::{grants, limits, tunnel_spec, user_spec};
use crate::{
    api::{DecodeError, DeletionPolicy, Kind, Protocol},
    backend::headscale::api::{self, KINDS, TunnelBody},
    finding::{Fault, Report},
    model::{Claim, Companion, Entry, Hostname, Object, Origin, Tunnel},
    plan::{Lookup, Profile, Rules, Settings},
    source::{Carrier, Carries, listed_claims},
};

pub struct HeadscaleRules;

impl Rules for HeadscaleRules {
    fn read_tunnel(&self, tunnel: &Tunnel, settings: &Settings, report: &mut Report) -> BTreeSet<Hostname> {
        tunnel_spec::check(&tunnel.id(), &tunnel.body::<TunnelBody>().spec, settings, report);
        BTreeSet::new()
    }

    fn own_routes(&self, tunnel: &Tunnel, report: &mut Report) -> Vec<Claim> {
        listed_claims(&tunnel.body::<TunnelBody>().spec.routes, tunnel_spec::read_route, self, report)
    }

    fn read_companion(
        &self,
        user: &Companion,
        _: Option<&Profile>,
        lookup: &Lookup,
        report: &mut Report,
    ) -> Option<Vec<Claim>> {
        user_spec::check(user, lookup, report);
        None
    }

    fn check_change(&self, old: &Object, new: &Object, _: Option<&Profile>, lookup: &Lookup, report: &mut Report) {
        if let (Object::Tunnel(old), Object::Tunnel(new)) = (old, new)
            && let Some(fault) = grants::revoked(old, Some(&new.body::<TunnelBody>().spec), lookup)
        {
            report.add("spec.policy", fault);
        }
    }

    fn check_deletion(&self, tunnel: &Tunnel, lookup: &Lookup) -> Option<Fault> {
        let deletes = tunnel.body::<TunnelBody>().spec.deletion_policy == DeletionPolicy::Delete;
        deletes.then(|| grants::revoked(tunnel, None, lookup))?
    }

    fn kinds(&self) -> &'static [Kind] {
        KINDS
    }

    fn crds(&self) -> Vec<CustomResourceDefinition> {
        api::crds().into()
    }

    fn decode_tunnel(&self, json: &str, spec_error: Option<DecodeError>) -> Result<Tunnel, DecodeError> {
        api::decode_tunnel(json, spec_error)
    }

    fn decode_companion(&self, _: Kind, json: &str) -> Result<Companion, DecodeError> {
        api::decode_user(json)
    }
}

impl Carrier for HeadscaleRules {
    fn carries(&self) -> &'static Carries {
        &limits::CARRIES
    }

    fn size(&self, _: &Entry, origin: &Origin) -> usize {
        limits::size(origin)
    }

    fn room(&self, _: Protocol) -> usize {
        limits::CONFIG_BYTES
    }
}
