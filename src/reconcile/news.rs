//! What an object is to be told, in a patch and in Events. All of it follows from the plan.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::events::reason;
use crate::{
    api::{Kind, Stamps, conditions},
    finding::{Code, list},
    model::Object,
    plan::{Outcome, Plan},
    render::{Progress, Verdict, is_stamped, listed_urls, stamps},
};

#[derive(Debug, PartialEq)]
pub(super) struct Patch {
    pub subresource: Option<&'static str>,
    pub body: Value,
    /// The reasons and messages of the Events that tell of it, once it is written.
    pub events: Vec<(&'static str, String)>,
}

/// Whether it can have anything to be told.
pub(super) fn is_concerned(plan: &Plan, progress: &Progress, object: &Object) -> bool {
    let reference = object.reference();
    object.kind().is_ours()
        || object.meta().has_stamps()
        || plan.outcomes.contains_key(&reference)
        || progress.is_still_public(&reference)
        || matches!(object, Object::Service(service) if plan.backends.carriers.balancing(service).is_some())
}

/// One write at a time. Its echo brings the next.
pub(super) fn next_patch(plan: &Plan, progress: &Progress, object: &Object, outcome: &Outcome) -> Option<Patch> {
    let meta = object.meta();
    if !is_stamped(object) && object.kind() != Kind::Gateway || meta.deleting {
        return None;
    }
    let verdict = progress.verdict(outcome);
    let is_passing = matches!(verdict, Verdict::Pending | Verdict::Stuck(Code::AgentUnavailable, _));
    if let Object::Service(service) = object
        && plan.backends.carriers.balancing(service).is_some()
        && let addresses = progress.load_balancer(outcome)
        && *service.status.load_balancer.ingress != addresses
        // An address that came and went with each change would take DNS records with it.
        && !(addresses.is_empty() && is_passing && !outcome.claims().is_empty())
        && !(addresses.is_empty() && progress.is_still_public(outcome.object()))
    {
        let body = json!({"status": {"loadBalancer": {"ingress": addresses}}});
        return Some(Patch { subresource: Some("status"), body, events: Vec::new() });
    }
    let before = meta.stamps().address.as_deref();
    let address = is_stamped(object).then(|| progress.address(outcome, before)).flatten();
    let wanted = Stamps { address, ..stamps(plan, object, outcome, &verdict) };
    // Each write to a Gateway may restart its proxies, so only staying on its tunnel is worth one.
    if object.kind() == Kind::Gateway && wanted.last_tunnel == meta.stamps().last_tunnel {
        return None;
    }
    let body = || json!({"metadata": {"annotations": BTreeMap::from(wanted.by_key())}});
    (wanted != *meta.stamps()).then(|| Patch {
        subresource: None,
        body: body(),
        events: changes(before, wanted.address.as_deref()),
    })
}

fn changes(before: Option<&str>, after: Option<&str>) -> Vec<(&'static str, String)> {
    let (before, after) = (listed_urls(before), listed_urls(after));
    let told =
        [("Published", "clients reach it at", &after - &before), ("Withdrawn", "it no longer has", &before - &after)];
    let changed = told.into_iter().filter(|(.., urls)| !urls.is_empty());
    changed.map(|(reason, words, urls)| (reason, format!("{words} {}", list(urls)))).collect()
}

/// The reasons and messages of its warning Events.
pub(super) fn warnings(progress: &Progress, object: &Object, outcome: &Outcome) -> Vec<(String, String)> {
    // A tunnel's conditions say these already.
    let is_news = |code: Code| ![Code::TakeoverPending, Code::UnreadableObject].contains(&code);
    let mut by_code = BTreeMap::new();
    for finding in outcome.findings().filter(|finding| is_news(finding.code)) {
        by_code.entry(finding.code).or_insert((finding, 0)).1 += 1;
    }
    let mut warnings = Vec::new();
    for (code, (first, count)) in by_code {
        let others = if count > 1 { format!(" (and {} more like it)", count - 1) } else { String::new() };
        warnings.push((reason(code, &first.field), format!("{first}{others}")));
    }
    let late = progress.late_notice(outcome.object()).map(|notice| Verdict::Stuck(Code::StillPublic, notice));
    for verdict in late.into_iter().chain([progress.after_planning(outcome)]) {
        if let Verdict::Stuck(code, advice) = verdict {
            warnings.push((reason(code, ""), format!("{advice} [{code}]")));
        }
    }
    let states = match object {
        Object::Tunnel(tunnel) => &tunnel.status.conditions[..],
        Object::Companion(companion) => &companion.conditions[..],
        _ => &[],
    };
    let states = states.iter().filter(|condition| conditions::needs_attention(condition));
    warnings.extend(states.map(|condition| (condition.reason.clone(), condition.message.clone())));
    warnings
}
