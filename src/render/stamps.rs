//! Stamps are the annotations that we write on other people's objects.

use super::Verdict;
use crate::{
    api::{Kind, Stamps, TunnelId},
    finding::Code,
    model::{Claim, Object},
    plan::{Outcome, Plan},
    source::is_gateway_copy,
};

/// All annotations of an object share 256 KiB, and are sent with every watch event.
const MAX_PREVIEW_BYTES: usize = 8 * 1024;

/// Whether we keep our annotations current on it. What a controller copied from a Gateway is left alone.
pub fn is_stamped(object: &Object) -> bool {
    object.kind().carries_status() && !matches!(object, Object::Service(service) if is_gateway_copy(service))
}

/// Our annotations as they should be on `object`, but for the address, which only the reconciler can tell.
pub fn stamps(plan: &Plan, object: &Object, outcome: &Outcome, verdict: &Verdict) -> Stamps {
    let request = &outcome.request;
    let has_news = request.is_source || matches!(verdict, Verdict::Stuck(Code::StillPublic, _));
    let status = (has_news && object.kind().carries_status()).then(|| verdict.to_string().into());
    let generated_agent = match (object, &request.tunnel) {
        (Object::Tunnel(tunnel), _) => preview(plan, object, &tunnel.id(), &[]),
        (_, Some(tunnel)) if request.needs_generated_agent && !outcome.claims().is_empty() => {
            // A Gateway's annotations may be copied into pods, which would restart with every new hostname.
            preview(plan, object, tunnel, if object.kind() == Kind::Gateway { &[] } else { outcome.claims() })
        }
        _ => None,
    };
    let last_tunnel = request.tunnel.as_ref().filter(|_| request.stays_on_tunnel).map(|id| id.to_string().into());
    let last_tunnel = last_tunnel.or_else(|| plan.private_stamp(object, outcome));
    Stamps { status, generated_agent, address: None, last_tunnel }
}

/// Leaves out entries from the end until it fits.
fn preview(plan: &Plan, on: &Object, tunnel: &TunnelId, claims: &[Claim]) -> Option<Box<str>> {
    let rules = plan.backends.of(tunnel.kind);
    let known = plan.profile(tunnel).map(|profile| profile.generated_agent.clone());
    let agent = known.unwrap_or_else(|| rules.generated_agent(tunnel, &plan.settings))?;
    let mut entries: Vec<_> = claims.iter().map(|claim| &claim.entry).collect();
    entries.sort_by_key(|entry| &entry.key);
    let counts = std::iter::successors(Some(entries.len()), |count| (*count > 0).then_some(count * 3 / 4));
    let mut previews = counts.map_while(|count| rules.preview(on, tunnel, &agent, &entries[..count], &plan.settings));
    previews.find(|json| json.len() <= MAX_PREVIEW_BYTES).map(Into::into)
}
