//! Which findings deny a write, and which only warn.

use std::{
    cell::{LazyCell, RefCell},
    collections::{HashMap, HashSet},
};

use metrics::Counter;

use super::response::Response;
use crate::{
    api::Kind,
    finding::{Class, Code, Finding, Overrides, Report, Severity, Strictness, Subject},
    model::{Object, Record},
    plan::{Outcome, Plan, impact},
};

/// Past this, an answer would be too long to read or to log.
const MAX_REPORTED: usize = 100;

pub(super) fn judge(
    plan: &Plan,
    object: &Object,
    old: impl FnOnce() -> Option<Object>,
    overrides: &Overrides,
    response: &mut Response,
) {
    let mut outcome = plan.review(object);
    // Most reviews are clean, and never need the old object.
    let old = LazyCell::new(old);
    if outcome.request.selected_by.is_some() || object.kind().is_ours() {
        outcome.add(advice_on_change(plan, object, old.as_ref(), &outcome));
    }
    let opened = [impact::guards_removed(plan, object, &outcome), impact::made_public(plan, &outcome)];
    outcome.add(opened.into_iter().flatten().map(|fault| fault.at(&object.reference(), "metadata.name")));
    let inherited = LazyCell::new(|| {
        let before = old.as_ref().map(|old| plan.review(old));
        before.iter().flat_map(Outcome::findings).map(identity).collect::<HashSet<_>>()
    });
    // What carries nothing of ours is not ours to block.
    let is_shared_kind = object.kind().is_route() || object.kind() == Kind::ListenerSet;
    let may_deny = !is_shared_kind || !object.meta().annotations.is_empty();

    let mut faults = Vec::new();
    // Before the watches have listed, every other object looks missing.
    for finding in outcome.findings().filter(|finding| plan.is_complete || finding.code.class() != Class::Dependent) {
        let Some(severity) = weigh(finding.code, overrides) else { continue };
        if severity == Severity::Error && may_deny && !inherited.contains(&identity(finding)) {
            faults.push(finding);
        } else if response.warnings.len() < MAX_REPORTED {
            response.warnings.push(finding.to_string());
        }
    }
    if !faults.is_empty() {
        faults.truncate(MAX_REPORTED);
        return response.deny(outcome.object(), &faults);
    }
    // Only a write that is admitted withdraws anything.
    match withdrawal(object, &impact::of_storing(plan, object, &outcome), overrides) {
        Some((finding, Severity::Error)) if may_deny => response.deny(&finding.object, &[&finding]),
        Some((finding, _)) => response.warnings.insert(0, finding.to_string()),
        None => {}
    }
}

/// Never denies: a namespace or a release must be able to go.
pub(super) fn judge_deletion(plan: &Plan, object: &Object, overrides: &Overrides, response: &mut Response) {
    let told = match object {
        Object::Tunnel(tunnel) => plan.backends.of(tunnel.kind).check_deletion(tunnel, &plan.lookup()),
        _ => None,
    };
    if told.as_ref().is_none_or(|fault| fault.code != Code::StillPublic) {
        let found = withdrawal(object, &impact::of_deleting(plan, object), overrides);
        response.warnings.extend(found.map(|(finding, _)| finding.to_string()));
    }
    let told = told.filter(|fault| weigh(fault.code, overrides).is_some());
    response.warnings.extend(told.map(|fault| fault.at(&object.reference(), "metadata.name").to_string()));
}

fn withdrawal(object: &Object, withdrawn: &[Record], overrides: &Overrides) -> Option<(Finding, Severity)> {
    let fault = impact::warning(withdrawn)?;
    let severity = weigh(fault.code, overrides)?;
    Some((fault.at(&object.reference(), "metadata.name"), severity))
}

/// Also counts the finding, unless it is allowed.
fn weigh(code: Code, overrides: &Overrides) -> Option<Severity> {
    thread_local! {
        // Finding a counter in the registry takes longer than most checks.
        static COUNTERS: RefCell<HashMap<Code, Counter>> = RefCell::default();
    }
    let severity = overrides.severity(code, Strictness::ObjectAlone)?;
    let register = || metrics::counter!("towonel_operator_review_findings_total", "code" => code.as_str());
    COUNTERS.with_borrow_mut(|counters| counters.entry(code).or_insert_with(register).increment(1));
    Some(severity)
}

/// A fault stays the same fault when the list around it is reordered.
fn identity(finding: &Finding) -> (Code, String, Vec<Subject>) {
    let field = match finding.field.starts_with("spec.") {
        true => finding.field.replace(|c: char| c.is_ascii_digit(), ""),
        false => finding.field.clone(),
    };
    let subjects = finding.subjects.iter().filter(|subject| !matches!(subject, Subject::Candidate(_)));
    (finding.code, field, subjects.cloned().collect())
}

/// What only the step from the old object to the new one shows.
fn advice_on_change(plan: &Plan, object: &Object, old: Option<&Object>, outcome: &Outcome) -> Vec<Finding> {
    let Some(tunnel) = object.own_tunnel() else {
        let before = old.map(|old| plan.review(old));
        return Vec::from_iter(outcome.auto_published(before.as_ref().map_or(&[], Outcome::claims)));
    };
    let mut report = Report::new(object.reference());
    if let Some(old) = old {
        plan.backends.of(tunnel.kind).check_change(old, object, plan.profile(&tunnel), &plan.lookup(), &mut report);
    }
    report.findings
}
