//! Cloudflare's answers to what the core asks of a back end.

use std::collections::BTreeSet;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::{limits, routes::read_route, tunnel_spec};
use crate::{
    api::{DecodeError, Kind},
    backend::cloudflare::api::{KINDS, TunnelBody, crd, decode_tunnel},
    finding::Report,
    model::{Claim, Entry, Hostname, Object, Origin, Tunnel},
    plan::{Lookup, Profile, Rules, Settings},
    source::{Carrier, Carries, listed_claims},
};

pub struct CloudflareRules;

impl Rules for CloudflareRules {
    fn kinds(&self) -> &'static [Kind] {
        KINDS
    }

    fn crds(&self) -> Vec<CustomResourceDefinition> {
        vec![crd()]
    }

    fn decode_tunnel(&self, json: &str, spec_error: Option<DecodeError>) -> Result<Tunnel, DecodeError> {
        decode_tunnel(json, spec_error)
    }

    fn read_tunnel(&self, tunnel: &Tunnel, settings: &Settings, report: &mut Report) -> BTreeSet<Hostname> {
        tunnel_spec::check(&tunnel.body::<TunnelBody>().spec, settings.trusts(&tunnel.id()), report);
        BTreeSet::new()
    }

    fn own_routes(&self, tunnel: &Tunnel, report: &mut Report) -> Vec<Claim> {
        listed_claims(&tunnel.body::<TunnelBody>().spec.routes, read_route, self, report)
    }

    fn check_change(&self, old: &Object, new: &Object, _: Option<&Profile>, _: &Lookup, report: &mut Report) {
        if let (Object::Tunnel(old), Object::Tunnel(new)) = (old, new)
            && old.status.routes().iter().any(|route| !route.address.is_empty())
        {
            tunnel_spec::check_change(&old.body::<TunnelBody>().spec, &new.body::<TunnelBody>().spec, report);
        }
    }
}

impl Carrier for CloudflareRules {
    fn carries(&self) -> &'static Carries {
        &limits::CARRIES
    }

    fn check_claim(&self, claim: &Claim, report: &mut Report) {
        limits::check_claim(claim, report);
    }

    fn size(&self, entry: &Entry, origin: &Origin) -> usize {
        limits::size(entry, origin)
    }
}
