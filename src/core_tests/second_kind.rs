//! A back end that exists only here. It is all that Towonel is not, so the core cannot lean on Towonel unnoticed.

use std::{
    any::Any,
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde::Deserialize;

use crate::{
    api::{DecodeError, Kind, KindNames, Meta, PolicyRule, TunnelKind, decode},
    backend,
    finding::Report,
    model::{Address, Body, Depth, Hostname, Status, Tunnel},
    plan::{Backends, Rules, Settings},
    source::{Addressing, Carrier, Carries, HostnameRoutes, Key, Routing},
};

pub const WEB: TunnelKind = TunnelKind(&KindNames {
    word: "web",
    resource: "WebTunnel",
    short: "webtunnel",
    prefix: "web:",
    load_balancer_class: Some("towonel.io/web"),
    remote: "the proxy",
});
const KINDS: &[Kind] = &[Kind::Tunnel(WEB)];

static CARRIES: Carries = Carries {
    kind: WEB,
    addressing: Addressing::Public,
    hostnames: Some(HostnameRoutes { routing: Routing::HostAndPath, wildcard: Depth::Any }),
    schemes: &[],
    transports: &[],
    lacks: &[],
    keys: &[Key::Path],
    own_keys: &[],
    proxy_header_by_default: &[],
    keeps_udp_addresses: false,
    names_clash_with_hostnames: false,
    may_open_port_80: false,
    shares_room: false,
    longest_name_bytes: 64,
    widest_range: 1,
    longest_idle_seconds: 0,
};

pub fn both() -> &'static Backends {
    static BOTH: LazyLock<Backends> = LazyLock::new(|| Backends::new([backend::rules().of(None), &WebRules]));
    &BOTH
}

struct WebRules;

#[derive(Deserialize)]
struct WebTunnel {
    metadata: Meta,
    #[serde(default)]
    spec: Spec,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Spec {
    policy: Option<Vec<PolicyRule>>,
    default: bool,
}

impl Body for Spec {
    fn same_inputs(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl Carrier for WebRules {
    fn carries(&self) -> &'static Carries {
        &CARRIES
    }
}

impl Rules for WebRules {
    fn kinds(&self) -> &'static [Kind] {
        KINDS
    }

    fn crds(&self) -> Vec<CustomResourceDefinition> {
        Vec::new()
    }

    fn decode_tunnel(&self, json: &str, _: Option<DecodeError>) -> Result<Tunnel, DecodeError> {
        let (WebTunnel { metadata, spec }, status) = (decode(json)?, Status::decode(json, KINDS)?);
        let granted = status.routes().iter().filter(|route| route.holds()).filter_map(|route| route.key.hostname());
        Ok(Tunnel {
            kind: WEB,
            meta: metadata,
            policy: spec.policy.clone(),
            is_default: spec.default,
            spec_error: None,
            confirmed: granted.cloned().map(Address::Hostname).collect(),
            status,
            is_inherited: false,
            public_addresses: Vec::new(),
            token_expiry_millis: None,
            body: Arc::new(spec),
        })
    }

    fn read_tunnel(&self, _: &Tunnel, _: &Settings, _: &mut Report) -> BTreeSet<Hostname> {
        BTreeSet::new()
    }
}
