//! The generated TowonelAgent.

use std::collections::BTreeMap;

use kube::api::ObjectMeta;

use crate::{
    api::{NamespacedName, Transport, TunnelId, names},
    backend::towonel::api::{
        AUTO_CREATED, Agent, AgentSettings, AgentSpec, FROM_DEFAULT_AGENT, HttpsEntry, NameRef, PortEntry, PortRange,
        TcpEntry, TowonelAgent, UdpEntry,
    },
    model::{Entry, Origin, RouteKey, TlsMode},
    plan::Settings,
};

/// `spec.defaultAgent` when it is set. Otherwise an agent keeps what it was given by hand, or by the Go operator.
pub fn default_agent_settings(
    given: Option<&AgentSettings>,
    existing: Option<&Agent>,
    flags: &Settings,
) -> AgentSettings {
    let kept = existing.filter(|agent| agent.meta.annotation(FROM_DEFAULT_AGENT).is_none());
    let mut settings = given.or(kept.map(|agent| &agent.spec.settings)).cloned().unwrap_or_default();
    // A `defaultAgent` that names no count leaves it to an autoscaler.
    if given.is_none() || flags.default_agent_replicas > 0 {
        settings.workload.replicas.get_or_insert(flags.default_agent_replicas.max(1).into());
    }
    settings
}

pub fn generated_agent<'a>(
    id: &NamespacedName,
    tunnel: &TunnelId,
    settings: AgentSettings,
    entries: impl Iterator<Item = (&'a Entry, Origin)>,
) -> TowonelAgent {
    let tunnel_ref = NameRef { name: tunnel.name.to_string(), namespace: tunnel.namespace.to_string() };
    let mut spec = AgentSpec { tunnel_ref, settings, ..AgentSpec::default() };
    entries.for_each(|(entry, origin)| add(&mut spec, entry, origin.to_string()));
    let metadata = ObjectMeta {
        name: Some(id.name.to_string()),
        namespace: Some(id.namespace.to_string()),
        labels: Some([names::PART_OF, names::MANAGED_BY].map(|key| (key.into(), names::OPERATOR.into())).into()),
        annotations: Some(BTreeMap::from([(AUTO_CREATED.into(), "true".into())])),
        ..ObjectMeta::default()
    };
    TowonelAgent { metadata, spec, status: None }
}

fn add(spec: &mut AgentSpec, entry: &Entry, origin: String) {
    let name = entry.key.name().to_owned();
    let proxy_protocol = entry.proxy_protocol.map(|version| version.as_str().into()).unwrap_or_default();
    let preferred_port = entry.pin.filter(|_| !entry.is_range()).map_or(0, |pin| pin.first.into());
    let port = |name, origin| PortEntry { name, origin, preferred_port, hostname: String::new() };
    match entry.key {
        RouteKey::Tls(_) | RouteKey::Http(..) => spec.services.push(HttpsEntry {
            hostname: name,
            origin,
            edge_tls_mode: entry.tls_mode.unwrap_or(TlsMode::Passthrough).as_str().into(),
            proxy_protocol,
            dns_record: (!entry.dns_record).then_some(false),
        }),
        RouteKey::Port(Transport::Tcp, _) => spec.tcp.push(TcpEntry { port: port(name, origin), proxy_protocol }),
        RouteKey::Port(Transport::Udp, _) => spec.udp.push(UdpEntry {
            port: port(name, origin),
            port_range: entry.pin.and_then(|pin| Some(PortRange { start: pin.first.into(), end: pin.last?.into() })),
            idle_timeout_seconds: entry.idle_timeout.map(Into::into),
        }),
    }
}
