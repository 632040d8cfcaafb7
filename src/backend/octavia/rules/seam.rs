//! Octavia's answers to what the core asks of a back end.

use std::collections::BTreeSet;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::{limits::CARRIES, tunnel_spec};
use crate::{
    api::{DecodeError, DeletionPolicy, Kind, RouteState},
    backend::octavia::api::{self, KINDS, Provider, TunnelBody},
    finding::{Code, Fault, Report, list},
    model::{Hostname, Tunnel},
    plan::{Balancers, Lookup, Rules, Settings},
    source::{Carrier, Carries},
};

pub struct OctaviaRules;

impl Carrier for OctaviaRules {
    fn carries(&self) -> &'static Carries {
        &CARRIES
    }
}

impl Rules for OctaviaRules {
    fn kinds(&self) -> &'static [Kind] {
        KINDS
    }

    fn crds(&self) -> Vec<CustomResourceDefinition> {
        vec![api::crd()]
    }

    fn decode_tunnel(&self, json: &str, spec_error: Option<DecodeError>) -> Result<Tunnel, DecodeError> {
        api::decode_tunnel(json, spec_error)
    }

    fn read_tunnel(&self, tunnel: &Tunnel, settings: &Settings, report: &mut Report) -> BTreeSet<Hostname> {
        tunnel_spec::check(&tunnel.id(), &tunnel.body::<TunnelBody>().spec, settings, report);
        BTreeSet::new()
    }

    fn read_balancers(&self, tunnel: &Tunnel) -> Option<Balancers> {
        let spec = &tunnel.body::<TunnelBody>().spec;
        // `lint` assumes a blank tunnel where the files have none.
        (!spec.vip_subnet_id.is_empty()).then(|| Balancers {
            provider: spec.provider_name().into(),
            are_private: spec.floating_network_id.is_empty() && !spec.public_vip,
            can_be_private: !spec.public_vip,
            // Another provider may take `allowed_cidrs` and do nothing with them.
            enforce_ranges: spec.provider() != Provider::Other,
            // OVN can probe only the node port, where a node with no pod is as silent as one with a pod.
            probe_udp: spec.provider() != Provider::Ovn,
        })
    }

    fn check_deletion(&self, tunnel: &Tunnel, _: &Lookup) -> Option<Fault> {
        let open = tunnel.status.routes().iter().filter(|route| route.holds() && route.state != RouteState::Held);
        let services: BTreeSet<_> = open.flat_map(|route| &route.sources).collect();
        let is_retained = tunnel.body::<TunnelBody>().spec.deletion_policy == DeletionPolicy::Retain;
        (is_retained && !services.is_empty()).then(|| {
            let message = format!("the load balancers of {} stay open, and nothing will close them", list(services));
            Fault::new(Code::StillPublic, message, "create the tunnel again, or delete them in the cloud")
        })
    }
}
