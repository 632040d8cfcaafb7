//! Which findings deny a write, and which only warn.

use std::{cell::LazyCell, collections::HashSet};

use super::response::Response;
use crate::{
    api::{Kind, Object, RouteStatus, Tunnel, names, normal_region},
    finding::{Class, Code, Fault, Finding, Override, Overrides, Report},
    plan::{Outcome, Plan, withdrawal},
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
    if outcome.selected_by.is_some() || matches!(object.kind(), Kind::Tunnel | Kind::Agent) {
        advise_on_change(plan, object, old.as_ref(), &mut outcome);
    }
    let inherited = LazyCell::new(|| {
        let findings = old.as_ref().map(|old| plan.review(old).report.findings);
        findings.into_iter().flatten().map(|finding| identity(&finding)).collect::<HashSet<_>>()
    });
    // A route that carries nothing of ours is not ours to block.
    let may_deny = !object.kind().is_route() || !object.meta().annotations.is_empty();

    let mut faults = Vec::new();
    for finding in &outcome.report.findings {
        let class = finding.code.class();
        let denies = match overrides.of(finding.code) {
            // Before the watches have listed, every other object looks missing.
            _ if class == Class::Dependent && !plan.is_complete => continue,
            Some(Override::Allow) => continue,
            Some(Override::Deny) => true,
            None => class == Class::Invalid,
        };
        count(finding.code);
        if denies && may_deny && !inherited.contains(&identity(finding)) {
            faults.push(finding);
        } else if response.warnings.len() < MAX_REPORTED {
            response.warnings.push(finding.to_string());
        }
    }
    if !faults.is_empty() {
        faults.truncate(MAX_REPORTED);
        return response.deny(&outcome.report.object, &faults);
    }
    // Only a write that is admitted withdraws anything.
    match withdrawal_finding(object, &plan.withdrawn_by(object, &outcome), overrides) {
        Some(finding) if may_deny && overrides.of(finding.code) == Some(Override::Deny) => {
            response.deny(&finding.object, &[&finding])
        }
        Some(finding) => response.warnings.insert(0, finding.to_string()),
        None => {}
    }
}

/// Never denies: a namespace or a release must be able to go.
pub(super) fn judge_deletion(plan: &Plan, object: &Object, overrides: &Overrides, response: &mut Response) {
    let finding = withdrawal_finding(object, &plan.withdrawn_by_deleting(object), overrides);
    response.warnings.extend(finding.map(|finding| finding.to_string()));
}

fn withdrawal_finding(object: &Object, withdrawn: &[RouteStatus], overrides: &Overrides) -> Option<Finding> {
    let fault = withdrawal::warning(withdrawn).filter(|it| overrides.of(it.code) != Some(Override::Allow))?;
    count(fault.code);
    Some(fault.at(&object.reference(), "metadata.name"))
}

fn count(code: Code) {
    metrics::counter!("towonel_operator_review_findings_total", "code" => code.as_str()).increment(1);
}

/// A fault stays the same fault when the list around it is reordered.
fn identity(finding: &Finding) -> (Code, String, String) {
    let field = match finding.field.starts_with("spec.") {
        true => finding.field.replace(|c: char| c.is_ascii_digit(), ""),
        false => finding.field.clone(),
    };
    (finding.code, field, finding.message.clone())
}

/// What only the step from the old object to the new one shows.
fn advise_on_change(plan: &Plan, object: &Object, old: Option<&Object>, outcome: &mut Outcome) {
    match (object, old, &outcome.selected_by) {
        (Object::Tunnel(tunnel), Some(Object::Tunnel(old)), _) => advise_reissue(tunnel, old, &mut outcome.report),
        (Object::Agent(agent), Some(Object::Agent(old)), _) if plan.is_generated(agent) => {
            let (new, old) = (&agent.spec, &old.spec);
            if (&new.services, &new.tcp, &new.udp) != (&old.services, &old.tcp, &old.udp) {
                let message = "a generated agent's route lists are output, and will be put back";
                outcome.report.add(
                    "spec",
                    Fault::new(Code::IgnoredSetting, message, "change the sources, or write an agent of your own"),
                );
            }
        }
        (_, _, Some(_)) => {
            let before = old.map(|old| plan.review(old).claims).unwrap_or_default();
            outcome.report.findings.extend(outcome.auto_published(&before));
        }
        _ => {}
    }
}

fn advise_reissue(tunnel: &Tunnel, old: &Tunnel, report: &mut Report) {
    if old.status.invite_id.is_empty() || tunnel.meta.annotation(names::REISSUE) != old.meta.annotation(names::REISSUE)
    {
        return;
    }
    let (new, old) = (&tunnel.spec, &old.spec);
    let changes = [
        ("spec.region", normal_region(&new.region) != normal_region(&old.region)),
        ("spec.failoverRegions", new.failover_set() != old.failover_set()),
        ("spec.tokenExpiry", new.token_expiry != old.token_expiry),
    ];
    for (field, _) in changes.into_iter().filter(|(_, changed)| *changed) {
        let help = format!("give the annotation {} a new value to replace it", names::REISSUE);
        report.add(field, Fault::new(Code::ReissueNeeded, "the existing invite keeps what it was made with", help));
    }
}
