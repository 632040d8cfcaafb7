//! Plans the inventory, and places each finding on its line.

use std::collections::{HashMap, HashSet};

use super::doubt::{Doubts, is_about_one_value};
use super::inventory::{Inventory, Item};
use super::report::{Diagnostic, Report, Severity};
use super::unchecked::Reason;
use super::unknown::Unknowns;
use super::{Options, assume, envoy, exposure};
use crate::api::{Kind, Object, ObjectRef};
use crate::finding::{Code, Finding};
use crate::plan::{Outcome, Plan, Snapshot};

pub fn judge(inventory: Inventory, options: &Options, report: &mut Report) {
    let Inventory { items, traffic_policies, mut unknowns } = inventory;
    let mut snapshot = Snapshot { offline: true, ..Snapshot::default() };
    // As with `kubectl apply`, the last definition stands.
    let mut planned = HashMap::<&ObjectRef, &Item>::new();
    for item in items.iter().filter(|item| !item.is_patch) {
        if let Some(object) = &item.object {
            snapshot.insert(object.clone());
            planned.insert(&item.reference, item);
        }
    }
    let (mut plan, assumed) = assume::plan(snapshot, &options.settings, &mut unknowns);
    for finding in envoy::mismatches(&plan, &traffic_policies, |gateway| Some(&planned.get(gateway)?.labels)) {
        plan.report_on(finding.object.clone()).findings.push(finding);
    }
    report.objects = items.len();
    report.exposures = exposure::list(&plan, &unknowns);
    for object in &assumed {
        report.could_not_check(Reason::NotInInput, unknowns.restore(&object.to_string()), None);
    }
    for wildcard in wildcards_of_unknown_reach(&plan) {
        report.could_not_check(
            Reason::DependsOnUnknown,
            unknowns.restore(&format!("the Gateway behind {wildcard}")),
            None,
        );
    }
    let mut judge = Judge {
        plan: &plan,
        unknowns: &unknowns,
        doubts: Doubts::new(&plan, &unknowns, &assumed, &items),
        is_partial: options.partial || repeats_an_object(&items, &unknowns),
        options,
        report,
    };
    for item in &items {
        judge.item(item, planned.get(&item.reference).copied());
    }
}

/// Those that lead to no Gateway that we know, although a route has a name under them.
fn wildcards_of_unknown_reach(plan: &Plan) -> impl Iterator<Item = &str> {
    let is_under = |name: &String, zone| name.split_once('.').is_some_and(|(_, rest)| rest == zone);
    let routes = plan.tunnels.values().flat_map(|tunnel| tunnel.table.routes.values());
    routes.filter(|route| route.gateway.is_none()).map(|route| &*route.entry.key.name).filter(move |name| {
        let Some(zone) = name.strip_prefix("*.") else { return false };
        plan.snapshot.routes.values().any(|route| route.hostnames.iter().any(|name| is_under(name, zone)))
    })
}

/// Overlays and several clusters side by side define one object more than once.
fn repeats_an_object(items: &[Item], unknowns: &Unknowns) -> bool {
    let mut seen = HashSet::new();
    items.iter().filter(|item| item.matters() && !item.is_patch).any(|Item { reference, .. }| {
        !seen.insert((reference.kind, unknowns.restore(&reference.namespace), &reference.name))
    })
}

struct Judge<'a> {
    plan: &'a Plan,
    unknowns: &'a Unknowns,
    doubts: Doubts<'a>,
    is_partial: bool,
    options: &'a Options,
    report: &'a mut Report,
}

impl Judge<'_> {
    /// `planned` is the definition of the same object that the plan holds.
    fn item(&mut self, item: &Item, planned: Option<&Item>) {
        item.findings.iter().for_each(|finding| self.add(finding, item));
        let Some(object) = &item.object else { return };
        let reviewed;
        let outcome = if planned.is_some_and(|planned| std::ptr::eq(planned, item)) {
            self.note_missing_gateways(item, object);
            self.plan.outcomes.get(&item.reference)
        } else {
            if !item.is_patch && item.matters() && planned.is_some_and(|planned| planned.object != item.object) {
                self.could_not_check(Reason::RepeatedObject, &item.reference.to_string(), item, "metadata.name");
            }
            reviewed = self.plan.review(object);
            Some(&reviewed)
        };
        if let Some(outcome) = outcome {
            // Files do not show whether a route is new, and every selected one would draw this.
            let is_asked_for = self.options.overrides.deny.contains(&Code::AutoPublished);
            let selected = is_asked_for.then(|| outcome.auto_published(&[])).flatten();
            outcome.report.findings.iter().chain(&selected).for_each(|finding| self.weigh(finding, item, outcome));
        }
    }

    fn weigh(&mut self, finding: &Finding, item: &Item, outcome: &Outcome) {
        let is_annotation = finding.field.starts_with("metadata.annotations");
        let is_mistyped = |other: &Finding| other.field == finding.field && other.code == Code::AnnotationNotAString;
        let is_collection = || item.manifest.root.text_at(&finding.field).is_none();
        if item.is_patch && !(is_annotation && is_about_one_value(finding.code))
            || is_collection() && item.findings.iter().any(is_mistyped)
        {
            return;
        }
        if let Some((reason, subject)) = self.doubts.about(finding, item, outcome) {
            return self.could_not_check(reason, &subject, item, &finding.field);
        }
        self.add(finding, item);
        if finding.code == Code::AmbiguousTunnel {
            // A cluster keeps the source on the tunnel that serves it already.
            self.could_not_check(
                Reason::DependsOnUnknown,
                &format!("the tunnel of {}", item.reference),
                item,
                &finding.field,
            );
        }
        if self.is_partial && matches!(finding.code, Code::TunnelNotFound | Code::AgentNotFound | Code::GatewayNotFound)
        {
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
        if self.plan.outcomes.get(&item.reference).is_some_and(|outcome| outcome.is_source) {
            return;
        }
        for parent in route.parents.iter().filter(|parent| !self.plan.snapshot.gateways.contains_key(&parent.gateway)) {
            self.could_not_check(
                Reason::NotInInput,
                &parent.gateway.of_kind(Kind::Gateway).to_string(),
                item,
                &parent.field(),
            );
        }
    }

    fn add(&mut self, finding: &Finding, item: &Item) {
        let Some(severity) = Severity::of(finding.code, &self.options.overrides, self.is_partial) else { return };
        let mut diagnostic = Diagnostic::new(finding, severity, self.unknowns);
        diagnostic.location = diagnostic.field.as_deref().map(|field| item.locate(field));
        self.report.findings.push(diagnostic);
    }

    fn could_not_check(&mut self, reason: Reason, subject: &str, item: &Item, field: &str) {
        let location = item.locate(&self.unknowns.restore(field));
        self.report.could_not_check(reason, self.unknowns.restore(subject), Some(location));
    }
}
