//! Tells a finding that holds whatever the unknowns turn out to be from one that hinges on them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::inventory::Item;
use super::read::Form;
use super::read::node::steps;
use super::unchecked::Reason;
use super::unknown::Unknowns;
use crate::api::{Kind, NamespacedName, ObjectRef, Parent, Route};
use crate::finding::{Class, Code, Finding};
use crate::model::{Object, Origin, Record};
use crate::plan::{Outcome, Plan};
use crate::source::Key;

pub struct Doubts<'a> {
    plan: &'a Plan,
    unknowns: &'a Unknowns,
    assumed: &'a BTreeSet<ObjectRef>,
    /// The kind and name of each object that a patch changes.
    patched: HashSet<(Kind, &'a str)>,
    /// The objects that others refer to, by kind.
    known: HashMap<Kind, Known<'a>>,
    /// The hostnames that each source has lost to another.
    conflicts: HashMap<&'a ObjectRef, Vec<&'a Record>>,
    /// A resource of ours lists ports by a variable, so a server may allow more than the plan thinks.
    lacks_ports: bool,
}

/// The objects of one kind, ready for the question whether a missing one may be among them.
#[derive(Default)]
struct Known<'a> {
    /// Each name and namespace, with `None` for one that is unknown.
    ids: HashSet<(Option<&'a str>, Option<&'a str>)>,
    names: HashSet<Option<&'a str>>,
    namespaces: HashSet<Option<&'a str>>,
}

impl<'a> Known<'a> {
    fn add(&mut self, name: Option<&'a str>, namespace: Option<&'a str>) {
        self.ids.insert((name, namespace));
        self.names.insert(name);
        self.namespaces.insert(namespace);
    }

