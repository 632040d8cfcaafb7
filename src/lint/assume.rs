//! Plans files that hold no tunnel, or no agent, as if the ones that they name existed.

use std::collections::{BTreeSet, HashMap};

use serde_json::json;

use super::Options;
use super::unknown::Unknowns;
use crate::api::{Kind, NamespacedName, ObjectRef, TunnelId};
use crate::finding::{Code, Finding};
use crate::plan::{self, Plan, Snapshot};
use crate::source::Key;

/// What is assumed, with the tunnel that it is or belongs to.
type Assumption = (ObjectRef, TunnelId);

pub struct Assumed {
    pub objects: BTreeSet<ObjectRef>,
    /// What each source that may have forgotten `tunnel-kind` would be told, if the files hold all the tunnels.
    pub forgotten_kinds: HashMap<ObjectRef, Finding>,
}

pub fn plan(mut snapshot: Snapshot, options: &Options, unknowns: &mut Unknowns) -> (Plan, Assumed) {
    let make_plan = |snapshot: &Snapshot| plan::plan(snapshot, &options.settings, options.backends);
    let (mut plan, mut assumed) = (make_plan(&snapshot), BTreeSet::new());
    let forgotten_kinds = forgotten_kinds(&plan);
    // Only a source whose tunnel exists gets as far as its agent.
    for missing in [missing_tunnels, missing_agents] {
        let missing = missing(&plan, unknowns);
        if missing.is_empty() {
            continue;
        }
        // Two plans of a large input would not fit side by side.
        drop(plan);
        for (object, tunnel) in missing.into_iter().filter(|(object, _)| assumed.insert(object.clone())) {
            let metadata = json!({"namespace": object.namespace, "name": object.name});
            let spec = json!({"tunnelRef": {"namespace": tunnel.namespace, "name": tunnel.name}});
            let blank = options.backends.decode(object.kind, &json!({"metadata": metadata, "spec": spec}).to_string());
            if let Ok(blank) = blank {
                snapshot.insert(blank);
            }
        }
        plan = make_plan(&snapshot);
    }
    (plan, Assumed { objects: assumed, forgotten_kinds })
}

fn forgotten_kinds(plan: &Plan) -> HashMap<ObjectRef, Finding> {
    let usual = plan.backends.of(plan.settings.default_kind).carries().kind;
    if plan.tunnels.is_empty() || !has_none(plan, Kind::Tunnel(usual)) {
        return HashMap::new();
    }
    let names_no_kind =
        |source| plan.snapshot().get(source).is_some_and(|it| Key::TunnelKind.value_on(it.meta()).is_none());
    let sources = plan.outcomes.iter().filter(|(source, it)| it.request.kind == Some(usual) && names_no_kind(source));
    let told = sources.filter_map(|(source, outcome)| {
        Some((source.clone(), outcome.findings().find(|it| it.code == Code::TunnelNotFound)?.clone()))
    });
    told.collect()
}

/// Of each kind that the files have no tunnel of.
fn missing_tunnels(plan: &Plan, unknowns: &mut Unknowns) -> Vec<Assumption> {
    let lacking = plan.outcomes.values().filter(|it| it.findings().any(|it| it.code == Code::TunnelNotFound));
    let kinds: BTreeSet<_> = lacking.filter_map(|outcome| outcome.request.kind).collect();
    let mut missing = Vec::new();
    for kind in kinds.into_iter().filter(|kind| has_none(plan, Kind::Tunnel(*kind))) {
        let named = plan.outcomes.values().filter_map(|outcome| outcome.request.tunnel.clone());
        let mut named: BTreeSet<_> = named.filter(|id| id.kind == kind).collect();
        if named.is_empty() {
            let id = NamespacedName::new(unknowns.namespace("<tunnel>".as_ref()), unknowns.variable("<tunnel>"));
            named.insert(TunnelId::new(kind, &id));
        }
        missing.extend(named.into_iter().map(|id| (id.reference(), id)));
    }
    missing
}

fn missing_agents(plan: &Plan, _: &mut Unknowns) -> Vec<Assumption> {
    let named = plan.outcomes.values().filter_map(|outcome| {
        let missing = outcome.findings().filter_map(|finding| finding.missing()).find(|it| it.kind.is_agent())?;
        Some((missing.clone(), outcome.request.tunnel.clone()?))
    });
    named.filter(|(missing, _)| has_none(plan, missing.kind)).collect()
}

fn has_none(plan: &Plan, kind: Kind) -> bool {
    plan.snapshot().of_kind(kind).next().is_none()
}
