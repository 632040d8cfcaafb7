//! Every field of the two CRDs and every annotation changes what is rendered, or draws a finding.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{body_of, deployment_for};
use crate::{
    backend::{
        self,
        towonel::{
            api::{Agent, crds},
            render::{default_agent_settings, dns_records, endpoints, node_port_service},
            rules::Agents,
        },
    },
    core_tests::{documents, plan_of},
    model::Hostname,
};

const WORLD: &str = "
{kind: TowonelTunnel, metadata: {namespace: net, name: edge},
 spec: {dns: {mode: DNSEndpoint, providerSpecific: [{name: a}]}, extraHostnames: ['*.example.org'], defaultAgent: SETTINGS,
        policy: [{namespaces: [web], hostnames: ['*'], ports: ['*'], allowOrigin: true, allowAgents: true}]}}
---
{kind: TowonelAgent, metadata: {namespace: net, name: own},
 spec: {tunnelRef: {name: edge}, connectivity: {autodiscover: true, irohPort: 5000, nodePort: {create: true}},
        services: [{hostname: own.example.com, origin: 'own:443'}], tcp: [{name: t, origin: 'own:22'}],
        udp: [{name: u, origin: 'own:53'}, {name: r, origin: own, portRange: {start: 4000, end: 4010}}]}}
---
{kind: Service, metadata: {namespace: web, name: shop,
   annotations: {towonel.io/tunnel: 'true', towonel.io/hostname: shop.example.com, towonel.io/agent-ref: own}},
 spec: {ports: [{name: a, port: 443}, {name: b, port: 53, protocol: UDP}]}}
---
{kind: Gateway, metadata: {namespace: net, name: gw, annotations: {towonel.io/auto-routes: 'true', towonel.io/gateway-service: 'gw:443'}},
 spec: {listeners: [{protocol: HTTPS, allowedRoutes: {namespaces: {from: All}}}]}}
---
{kind: HTTPRoute, metadata: {namespace: net, name: near}, spec: {hostnames: [near.example.com], parentRefs: [{name: gw}]}}
---
{kind: HTTPRoute, metadata: {namespace: web, name: far}, spec: {hostnames: [far.example.com], parentRefs: [{name: gw, namespace: net}]}}
---
{kind: TowonelAgent, metadata: {namespace: web, name: guest},
 spec: {tunnelRef: {namespace: net, name: edge}, tcp: [{name: g, origin: 'guest:22'}]}}
";
const TUNNEL: usize = 0;
const AGENT: usize = 1;
const SERVICE: usize = 2;
const GATEWAY: usize = 3;

/// These act on the hub, or among several tunnels, so cluster tests hold them.
const ON_THE_HUB: [&str; 7] = [
    "default",
    "region",
    "failoverRegions",
    "tokenExpiry",
    "deletionPolicy",
    "apiKeySecretRef/name",
    "apiKeySecretRef/key",
];

const TUNNEL_EDITS: &str = "{extraHostnames/0: x.example.org, dns/mode: Disabled, dns/defaultTTL: 60, dns/namespace: dns,
    dns/cnameTarget: other.example.net, dns/includeWildcards: true, dns/labels: {a: b}, dns/annotations: {a: b},
    dns/providerSpecific/0/name: b, dns/providerSpecific/0/value: c, policy/0/namespaces/0: other,
    policy/0/hostnames/0: x.example.com, policy/0/ports/0: 1234, policy/0/allowOrigin: false, policy/0/allowAgents: false}";

const SETTINGS_EDITS: &str = "{relayUrl: 'https://relay.example.com', connectivity/autodiscover: false, connectivity/irohPort: 5001,
    connectivity/extraLocalAddrs/0: '192.0.2.1:1', connectivity/nodePort/create: false, connectivity/nodePort/name: other,
    connectivity/nodePort/port: 30001, workload/replicas: 2, workload/image: other, workload/resources: {limits: {cpu: 1}},
    workload/nodeSelector: {a: b}, workload/tolerations: [{key: a}], workload/affinity: {nodeAffinity: {}},
    workload/podSecurityContext: {runAsUser: 1}, workload/securityContext: {runAsUser: 1}, workload/disableUDPGSO: true,
    workload/imagePullSecrets: [{name: a}], workload/podLabels: {a: b}, workload/podAnnotations: {a: b}, workload/priorityClassName: a,
    workload/topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway}], workload/hostNetwork: true,
    workload/disruptionBudget: {minAvailable: 1, maxUnavailable: 1}}";

const AGENT_EDITS: &str = "{tunnelRef/name: other, tunnelRef/namespace: other, mode: ObserveOnly,
    services/0/hostname: x.example.com, services/0/origin: 'x:443', services/0/edgeTLSMode: terminate,
    services/0/proxyProtocol: none, services/0/dnsRecord: false, tcp/0/name: x, tcp/0/origin: 'x:1', tcp/0/preferredPort: 2222,
    tcp/0/hostname: x.example.com, tcp/0/proxyProtocol: v2, udp/0/name: x, udp/0/origin: 'x:1', udp/0/preferredPort: 2222,
    udp/0/hostname: x.example.com, udp/0/idleTimeoutSeconds: 5, udp/1/portRange/start: 4001, udp/1/portRange/end: 4011}";

