//! Tells a finding that holds whatever the unknowns turn out to be from one that hinges on them.

use std::collections::{BTreeSet, HashSet};

use super::assume::named_agent;
use super::inventory::Item;
use super::read::node::Node;
use super::unchecked::Reason;
use super::unknown::Unknowns;
use crate::api::{Kind, NamespacedName, Object, ObjectRef, Route};
use crate::finding::{Class, Code, Finding};
use crate::plan::{Outcome, Plan};
use crate::source::{Origin, RouteKey};

pub struct Doubts<'a> {
    plan: &'a Plan,
    unknowns: &'a Unknowns,
    assumed: &'a BTreeSet<ObjectRef>,
    /// The kind and name of each object that a patch changes.
    patched: HashSet<(Kind, &'a str)>,
}

/// Whether the finding is about one value alone, so that it holds in a patch, and after one.
pub fn is_about_one_value(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        UnknownAnnotation
            | MisplacedAnnotation
            | AnnotationNotAString
            | StatusInFile
            | NotSubstituted
            | InvalidBoolean
            | InvalidValue
            | InvalidHostname
            | InvalidOrigin
            | ForbiddenOrigin
            | InvalidPort
            | ReservedPort
            | InvalidReference
            | UnknownField
    )
}

impl<'a> Doubts<'a> {
    pub fn new(plan: &'a Plan, unknowns: &'a Unknowns, assumed: &'a BTreeSet<ObjectRef>, items: &'a [Item]) -> Self {
        let patches = items.iter().filter(|item| item.is_patch && item.matters());
        Self {
            plan,
            unknowns,
            assumed,
            patched: patches.map(|item| (item.reference.kind, &*item.reference.name)).collect(),
        }
    }

