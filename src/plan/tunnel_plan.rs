//! One tunnel's plan, and the steps that make it.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    AgentChoice, DefaultPolicy, Handover, Profile, Table,
    contest::{Ruling, contest, kept_requests},
    context::PlanContext,
    facts::Seat,
    origins::dead_ends,
    outcome::Request,
    table::Limits,
};
use crate::{
    api::{ObjectRef, RouteState, TunnelId},
    finding::{Code, Fault, Finding, Report},
    model::{Address, Policy, Ports, Record, RouteKey, Tunnel, fingerprint},
};

#[derive(Clone, Debug, PartialEq)]
pub struct TunnelPlan {
    pub profile: Arc<Profile>,
    pub table: Table,
    /// The routes whose proxy cannot answer. They stay in the table, since it may be back in a moment.
    pub dead_ends: BTreeMap<RouteKey, Fault>,
    pub needs_generated_agent: bool,
    /// Why an inherited tunnel must be left as it was found.
    pub takeover_pending: Option<Finding>,
    /// Changes when the work to be done does, but not with a pass's own progress, nor with what is refused.
    pub fingerprint: u64,
    /// Changes with the refusals that the status lists.
    pub refusals_fingerprint: u64,
}

impl TunnelPlan {
    pub fn id(&self) -> &TunnelId {
        &self.profile.id
    }

    /// Every hostname that the remote side should hold.
    pub fn hostnames(&self) -> BTreeSet<&str> {
        self.table.hostnames(&self.profile)
    }

    /// What its routes occupy, as if the remote side had granted them all.
    pub(super) fn addresses(&self) -> impl Iterator<Item = Address> {
        self.table.routes.iter().flat_map(|(key, route)| {
            let ports = route.ports.into_iter().flat_map(Ports::numbers);
            let ports = ports.flat_map(|number| self.profile.addresses_of(&route.servers, key.protocol(), number));
            key.hostname().filter(|it| !it.is_any()).cloned().map(Address::Hostname).into_iter().chain(ports)
        })
    }
}

pub(super) fn read_profile(context: &PlanContext, tunnel: &Tunnel) -> Profile {
    let (id, rules) = (tunnel.id(), context.backends.of(tunnel.kind));
    // Its request has the findings.
    let report = &mut Report::new(id.reference());
    let is_readable = tunnel.spec_error.is_none();
    // Unknown is not absent: a policy that cannot be read withdraws nothing.
    let is_closed = is_readable && context.settings.default_policy == DefaultPolicy::SameNamespace;
    let held = tunnel.status.routes().iter().filter(|record| record.holds());
    let held = held.flat_map(|record| record.sources.iter().map(|source| (source.clone(), record.key.clone())));
    let generated_agent = rules.generated_agent(&id, context.settings);
    Profile {
        carries: rules.carries(),
        extra_hostnames: rules.read_tunnel(tunnel, context.settings, report),
        pool: rules.read_pool(tunnel, &context.lookup, context.settings, report),
        balancers: rules.read_balancers(tunnel),
        recorded_agents: tunnel.status.agents.clone(),
        is_default: tunnel.is_default,
        created: tunnel.meta.created.clone(),
        policy: tunnel.policy.as_deref().map(|rules| Policy::read(rules, report)).or(is_closed.then(Policy::default)),
        without_agent_ref: (generated_agent.as_ref())
            .map_or(Ok(AgentChoice::Generated), |agent| rules.find_agent(&context.lookup, &id, agent, None)),
        frozen: (!is_readable).then(|| held.collect()),
        generated_agent,
        id,
    }
}

/// Who holds what: `status.routes`, or what stands in for it before the first write.
pub(super) fn record_of<'a>(context: &PlanContext, tunnel: &'a Tunnel) -> Cow<'a, [Record]> {
    match handover(context, tunnel) {
        Some(handover) => context.backends.of(tunnel.kind).inherited_record(&handover).into(),
        None => tunnel.status.routes().into(),
    }
}

fn handover<'a>(PlanContext { lookup, .. }: &PlanContext<'a>, tunnel: &'a Tunnel) -> Option<Handover<'a>> {
    let id = tunnel.id();
    tunnel.is_inherited.then(|| Handover {
        tunnel,
        profile: lookup.profile(&id),
        companions: lookup.companions(&id).collect(),
    })
}

pub(super) fn seats(tunnel: &TunnelId, record: &[Record]) -> Vec<(ObjectRef, Seat)> {
    // A tunnel that only refused a source has no claim on it.
    let seated = record.iter().filter(|route| !matches!(route.reason, Some(Code::PolicyDenied | Code::TunnelNotReady)));
    let seats = seated.flat_map(|route| {
        let seat = Seat { tunnel: tunnel.clone(), is_former: route.state == RouteState::Held };
        route.sources.iter().map(move |source| (source.clone(), seat.clone()))
    });
    seats.collect()
}

/// Also gives a ruling on each claim of each request.
pub(super) fn plan_tunnel(
    context: &PlanContext,
    tunnel: &Tunnel,
    profile: &Arc<Profile>,
    record: &[Record],
    requests: &[&Request],
) -> (TunnelPlan, Vec<Ruling>) {
    let (lookup, rules) = (&context.lookup, context.backends.of(tunnel.kind));
    let (is_unreadable, own) = (lookup.kept(), tunnel.spec_error.as_ref().map(|_| tunnel.id().reference()));
    let kept = kept_requests(record, |source| is_unreadable(source) || Some(source) == own.as_ref());
    let all: Vec<&Request> = requests.iter().copied().chain(&kept).collect();
    let limits = Limits { tunnel: profile, carrier: rules, lookup, confirmed: tunnel.confirmed.iter().collect() };
    let (table, rulings) = contest(record, &all, &limits);

    let askers = all.iter().flat_map(|request| request.claims.iter().map(move |_| request));
    let has_generated_agent = || profile.generated_agent.as_ref().is_none_or(|agent| lookup.object(agent).is_some());
    // What cannot be read may have relied on it.
    let needs_generated_agent = (askers.zip(&rulings).filter(|(_, ruling)| ruling.is_ok()))
        .any(|(request, _)| request.needs_generated_agent || !request.is_source && has_generated_agent());

    let dead_ends = if lookup.is_offline() { BTreeMap::new() } else { dead_ends(lookup, &table) };
    let takeover_pending = handover(context, tunnel).and_then(|it| rules.check_takeover(&it, record, &table));
    let routes: Vec<_> =
        table.routes.values().map(|it| (&it.entry, &it.holder, &it.sharers, &it.own, &it.servers)).collect();
    let refusals: Vec<_> = table.refused.iter().map(|it| (&it.key, &it.sources, &it.message)).collect();
    let plan = TunnelPlan {
        fingerprint: fingerprint((routes, &dead_ends, needs_generated_agent, &takeover_pending)),
        refusals_fingerprint: fingerprint(refusals),
        profile: profile.clone(),
        table,
        dead_ends,
        needs_generated_agent,
        takeover_pending,
    };
    (plan, rulings)
}
