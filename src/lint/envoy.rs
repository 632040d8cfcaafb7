//! Whether an agent and an Envoy Gateway agree on the PROXY header. Only files show both sides.

use std::collections::{BTreeMap, HashSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use serde::Deserialize;

use crate::api::names::PREFIX;
use crate::api::{Gateway, Kind, Listener, Meta, ObjectRef, ProxyProtocol};
use crate::finding::{Code, Fault, Finding};
use crate::model::Hostname;
use crate::plan::{Plan, PlannedRoute};
use crate::source::{Carries, Key};

type Labels = BTreeMap<String, String>;

/// A ClientTrafficPolicy.
#[derive(Deserialize)]
pub struct TrafficPolicy {
    metadata: Meta,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    target_ref: Option<Target>,
    target_refs: Vec<Target>,
    target_selectors: Vec<TargetSelector>,
    enable_proxy_protocol: bool,
    proxy_protocol: Option<Header>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    kind: String,
    name: String,
    section_name: Option<String>,
}

#[derive(Deserialize)]
struct TargetSelector {
    kind: String,
    #[serde(flatten)]
    labels: LabelSelector,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    optional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Gateway,
    Listener,
}

impl TrafficPolicy {
    fn scope(&self, gateway: &Gateway, labels: &Labels, listener: &Listener) -> Option<Scope> {
        let (id, spec, kind) = (&gateway.meta.id, &self.spec, Kind::Gateway.as_str());
        let targets = spec.target_ref.iter().chain(&spec.target_refs);
        let named = targets.filter(|target| target.kind == kind && *target.name == *id.name).filter_map(|target| {
            target
                .section_name
                .as_ref()
                .map_or(Some(Scope::Gateway), |name| (*name == listener.name).then_some(Scope::Listener))
        });
        let selects = |target: &TargetSelector| {
            target.kind == kind && Selector::try_from(target.labels.clone()).is_ok_and(|it| it.matches(labels))
        };
        let selected = spec.target_selectors.iter().any(selects).then_some(Scope::Gateway);
        named.chain(selected).max().filter(|_| self.metadata.id.namespace == id.namespace)
    }

    fn accepts(&self, sent: ProxyProtocol) -> bool {
        match &self.spec.proxy_protocol {
            Some(header) => header.optional || sent == ProxyProtocol::V2,
            None => self.spec.enable_proxy_protocol == (sent == ProxyProtocol::V2),
        }
    }
}

/// One finding for each place where the fix would go.
pub fn mismatches<'a>(
    plan: &Plan,
    policies: &[TrafficPolicy],
    labels: impl Fn(&ObjectRef) -> Option<&'a Labels>,
) -> Vec<Finding> {
    let mut reported = HashSet::new();
    let mismatch = |(carries, route): (&Carries, &PlannedRoute)| {
        route.entry.options.termination.is_none().then_some(())?;
        let gateway = plan.snapshot().gateway(&plan.gateway_of(route)?)?;
        let reference = gateway.meta.id.of_kind(Kind::Gateway);
        let (labels, listener) = (labels(&reference)?, listener(gateway, route)?);
        let scoped: Vec<_> =
            policies.iter().filter_map(|it| Some((it.scope(gateway, labels, listener)?, it))).collect();
        let &(narrowest, policy) = scoped.iter().max_by_key(|(scope, _)| *scope)?;
        let sent = carries.proxy_protocol(&route.entry.key, route.entry.proxy_protocol);
        // Of two equal policies the older wins, which files cannot tell.
        if scoped.iter().any(|(scope, policy)| *scope == narrowest && policy.accepts(sent)) {
            return None;
        }
        let (object, field) = where_to_fix(plan, route, &reference)?;
        let setting = match object.kind {
            Kind::Companion(_) => "proxyProtocol".to_owned(),
            _ => format!("{PREFIX}{}", Key::ProxyProtocol.as_str()),
        };
        let (sends, expects, other) = match sent {
            ProxyProtocol::V2 => ("a PROXY v2 header", "does not accept one", ProxyProtocol::None),
            ProxyProtocol::None => ("no PROXY header", "requires one", ProxyProtocol::V2),
        };
        let policy = &policy.metadata.id;
        let message = format!(
            "the agent sends {sends} to Gateway {}, but ClientTrafficPolicy {policy} {expects}",
            gateway.meta.id
        );
        let help = format!("set proxyProtocol.optional: true on the policy, or {setting}: {} here", other.as_str());
        Some(Fault::new(Code::ProxyProtocolMismatch, message, help).at(&object, field))
    };
    let routes = plan.tunnels.values().flat_map(|it| it.table.routes.values().map(|route| (it.profile.carries, route)));
    routes.filter_map(mismatch).filter(|finding| reported.insert(finding.clone())).collect()
}

/// The TLS listener that the route's connections reach.
fn listener<'a>(gateway: &'a Gateway, route: &PlannedRoute) -> Option<&'a Listener> {
    let serves = |listener: &Listener| {
        listener.hostname.as_deref().is_none_or(|it| Hostname::is_within(route.entry.key.name(), it))
    };
    let listeners = gateway.spec.listeners.iter().filter(|listener| listener.speaks_tls());
    listeners
        .max_by_key(|it| (Some(it.port) == route.origin().port(), serves(it), it.hostname.as_ref().map(String::len)))
}

/// A route that takes the setting from its Gateway is fixed there, once for all routes.
fn where_to_fix(plan: &Plan, route: &PlannedRoute, gateway: &ObjectRef) -> Option<(ObjectRef, String)> {
    let holder = plan.snapshot().get(&route.holder)?;
    let claim = plan.outcomes.get(&route.holder)?.claims().iter().find(|claim| claim.entry.key == route.entry.key)?;
    Some(if Key::ProxyProtocol.value_on(holder.meta()).is_some() {
        (route.holder.clone(), Key::ProxyProtocol.field().to_string())
    } else if claim.gateway.is_some() {
        (gateway.clone(), Key::GatewayService.field().to_string())
    } else {
        (route.holder.clone(), claim.field.clone())
    })
}