    /// Why the finding may not hold, and of what that is said.
    pub fn about(&self, finding: &Finding, item: &Item, outcome: &Outcome) -> Option<(Reason, String)> {
        let own = || format!("{} at {}", finding.object, finding.field);
        let route = match &item.object {
            Some(Object::Route(route)) => Some(&**route),
            _ => None,
        };
        if let Some(missing) = self.missing(finding, route, outcome) {
            let mut known = self.known(missing.kind).peekable();
            let may_equal = |a, b| self.unknowns.may_equal(a, b);
            // A variable in a reference may bring a namespace of its own.
            let is_open = self.unknowns.holds_variable(&missing.name);
            let may_be = |id: &'a NamespacedName| {
                is_open || may_equal(&id.name, &missing.name) && may_equal(&id.namespace, &missing.namespace)
            };
            if known.peek().is_none() {
                return Some((Reason::NotInInput, missing.to_string()));
            }
            if known.any(may_be) {
                return Some((Reason::DependsOnUnknown, own()));
            }
        }
        let is_doubtful = self.may_be_patched(finding, route, outcome) || self.hinges(finding, item, route, outcome);
        is_doubtful.then(|| (Reason::DependsOnUnknown, own()))
    }

    fn known(&self, kind: Kind) -> Box<dyn Iterator<Item = &'a NamespacedName> + 'a> {
        let snapshot = &self.plan.snapshot;
        match kind {
            Kind::Tunnel => Box::new(snapshot.tunnels.keys()),
            Kind::Agent => Box::new(snapshot.agents.keys()),
            Kind::IngressClass => Box::new(snapshot.ingress_classes.keys()),
            _ => Box::new(snapshot.gateways.keys()),
        }
    }

    /// The object that a finding says does not exist.
    fn missing(&self, finding: &Finding, route: Option<&Route>, outcome: &Outcome) -> Option<ObjectRef> {
        Some(match (finding.code, route) {
            (Code::TunnelNotFound, _) => outcome.tunnel.as_ref()?.of_kind(Kind::Tunnel),
            (Code::AgentNotFound, _) => named_agent(self.plan, outcome)?.of_kind(Kind::Agent),
            (Code::GatewayNotFound, Some(route)) if route.kind == Kind::Ingress => {
                NamespacedName::new("", route.ingress_class.as_deref().unwrap_or("<default>"))
                    .of_kind(Kind::IngressClass)
            }
            (Code::GatewayNotFound, Some(route)) => {
                route.parents.iter().find(|parent| parent.field() == finding.field)?.gateway.of_kind(Kind::Gateway)
            }
            _ => return None,
        })
    }

    fn may_be_patched(&self, finding: &Finding, route: Option<&Route>, outcome: &Outcome) -> bool {
        let is_patched = |kind, id: &NamespacedName| self.patched.contains(&(kind, &*id.name));
        match finding.code {
            code if is_about_one_value(code) => false,
            _ if is_patched(finding.object.kind, &finding.object.id()) => true,
            Code::PolicyDenied => outcome.tunnel.as_ref().is_some_and(|id| is_patched(Kind::Tunnel, id)),
            Code::GatewayUnusable | Code::RouteNotAttached | Code::AmbiguousGateway => {
                route.is_some_and(|route| route.parents.iter().any(|parent| is_patched(Kind::Gateway, &parent.gateway)))
            }
            _ => false,
        }
    }

    fn hinges(&self, finding: &Finding, item: &Item, route: Option<&Route>, outcome: &Outcome) -> bool {
        let unknowns = self.unknowns;
        let says_variable = || unknowns.holds_variable(&finding.message);
        match finding.code {
            // Their stand-ins are well-formed and distinct, so the fault is in what was written around them.
            Code::InvalidHostname | Code::UnusableHostname | Code::NotSubstituted | Code::DuplicateEntry => false,
            Code::InvalidOrigin | Code::ForbiddenOrigin | Code::MisplacedAnnotation => false,
            Code::UnknownPort => says_variable() || unknowns.holds_variable(&finding.help),
            Code::WrongProtocol | Code::MissingOrigin | Code::PortLeftOut | Code::RangeNotForwarded => {
                let ports = item.manifest.root.get("spec.ports").map_or(&[][..], Node::items);
                ports.iter().any(|port| port.text_at("protocol").is_some_and(|protocol| protocol.contains('$')))
            }
            Code::AmbiguousTunnel => self.assumed.iter().any(|object| object.kind == Kind::Tunnel),
            Code::HostnameConflict => self.may_share_a_proxy(finding, outcome),
            Code::RouteNotAttached => route.is_some_and(|route| self.may_attach(route)),
            Code::PolicyDenied => {
                let tunnel = outcome.tunnel.as_ref().and_then(|id| self.plan.snapshot.tunnels.get(id));
                let policy = tunnel.and_then(|tunnel| serde_json::to_string(&tunnel.spec.policy).ok());
                unknowns.holds_any(&finding.message) || policy.is_some_and(|policy| unknowns.holds_variable(&policy))
            }
            Code::AgentMismatch | Code::AmbiguousGateway | Code::ShadowsWildcard => {
                unknowns.holds_any(&finding.message)
            }
            Code::GatewayUnusable | Code::IgnoredSetting => says_variable(),
            code => code.class() == Class::Invalid && says_variable(),
        }
    }

    /// Files may not give a proxy's name or port, and then two origins that differ may be one.
    fn may_share_a_proxy(&self, finding: &Finding, outcome: &Outcome) -> bool {
        let Some(tunnel) = outcome.tunnel.as_ref().and_then(|id| self.plan.tunnels.get(id)) else { return false };
        let refusals = tunnel.table.refused.iter().filter(|record| record.sources.contains(&finding.object));
        refusals.filter(|record| record.message.starts_with(&finding.message)).any(|record| {
            let Some(held) = tunnel.table.routes.get(&RouteKey::of(record)) else { return false };
            let has_own_pods = [&held.holder, &finding.object].iter().any(|source| source.kind == Kind::Service);
            match [record.origin.clone(), held.origin().to_string()].map(|text| Origin::parse_any(&text).ok()) {
                [Some(asked), Some(held)] => {
                    let asked = asked.qualified(&finding.object.namespace);
                    asked.port().zip(held.port()).is_none() && asked.without_port().same_as(&held.without_port())
                }
                _ => !has_own_pods,
            }
        })
    }

    /// Whether the route and its Gateways differ in an unknown on which attachment depends.
    fn may_attach(&self, route: &Route) -> bool {
        let unknowns = self.unknowns;
        let differ = |a: &str, b: &str| !unknowns.variables_in(a).eq(unknowns.variables_in(b));
        let namespace = self.plan.snapshot.namespaces.get(&NamespacedName::new("", route.meta.id.namespace.clone()));
        let labels = namespace.map(|namespace| &namespace.labels);
        route.parents.iter().any(|parent| {
            let Some(gateway) = self.plan.snapshot.gateways.get(&parent.gateway) else { return false };
            let (ours, theirs) = (&route.meta.id.namespace, &gateway.meta.id.namespace);
            ours != theirs && unknowns.may_equal(ours, theirs)
                || gateway.spec.listeners.iter().any(|listener| {
                    let selector = listener.allowed_routes.namespaces.selector.as_ref();
                    let selection = selector.and_then(|selector| serde_json::to_string(&(selector, labels)).ok());
                    selection.is_some_and(|text| unknowns.holds_variable(&text))
                        || parent.section_name.as_ref().is_some_and(|name| differ(name, &listener.name))
                        || parent.port.is_some_and(|port| differ(&port.to_string(), &listener.port.to_string()))
                        || listener
                            .hostname
                            .iter()
                            .any(|pattern| route.hostnames.iter().any(|name| differ(name, pattern)))
                })
        })
    }
}
