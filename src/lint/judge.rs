//! Plans the inventory, and places each finding on its line.

use std::collections::{HashMap, HashSet};

use rpds::RedBlackTreeMapSync;

use super::assume::Assumed;
use super::doubt::{Doubts, is_about_one_value};
use super::inventory::{Inventory, Item};
use super::read::{Form, Outline, Standing};
use super::report::{CheckReport, Diagnostic, strictness};
use super::unchecked::{Reason, Unchecked};
use super::unknown::Unknowns;
use super::{Options, assume, envoy, exposure};
use crate::api::{Kind, ObjectRef};
use crate::finding::{Class, Code, Finding, Strictness};
use crate::model::Object;
use crate::plan::{Outcome, Plan, Snapshot};

/// What is known of the cluster, beyond its objects.
#[derive(Default)]
pub struct Scope<'a> {
    pub cluster: Option<&'a str>,
    /// It may have objects that could not be read.
    pub has_gaps: bool,
    /// If it is a guess which objects are its own: the names of those of every cluster.
    pub defined_elsewhere: Option<&'a HashSet<String>>,
}

pub fn judge(inventory: Inventory, scope: &Scope, options: &Options, report: &mut CheckReport) {
    let Inventory { items, traffic_policies, merging, mut unknowns } = inventory;
    let has_variants =
        options.renderer.is_none() && scope.defined_elsewhere.is_some() || repeats_an_object(&items, &unknowns);
    let mut snapshot = Snapshot::of_files();
    snapshot.merged_classes = merging.classes().into();
    // As with `kubectl apply`, the last definition stands.
    let mut planned = HashMap::<&ObjectRef, &Item>::with_capacity(items.len());
    for item in items.iter().filter(|item| item.is_applied()) {
        if let Some(object) = &item.object {
            snapshot.insert(object.clone());
            planned.insert(&item.reference, item);
        }
    }
    let (mut plan, Assumed { objects: assumed, forgotten_kinds }) = assume::plan(snapshot, options, &mut unknowns);
    for finding in envoy::mismatches(&plan, &traffic_policies, |gateway| Some(&planned.get(gateway)?.labels)) {
        plan.add_finding(finding);
    }
    report.objects += items.iter().filter(|item| item.is_applied() || !item.is_inferred()).count();
    let inferred_from = |source: &ObjectRef| planned.get(source)?.outline.context.inferred_from.as_deref();
    report.exposures.extend(exposure::list(&plan, &unknowns, scope.cluster, inferred_from));
    let absent = assumed.iter().map(|object| (Reason::NotInInput, object.to_string()));
    let wildcards =
        wildcards_of_unknown_reach(&plan).map(|it| (Reason::DependsOnUnknown, format!("the Gateway behind {it}")));
    for (reason, subject) in absent.chain(wildcards) {
        report.unchecked.push(Unchecked::new(reason, unknowns.restore(&subject)).mentioning_us(true));
    }
    let outcomes = std::mem::take(&mut plan.outcomes);
    let doubts = Doubts::new(&plan, outcomes.values().flat_map(Outcome::findings), &unknowns, &assumed, &items);
    let mut judge = Judge { outcomes, plan: &plan, unknowns: &unknowns, doubts, has_variants, scope, options, report };
    for item in &items {
        let planned = planned.get(&item.reference).copied();
        judge.item(item, planned);
        if let Some(finding) =
            forgotten_kinds.get(&item.reference).filter(|_| planned.is_some_and(|it| std::ptr::eq(it, item)))
        {
            judge.add(finding, item, true);
        }
    }
}

/// Those that lead to no Gateway that we know, although a route has a name under them.
fn wildcards_of_unknown_reach(plan: &Plan) -> impl Iterator<Item = &str> {
    let kinds = Kind::STANDARD.into_iter().filter(|kind| kind.is_route());
    let routes = kinds.flat_map(|kind| plan.snapshot().of_kind(kind));
    let hostnames = routes.flat_map(|it| if let Object::Route(route) = it { &route.hostnames[..] } else { &[] });
    let zones: HashSet<_> = hostnames.filter_map(|name| Some(name.split_once('.')?.1)).collect();
    let routes = plan.tunnels.values().flat_map(|tunnel| tunnel.table.routes.values());
    let over_routes =
        routes.filter(move |it| it.entry.key.name().strip_prefix("*.").is_some_and(|it| zones.contains(it)));
    over_routes.filter(|route| plan.gateway_of(route).is_none()).map(|route| route.entry.key.name())
}

/// Overlays and several clusters side by side define one object more than once.
fn repeats_an_object(items: &[Item], unknowns: &Unknowns) -> bool {
    let mut seen = HashSet::new();
    items.iter().filter(|item| item.outline.matters && item.is_applied()).any(|Item { reference, .. }| {
        !seen.insert((reference.kind, unknowns.restore(&reference.namespace), &reference.name))
    })
}

struct Judge<'a> {
    /// Taken from the plan, so that each makes room for its diagnostics.
    outcomes: RedBlackTreeMapSync<ObjectRef, Outcome>,
    plan: &'a Plan,
    unknowns: &'a Unknowns,
    doubts: Doubts<'a>,
    /// The objects may belong to several clusters, so that two which conflict here never meet.
    has_variants: bool,
    scope: &'a Scope<'a>,
    options: &'a Options,
    report: &'a mut CheckReport,
}

