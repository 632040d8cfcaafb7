//! Towonel's answers to what the core asks of a back end.

use std::collections::BTreeSet;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::{
    AgentEntry, agent_entry,
    agent_spec::{agent_claims, check_agent},
    agents::{find_agent, is_generated},
    generated_agent_id, limits, takeover, tunnel_spec,
};
use crate::{
    api::{DecodeError, Kind, ObjectRef, Protocol, Service, TunnelId},
    backend::towonel::{
        api::{self, AGENT, Agent, AgentSettings, KINDS, TunnelBody},
        render::{default_agent_settings, generated_agent},
    },
    finding::{Code, Fault, Finding, Report},
    model::{Claim, Companion, Entry, Hostname, Object, Origin, Ports, Record, Tunnel},
    plan::{AgentChoice, Handover, Lookup, Profile, Rules, Settings, Table},
    source::{Carrier, Carries, Key},
};

pub struct TowonelRules;

impl Carrier for TowonelRules {
    fn carries(&self) -> &'static Carries {
        &limits::CARRIES
    }

    fn check_ports(&self, ports: Ports) -> Result<(), Fault> {
        limits::grantable(ports).map(drop)
    }

    fn check_claim(&self, claim: &Claim, report: &mut Report) {
        if let Some(fault) = claim.entry.tls_mode.and_then(limits::terminate_ignored) {
            report.add(Key::EdgeTlsMode.field(), fault);
        }
        if let Some(fault) = claim.entry.pin.and_then(limits::privileged) {
            report.add(&claim.field, fault);
        }
    }

    fn advise_on_origin(&self, origin: &Origin, service: &Service) -> Option<Fault> {
        limits::port_80(origin, service)
    }

    fn size(&self, entry: &Entry, origin: &Origin) -> usize {
        AgentEntry::size(entry, origin)
    }

    fn room(&self, protocol: Protocol) -> usize {
        agent_entry::room(protocol)
    }
}

impl Rules for TowonelRules {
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
        api::decode_agent(json)
    }

    fn read_tunnel(&self, tunnel: &Tunnel, settings: &Settings, report: &mut Report) -> BTreeSet<Hostname> {
        let (spec, is_trusted) = (&tunnel.body::<TunnelBody>().spec, settings.trusts(&tunnel.id()));
        let extra_hostnames = tunnel_spec::read_spec(spec, is_trusted, report);
        tunnel_spec::check_api_key(spec, is_trusted, report);
        extra_hostnames
    }

    fn read_companion(
        &self,
        agent: &Companion,
        tunnel: Option<&Profile>,
        _: &Lookup,
        report: &mut Report,
    ) -> Option<Vec<Claim>> {
        let agent = agent.body::<Agent>();
        if is_generated(&agent, tunnel) {
            // Its lists are output; only its settings are anyone's to get wrong.
            check_agent(&agent, report);
            return None;
        }
        Some(agent_claims(&agent, report))
    }

    fn check_change(&self, old: &Object, new: &Object, tunnel: Option<&Profile>, _: &Lookup, report: &mut Report) {
        match (old, new) {
            (Object::Tunnel(old), Object::Tunnel(new)) => tunnel_spec::advise_reissue(old, new, report),
            (Object::Companion(old), Object::Companion(new)) => {
                let (old, new) = (old.body::<Agent>(), new.body::<Agent>());
                let [before, after] = [&old.spec, &new.spec].map(|spec| (&spec.services, &spec.tcp, &spec.udp));
                if is_generated(&new, tunnel) && before != after {
                    let message = "a generated agent's route lists are output, and will be put back";
                    let help = "change the sources, or write an agent of your own";
                    report.add("spec", Fault::new(Code::IgnoredSetting, message, help));
                }
            }
            _ => {}
        }
    }

    fn generated_agent(&self, tunnel: &TunnelId, settings: &Settings) -> Option<ObjectRef> {
        Some(generated_agent_id(tunnel, settings).of_kind(AGENT))
    }

    fn find_agent(
        &self,
        lookup: &Lookup,
        tunnel: &TunnelId,
        generated: &ObjectRef,
        agent_ref: Option<&str>,
    ) -> Result<AgentChoice, Fault> {
        find_agent(lookup, tunnel, generated, agent_ref)
    }

    fn preview(
        &self,
        on: &Object,
        tunnel: &TunnelId,
        agent: &ObjectRef,
        entries: &[&Entry],
        flags: &Settings,
    ) -> Option<String> {
        let settings = match on {
            Object::Tunnel(own) => {
                default_agent_settings(Some(own.body::<TunnelBody>().spec.default_agent.as_ref()?), None, flags)
            }
            _ => AgentSettings::default(),
        };
        let entries = entries.iter().map(|entry| (*entry, entry.origin.clone()));
        serde_json::to_string(&generated_agent(&agent.id(), tunnel, settings, entries)).ok()
    }

    fn inherited_record(&self, handover: &Handover) -> Vec<Record> {
        takeover::record(handover)
    }

    fn check_takeover(&self, handover: &Handover, record: &[Record], table: &Table) -> Option<Finding> {
        takeover::difference(handover, record, table)
    }
}
