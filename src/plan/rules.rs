//! The pure half of a back end. The order of its remote steps is its own, and belongs to its driver.

use std::collections::BTreeSet;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::{AgentChoice, Balancers, Lookup, Profile, Settings, Snapshot, Table};
use crate::{
    api::{DecodeError, Kind, ObjectRef, Transport, TunnelId},
    finding::{Fault, Finding, Report},
    model::{Claim, Companion, Entry, Hostname, Object, Origin, Pool, Record, Tunnel},
    source::Carrier,
};

/// A tunnel that another program ran, as it is found.
pub struct Handover<'a> {
    pub tunnel: &'a Tunnel,
    /// Absent when it is being deleted.
    pub profile: Option<&'a Profile>,
    pub companions: Vec<&'a Companion>,
}

pub struct Gauge {
    pub name: &'static str,
    pub state: &'static str,
    pub value: usize,
}

/// A port that a companion opens for itself, with no tunnel.
pub struct OwnPort {
    pub transport: Transport,
    pub number: u16,
    pub purpose: &'static str,
    pub origin: Origin,
}

pub trait Rules: Carrier {
    /// Its tunnel's kind, and its companions'.
    fn kinds(&self) -> &'static [Kind];

    fn crds(&self) -> Vec<CustomResourceDefinition>;

    /// With a `spec_error`, from an earlier call, the spec is left at its defaults and only the rest is read.
    fn decode_tunnel(&self, json: &str, spec_error: Option<DecodeError>) -> Result<Tunnel, DecodeError>;

    /// For the rest of its [`kinds`](Self::kinds), if it has any.
    fn decode_companion(&self, kind: Kind, _json: &str) -> Result<Companion, DecodeError> {
        Err(DecodeError { field: "kind".into(), message: format!("{kind} is not known") })
    }

    /// Checks the fields that only this kind has, and gives the hostnames that it holds with no route.
    fn read_tunnel(&self, tunnel: &Tunnel, settings: &Settings, report: &mut Report) -> BTreeSet<Hostname>;

    /// Its servers, if a route is on only some of them. Also for a tunnel whose spec cannot be read.
    fn read_pool(&self, _: &Tunnel, _: &Lookup, _: &Settings, _: &mut Report) -> Option<Pool> {
        None
    }

    /// For a kind that has them. Nothing for a tunnel whose spec is not known.
    fn read_balancers(&self, _: &Tunnel) -> Option<Balancers> {
        None
    }

    /// The sound ones of the routes that its spec lists.
    fn own_routes(&self, _: &Tunnel, _: &mut Report) -> Vec<Claim> {
        Vec::new()
    }

    /// What only this kind counts. Each series is always given, so that it goes back to zero.
    fn gauges(&self, _: &[(&Profile, &Table)], _: &Snapshot) -> Vec<Gauge> {
        Vec::new()
    }

    /// Checks a companion, and gives its claims. Nothing when it is no source.
    fn read_companion(
        &self,
        _: &Companion,
        _tunnel: Option<&Profile>,
        _: &Lookup,
        _: &mut Report,
    ) -> Option<Vec<Claim>> {
        None
    }

    fn public_ports(&self, _: &Companion) -> Vec<OwnPort> {
        Vec::new()
    }

    /// What only the step from one version of its own resource to the next shows.
    fn check_change(&self, _old: &Object, _new: &Object, _tunnel: Option<&Profile>, _: &Lookup, _: &mut Report) {}

    /// What deleting one of its tunnels ends, beside the routes. With `still-public`, that it does not end them.
    fn check_deletion(&self, _: &Tunnel, _: &Lookup) -> Option<Fault> {
        None
    }

    fn generated_agent(&self, _: &TunnelId, _: &Settings) -> Option<ObjectRef> {
        None
    }

    /// The agent that serves a source with this `agent-ref`, or why none can.
    fn find_agent(
        &self,
        _: &Lookup,
        _: &TunnelId,
        _generated: &ObjectRef,
        _agent_ref: Option<&str>,
    ) -> Result<AgentChoice, Fault> {
        Ok(AgentChoice::Generated)
    }

    /// The value of `towonel.io/generated-agent` on a source with these entries, or on the tunnel itself.
    fn preview(
        &self,
        _on: &Object,
        _: &TunnelId,
        _generated: &ObjectRef,
        _: &[&Entry],
        _: &Settings,
    ) -> Option<String> {
        None
    }

    /// Who holds what on an inherited tunnel, in place of `status.routes`.
    fn inherited_record(&self, _: &Handover) -> Vec<Record> {
        Vec::new()
    }

    /// Why an inherited tunnel must be left as it is, when `table` would replace `record`.
    fn check_takeover(&self, _: &Handover, _record: &[Record], _table: &Table) -> Option<Finding> {
        None
    }
}