impl Judge<'_> {
    /// `planned` is the definition of the same object that the plan holds.
    fn item(&mut self, item: &Item, planned: Option<&Item>) {
        item.findings.iter().for_each(|finding| self.add(finding, item, false));
        let Some(object) = &item.object else { return };
        let is_another =
            |planned: &Item| planned.object != item.object || planned.outline.file() != item.outline.file();
        let outcome = if planned.is_some_and(|planned| std::ptr::eq(planned, item)) {
            self.note_missing_gateways(item, object);
            let outcome = self.outcomes.get(&item.reference).cloned();
            self.outcomes.remove_mut(&item.reference);
            outcome
        } else {
            if item.is_applied() && item.outline.matters && planned.is_some_and(is_another) {
                self.could_not_check(Reason::RepeatedObject, &item.reference.to_string(), item, "metadata.name");
            }
            Some(self.plan.review(object))
        };
        if let Some(outcome) = &outcome {
            // Files do not show whether a route is new, and every selected one would draw this.
            let is_asked_for = self.options.overrides.deny.contains(&Code::AutoPublished);
            let selected = is_asked_for.then(|| outcome.auto_published(&[])).flatten();
            outcome.findings().chain(&selected).for_each(|finding| self.weigh(finding, item, outcome));
        }
    }

    fn weigh(&mut self, finding: &Finding, item: &Item, outcome: &Outcome) {
        let is_annotation = finding.field.starts_with("metadata.annotations");
        let is_mistyped = |other: &Finding| other.field == finding.field && other.code == Code::AnnotationNotAString;
        let is_collection = || item.outline.form(&finding.field).is_none_or(|form| form == Form::Collection);
        let can_tell = match item.outline.standing {
            Standing::Whole => true,
            Standing::Patch => is_annotation && is_about_one_value(finding.code),
            Standing::Unapplied => finding.code.class() == Class::Invalid,
        };
        if !can_tell || is_collection() && item.findings.iter().any(is_mistyped) {
            return;
        }
        if let Some((reason, subject)) = self.doubts.about(finding, item, outcome) {
            return self.could_not_check(reason, &subject, item, &finding.field);
        }
        // Among variants, an object that no file defines is missing from every one of them.
        let is_partial = self.options.partial
            || match finding.missing() {
                Some(missing) => {
                    let is_elsewhere = |defined: &HashSet<String>| defined.contains(&missing.to_string());
                    self.scope.has_gaps || self.scope.defined_elsewhere.is_some_and(is_elsewhere)
                }
                None => self.has_variants,
            };
        self.add(finding, item, is_partial);
        if finding.code == Code::AmbiguousTunnel {
            // A cluster keeps the source on the tunnel that serves it already.
            self.could_not_check(
                Reason::DependsOnUnknown,
                &format!("the tunnel of {}", item.reference),
                item,
                &finding.field,
            );
        }
        if is_partial && matches!(finding.code, Code::TunnelNotFound | Code::AgentNotFound | Code::GatewayNotFound) {
            self.could_not_check(
                Reason::NotInInput,
                &format!("what {} refers to", item.reference),
                item,
                &finding.field,
            );
        }
    }

    /// A Gateway that the input lacks may publish a route that says nothing itself.
    fn note_missing_gateways(&mut self, item: &Item, object: &Object) {
        let Object::Route(route) = object else { return };
        if item.has_experimental_parent {
            let subject = format!("the XListenerSet of {}", item.reference);
            self.could_not_check(Reason::DependsOnUnknown, &subject, item, "spec.parentRefs");
        }
        if self.outcomes.get(&item.reference).is_some_and(|outcome| outcome.request.is_source) {
            return;
        }
        for parent in &route.parents {
            if let Some(missing) = self.plan.lookup().missing_for(parent) {
                self.could_not_check(Reason::NotInInput, &missing.to_string(), item, &parent.field());
            }
        }
    }

    fn add(&mut self, finding: &Finding, item: &Item, is_partial: bool) {
        let may_pass = finding.code == Code::AnnotationNotAString && item.outline.context.may_be_quoted;
        let strictness = if may_pass { Strictness::Suspicion } else { strictness(is_partial) };
        let Some(severity) = self.options.overrides.severity(finding.code, strictness) else { return };
        let mut diagnostic = Diagnostic::new(finding, severity, self.unknowns);
        let is_about_the_value = is_about_one_value(finding.code) && finding.code != Code::UnknownAnnotation;
        let locate = if is_about_the_value { Outline::locate_value } else { Outline::locate };
        diagnostic.location = diagnostic.field.as_deref().map(|it| item.outline.location(&locate(&item.outline, it)));
        diagnostic.clusters.extend(self.scope.cluster.map(str::to_owned));
        if let Some(owner) = &item.outline.context.inferred_from {
            diagnostic.object = Some(owner.to_string());
        }
        self.report.findings.push(diagnostic.into());
    }

    fn could_not_check(&mut self, reason: Reason, subject: &str, item: &Item, field: &str) {
        if item.outline.standing != Standing::Unapplied {
            let span = item.outline.locate(&self.unknowns.restore(field));
            self.report.unchecked.push(item.unchecked(reason, self.unknowns.restore(subject), &span));
        }
    }
}