    fn may_hold(&self, name: Option<&str>, namespace: Option<&str>) -> bool {
        let any_of = |known: &HashSet<Option<&str>>, part| known.contains(&part) || known.contains(&None);
        match (name, namespace) {
            (None, None) => true,
            (None, namespace) => any_of(&self.namespaces, namespace),
            (name, None) => any_of(&self.names, name),
            _ => [(name, namespace), (name, None), (None, namespace), (None, None)]
                .iter()
                .any(|id| self.ids.contains(id)),
        }
    }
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
    pub fn new<'f>(
        plan: &'a Plan,
        findings: impl Iterator<Item = &'f Finding>,
        unknowns: &'a Unknowns,
        assumed: &'a BTreeSet<ObjectRef>,
        items: &'a [Item],
    ) -> Self {
        let is_altered = |item: &&Item| {
            let context = &item.outline.context;
            context.is_incomplete || context.lacks_values || !context.altered_by.is_empty()
        };
        let is_loose_patch = |item: &&Item| item.is_patch() && !item.is_inferred() && item.outline.matters;
        let patched = items.iter().filter(|item| is_altered(item) || is_loose_patch(item));
        let mut known = HashMap::<_, Known>::new();
        let referred_to =
            plan.backends.kinds.iter().copied().chain([Kind::Gateway, Kind::ListenerSet, Kind::IngressClass]);
        for object in referred_to.flat_map(|kind| plan.snapshot().of_kind(kind)) {
            let id = &object.meta().id;
            known.entry(object.kind()).or_default().add(unknowns.certain(&id.name), unknowns.certain(&id.namespace));
        }
        // kustomize may yet give these another name.
        for item in items.iter().filter(|item| item.outline.context.altered_by.iter().any(|it| renames(it))) {
            known.entry(item.reference.kind).and_modify(|known| known.add(None, None));
        }
        let patched = patched.map(|item| (item.reference.kind, &*item.reference.name)).collect();
        let mut conflicts = HashMap::<_, Vec<_>>::new();
        let refused = plan.tunnels.values().flat_map(|tunnel| &tunnel.table.refused);
        for record in refused.filter(|record| record.is_stalled_by(Code::HostnameConflict)) {
            record.sources.iter().for_each(|source| conflicts.entry(source).or_default().push(record));
        }
        let mut bad_ports = findings.filter(|it| it.code == Code::InvalidPort && it.object.kind.is_ours());
        let lacks_ports = bad_ports.any(|finding| finding.texts().any(|text| unknowns.holds_variable(text)));
        Self { plan, unknowns, assumed, patched, known, conflicts, lacks_ports }
    }

    /// Why the finding may not hold, and of what that is said.
    pub fn about(&self, finding: &Finding, item: &Item, outcome: &Outcome) -> Option<(Reason, String)> {
        let own = || format!("{} at {}", finding.object, finding.field);
        let route = route_of(item);
        if let Some(missing) = finding.missing() {
            let Some(known) = self.known.get(&missing.kind) else {
                return Some((Reason::NotInInput, missing.to_string()));
            };
            // A variable in a reference may bring a namespace of its own.
            if self.unknowns.holds_variable(&missing.name)
                || known.may_hold(self.unknowns.certain(&missing.name), self.unknowns.certain(&missing.namespace))
            {
                return Some((Reason::DependsOnUnknown, own()));
            }
        }
        let is_doubtful = may_be_overwritten(finding, item)
            || may_come_from_missing_values(finding, item)
            || self.may_be_patched(finding, route, outcome)
            || self.hinges(finding, item, route, outcome);
        is_doubtful.then(|| (Reason::DependsOnUnknown, own()))
    }

    fn may_be_patched(&self, finding: &Finding, route: Option<&Route>, outcome: &Outcome) -> bool {
        let is_patched = |kind, id: &NamespacedName| self.patched.contains(&(kind, &*id.name));
        match finding.code {
            code if is_about_one_value(code) => false,
            _ if is_patched(finding.object.kind, &finding.object.id()) => true,
            Code::PolicyDenied => {
                outcome.request.tunnel.as_ref().is_some_and(|id| is_patched(Kind::Tunnel(id.kind), &id.id()))
            }
            Code::GatewayUnusable | Code::RouteNotAttached | Code::AmbiguousGateway | Code::OtherListenerPort => {
                let is_affected = |parent: &Parent| {
                    is_patched(parent.named.kind, &parent.named.id())
                        || self.plan.lookup().gateway_for(parent).is_some_and(|id| is_patched(Kind::Gateway, &id))
                };
                let has_patched_parent = |route: &Route| route.parents.iter().any(is_affected);
                // A listener may admit routes by their namespace's labels.
                let namespace = NamespacedName::new("", finding.object.namespace.clone());
                route.is_some_and(has_patched_parent) || is_patched(Kind::Namespace, &namespace)
            }
            _ => false,
        }
    }

    fn hinges(&self, finding: &Finding, item: &Item, route: Option<&Route>, outcome: &Outcome) -> bool {
        let unknowns = self.unknowns;
        let is_about_variable = || finding.texts().any(|text| unknowns.holds_variable(text));
        let is_about_unknown = || finding.texts().any(|text| unknowns.holds_any(text));
        let kind = item.object.as_ref().and_then(|object| Key::TunnelKind.value_on(object.meta()));
        match finding.code {
            Code::MisplacedAnnotation | Code::ReservedPort | Code::IgnoredSetting
                if kind.is_some_and(|kind| unknowns.holds_variable(kind)) =>
            {
                true
            }
            // Their stand-ins are well-formed and distinct, so the fault is in what was written around them.
            Code::InvalidHostname | Code::UnusableHostname | Code::NotSubstituted | Code::DuplicateEntry => false,
            Code::InvalidOrigin | Code::ForbiddenOrigin | Code::MisplacedAnnotation => false,
            Code::WrongProtocol | Code::MissingOrigin | Code::PortLeftOut | Code::RangeNotForwarded => {
                item.has_unknown_protocol
            }
            Code::NothingToExpose if item.reference.kind.is_tunnel() => item.has_unknown_protocol,
            // The real one may have a server for each.
            Code::PortConflict => outcome.request.tunnel.as_ref().is_some_and(|id| {
                self.assumed.contains(&id.reference())
                    && self.plan.backends.of(id.kind).carries().takes_key(Key::Server)
            }),
            Code::AmbiguousTunnel => self.assumed.iter().any(|object| object.kind.is_tunnel()),
            Code::HostnameConflict => self.may_share_a_proxy(finding, outcome),
            Code::RouteNotAttached | Code::OtherListenerPort => route.is_some_and(|route| self.may_attach(route)),
            Code::PolicyDenied => {
                let tunnel = outcome.request.tunnel.as_ref().and_then(|id| self.plan.snapshot().tunnel(id));
                let policy = tunnel.and_then(|tunnel| serde_json::to_string(&tunnel.policy).ok());
                is_about_unknown() || policy.is_some_and(|policy| unknowns.holds_variable(&policy))
            }
            Code::AgentMismatch | Code::AmbiguousGateway | Code::ShadowsWildcard => is_about_unknown(),
            Code::NotAllowed => is_about_variable() || self.lacks_ports,
            Code::GatewayUnusable | Code::IgnoredSetting | Code::ServerNotFound | Code::DeepHostname => {
                is_about_variable()
            }
            code => code.class() == Class::Invalid && is_about_variable(),
        }
    }

    /// Files may not give a proxy's name or port, and then two origins that differ may be one.
    fn may_share_a_proxy(&self, finding: &Finding, outcome: &Outcome) -> bool {
        let Some(tunnel) = outcome.request.tunnel.as_ref().and_then(|id| self.plan.tunnels.get(id)) else {
            return false;
        };
        let refusals = self.conflicts.get(&finding.object).into_iter().flatten();
        refusals.filter(|record| finding.texts().any(|text| text == record.key.name())).any(|record| {
            let Some(held) = tunnel.table.routes.get(&record.key) else { return false };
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
        let namespace = self.plan.lookup().namespace(&route.meta.id.namespace);
        let labels = namespace.map(|namespace| &namespace.labels);
        route.parents.iter().any(|parent| {
            let listeners = match self.plan.snapshot().get(&parent.named) {
                Some(Object::Gateway(gateway)) => &gateway.spec.listeners,
                Some(Object::ListenerSet(set)) => &set.spec.listeners,
                _ => return false,
            };
            let gateway = self.plan.lookup().gateway_for(parent).unwrap_or_default();
            let may_be_one = |a: &str, b: &str| a != b && unknowns.may_equal(a, b);
            may_be_one(&route.meta.id.namespace, &parent.named.namespace)
                || may_be_one(&gateway.namespace, &parent.named.namespace)
                || listeners.iter().any(|listener| {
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

fn route_of(item: &Item) -> Option<&Route> {
    if let Some(Object::Route(route)) = &item.object { Some(route) } else { None }
}

/// Whether the text of a kustomization's setting is one that changes names.
fn renames(alteration: &str) -> bool {
    ["namePrefix", "nameSuffix", "metadata/name", "metadata.name", "transformers"]
        .iter()
        .any(|it| alteration.contains(it))
}

/// Whether a patch that was not applied may replace the very value at fault, as overlays do with placeholders.
fn may_be_overwritten(finding: &Finding, item: &Item) -> bool {
    let key = steps(&finding.field).filter(|step| step.parse::<usize>().is_err()).last().unwrap_or_default();
    let marks = [key, &key.replace('/', "~1"), "\"replacements\"", "\"vars\"", "\"transformers\""];
    let names_it = |text: &Rc<str>| marks.iter().any(|mark| text.contains(mark));
    finding.code != Code::UnknownAnnotation && item.outline.context.altered_by.iter().any(names_it)
}

fn may_come_from_missing_values(finding: &Finding, item: &Item) -> bool {
    item.outline.context.lacks_values
        && finding.code != Code::UnknownAnnotation
        && item.outline.form(&finding.field) == Some(Form::Computed)
}