const SERVICE_KEYS: &str = "{tunnel: 'false', tunnel-kind: other, tunnel-ref: other, agent-ref: other, dns-record: 'false', proxy-protocol: none,
    hostname: x.example.com, origin: 'x:443', edge-tls-mode: passthrough, protocol: tcp, public-port: '2222', idle-timeout: '5',
    udp-range: 5000-5001, a.hostname: x.example.com, a.tcp: 'true', b.udp: 'true', path: /a, origin-scheme: http,
    host-header: a, server: a, visitor-secret: a, peer-to-peer: 'true', health-check: tcp, bandwidth-limit: 1MB,
    access: a, origin-server-name: a, origin-tls-verify: 'false', origin-options: 'http2Origin=true',
    tls-secret: a, cert-issuer: a, dns-name: a.example.com}";

const GATEWAY_KEYS: &str =
    "{gateway-service: 'other:443', auto-routes: 'false', auto-routes-namespaces: web, tunnel-ref: other,
    agent-ref: other, dns-record: 'false', proxy-protocol: none}";

fn world() -> Vec<Value> {
    documents(
        &WORLD.replace("SETTINGS", "{connectivity: {autodiscover: true, irohPort: 5000, nodePort: {create: true}}}"),
    )
}

fn edits(yaml: &str, prefix: &str) -> Vec<(String, Value)> {
    let edits = documents(yaml).remove(0);
    edits.as_object().unwrap().iter().map(|(path, value)| (format!("{prefix}{path}"), value.clone())).collect()
}

/// All that the core would have written or said.
fn observe(objects: &[Value]) -> Value {
    let plan = plan_of(objects);
    let tunnel = plan.tunnels.values().next().unwrap();
    let (spec, agents) = (&body_of(&plan, tunnel).spec, Agents::of(&plan, tunnel.id()));
    let mut generated = Agent::default();
    generated.spec.settings = default_agent_settings(spec.default_agent.as_ref(), None, &plan.settings);
    let agents = agents.all().map(|agent| &**agent).chain([&generated]);
    let workloads: Vec<_> = agents.map(|agent| (deployment_for(agent, tunnel), node_port_service(agent))).collect();
    let target = Hostname::parse_target(&spec.dns.cname_target).or(Hostname::parse("edge.example.net")).unwrap();
    let records =
        dns_records(tunnel, &spec.dns, &tunnel.hostnames().into_iter().map(String::from).collect(), &target, [].iter());
    let findings: Vec<_> = plan.findings().map(ToString::to_string).collect();
    json!([workloads, crate::render::dns_endpoint(tunnel.id(), &spec.dns, endpoints(&spec.dns, &records)), findings])
}

fn assert_has_effect(object: usize, path: &[&str], value: &Value) {
    let mut edited = world();
    let slot = path.iter().fold(&mut edited[object], |node, step| match step.parse::<usize>() {
        Ok(index) => {
            if node.is_null() {
                *node = json!([null]);
            }
            &mut node[index]
        }
        Err(_) => &mut node[*step],
    });
    *slot = value.clone();
    assert!(observe(&edited) != observe(&world()), "{path:?} has no effect and draws no finding");
}

/// The paths of a schema's leaves. Kubernetes' own types under `workload` count as leaves.
fn leaves(schema: &Value, path: &str, found: &mut BTreeSet<String>) {
    let is_foreign = path.rsplit('/').nth(1) == Some("workload");
    match (schema["properties"].as_object(), schema.get("items")) {
        (Some(properties), _) if !is_foreign => {
            properties.iter().for_each(|(name, inner)| leaves(inner, &format!("{path}/{name}"), found))
        }
        (None, Some(items)) if !is_foreign => leaves(items, path, found),
        _ => drop(found.insert(path.trim_start_matches('/').into())),
    }
}

#[test]
fn every_field_has_an_effect_or_draws_a_finding() {
    let [agent_crd, tunnel_crd] = crds();
    let agent = [edits(AGENT_EDITS, ""), edits(SETTINGS_EDITS, "")].concat();
    let tunnel = [edits(TUNNEL_EDITS, ""), edits(SETTINGS_EDITS, "defaultAgent/")].concat();
    for (crd, object, edits, elsewhere) in
        [(agent_crd, AGENT, agent, &[][..]), (tunnel_crd, TUNNEL, tunnel, &ON_THE_HUB)]
    {
        let (mut fields, mut tried) =
            (BTreeSet::new(), elsewhere.iter().map(ToString::to_string).collect::<BTreeSet<_>>());
        leaves(&json!(crd)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"], "", &mut fields);
        for (path, value) in edits {
            assert_has_effect(object, &["spec"].into_iter().chain(path.split('/')).collect::<Vec<_>>(), &value);
            tried.insert(path.replace("/0", "").replace("/1", ""));
        }
        assert_eq!(fields, tried);
    }
}

#[test]
fn every_annotation_has_an_effect_or_draws_a_finding() {
    // The first three act on the hub, so cluster tests hold them. The operator writes the others.
    let mut tried: BTreeSet<String> =
        ["reissue", "takeover", "release-ports", "auto-created", "from-default-agent"].map(String::from).into();
    for (object, keys) in [(SERVICE, SERVICE_KEYS), (GATEWAY, GATEWAY_KEYS)] {
        for (key, value) in edits(keys, "towonel.io/") {
            assert_has_effect(object, &["metadata", "annotations", &key], &value);
            tried.extend(key.rsplit(['/', '.']).next().map(String::from));
        }
    }
    assert_eq!(backend::rules().carriers.keys().map(|key| key.as_str().to_owned()).collect::<BTreeSet<_>>(), tried);
}
