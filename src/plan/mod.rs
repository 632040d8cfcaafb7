//! Claims to one route table for each tunnel, with findings. Knows nothing of the hub.
//!
//! [`plan`] judges every object; [`Plan::review`] judges one against a finished plan, by the same rules.

mod agent_entry;
mod agents;
mod attach;
mod elsewhere;
mod exposure;
mod fallback;
mod front;
mod holders;
pub mod naming;
mod proxies;
mod request;
mod routes;
mod settings;
mod snapshot;
mod table;
mod takeover;
mod target;
pub mod withdrawal;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

pub use agent_entry::{AgentEntry, variable_name};
pub use agents::{Agents, Permitted, looks_generated};
pub use exposure::Covered;
pub use holders::{holds, lacks_proxy};
pub use settings::{DefaultPolicy, Settings};
pub use snapshot::Snapshot;
pub use table::{Route, Table};

use self::{
    elsewhere::Elsewhere, exposure::Exposure, front::Front, holders::Candidate, proxies::Proxies, request::Request,
};
use crate::{
    api::{Kind, NamespacedName, Object, ObjectRef, RouteState, RouteStatus, Tunnel, names},
    finding::{Code, Fault, Finding, Report, list},
    source::{Claim, Hostname, Key, Policy, RouteKey, read_tunnel},
};

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// False until the cluster has been read, when only faults in an object itself can be told.
    pub is_complete: bool,
    pub snapshot: Snapshot,
    pub settings: Settings,
    /// Without those that are being deleted.
    pub tunnels: BTreeMap<NamespacedName, TunnelPlan>,
    /// Every object that claims something or has a finding.
    pub outcomes: BTreeMap<ObjectRef, Outcome>,
    /// The routes that are no longer wanted but may still be served, also of tunnels that are being deleted.
    pub withdrawing: BTreeMap<NamespacedName, Vec<RouteStatus>>,
    proxies: Proxies,
    fronts: HashMap<ObjectRef, Front>,
    /// The tunnel on whose record each source stands.
    served_by: HashMap<ObjectRef, NamespacedName>,
    elsewhere: Elsewhere,
    exposure: Exposure,
}

#[derive(Clone, Debug)]
pub struct TunnelPlan {
    pub tunnel: Arc<Tunnel>,
    pub table: Table,
    /// Held on the invite, with no route.
    pub extra_hostnames: BTreeSet<Hostname>,
    /// The routes whose proxy Service is missing. They stay in the table, since it may be back in a moment.
    pub dead_ends: BTreeMap<RouteKey, Fault>,
    /// Those that may run.
    pub agents: Agents,
    /// Where the generated agent is, or would be.
    pub generated_agent: NamespacedName,
    pub needs_generated_agent: bool,
    /// Why the tunnel must be left as the Go operator had it.
    pub takeover_pending: Option<Fault>,
    /// What [`Plan::generates_agent`] says of a source without `agent-ref`.
    without_agent_ref: Result<bool, Fault>,
    policy: Option<Policy>,
    takeover_accepted: bool,
}

/// What became of one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub report: Report,
    /// Whether it asks to be published, itself or through auto-routes, and so is owed a status.
    pub is_source: bool,
    /// The tunnel that it names or falls to, which may not exist.
    pub tunnel: Option<NamespacedName>,
    /// Whether it names no tunnel, and has had routes on this one.
    pub stays_on_tunnel: bool,
    /// The claims that stand, under the names that the table gave them, or that wait for a missing tunnel.
    pub claims: Vec<Claim>,
    /// Whether the generated agent serves it.
    pub generates_agent: bool,
    /// The Gateway whose auto-routes selects it.
    pub selected_by: Option<NamespacedName>,
}

pub fn plan(snapshot: &Snapshot, settings: &Settings) -> Plan {
    let mut plan = Plan { snapshot: snapshot.clone(), is_complete: true, ..Plan::incomplete(settings) };
    plan.proxies = Proxies::of(snapshot);
    plan.fronts = front::read_all(&plan);
    plan.elsewhere = Elsewhere::confirmed(snapshot);
    plan.served_by.reserve(snapshot.tunnels.values().map(|tunnel| tunnel.status.routes().len()).sum());
    for (id, tunnel) in snapshot.tunnels.iter().filter(|(_, tunnel)| !tunnel.meta.deleting) {
        plan.tunnels.insert(id.clone(), plan.open_tunnel(tunnel));
    }
    for agent in snapshot.agents.values().filter(|agent| !agent.meta.deleting) {
        plan.tunnels.entry(agent.tunnel()).and_modify(|tunnel| tunnel.enlist(agent));
    }
    let mut records = BTreeMap::new();
    for (id, tunnel) in &snapshot.tunnels {
        let record = takeover::record(tunnel, plan.tunnels.get(id).map(|work| &work.agents));
        plan.remember_sources(id, &record);
        records.insert(id, record);
    }

    let mut candidates = BTreeMap::<NamespacedName, Vec<Candidate>>::new();
    let mut outcomes = Vec::new();
    let mut unreadable = snapshot.unreadable.clone();
    for object in snapshot.objects().filter(|object| !object.meta().deleting) {
        let mut request = plan.request(&object);
        if request.waits_for_unreadable {
            unreadable.insert(object.reference());
        }
        if let Some((id, tunnel)) = request.outcome.tunnel.as_ref().and_then(|id| Some((id, plan.tunnels.get_mut(id)?)))
        {
            tunnel.table.refused.append(&mut request.refused);
            let claims = request.claims.into_iter().map(|claim| Candidate::new(&object, claim));
            candidates.entry(id.clone()).or_default().extend(claims);
        } else {
            request.outcome.claims = request.claims;
        }
        if request.outcome.is_source || !request.outcome.report.findings.is_empty() {
            outcomes.push((object.reference(), request.outcome));
        }
    }
    plan.outcomes = outcomes.into_iter().collect();

    for (id, record) in &records {
        let mut candidates = candidates.remove(id).unwrap_or_default();
        candidates.extend(holders::kept(record, &unreadable));
        plan.fill_table(id, record, candidates);
        plan.note_withdrawals(id, record);
    }
    exposure::assess(&mut plan);
    plan
}

impl Plan {
    pub fn incomplete(settings: &Settings) -> Plan {
        Plan { settings: settings.clone(), ..Plan::default() }
    }

    /// What would become of `object` if it were stored now. It looks the claims up, and never replans.
    pub fn review(&self, object: &Object) -> Outcome {
        let Request { mut outcome, mut claims, .. } = self.request(object);
        let tunnel = outcome.tunnel.as_ref().and_then(|id| self.tunnels.get_key_value(id));
        claims.retain_mut(|claim| {
            let key = tunnel.map_or_else(
                || Ok(claim.entry.key.clone()),
                |(id, tunnel)| tunnel.table.judge(&outcome.report.object, &claim.entry, self.elsewhere.rivals_of(id)),
            );
            outcome.report.check(&claim.field, key).map(|key| claim.entry.key = key).is_some()
        });
        let route = if let Object::Route(route) = object { Some(&**route) } else { None };
        self.advise(route, tunnel.map(|(_, tunnel)| &tunnel.table), &claims, &mut outcome.report);
        outcome.claims = claims;
        outcome
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.outcomes.values().flat_map(|outcome| &outcome.report.findings)
    }

    pub fn findings_of(&self, object: &ObjectRef) -> &[Finding] {
        self.outcomes.get(object).map_or(&[], |outcome| &outcome.report.findings)
    }

    fn open_tunnel(&self, tunnel: &Arc<Tunnel>) -> TunnelPlan {
        let reading = read_tunnel(tunnel, &mut Report::new(tunnel.meta.id.of_kind(Kind::Tunnel)));
        // Unknown is not absent: a policy that cannot be read withdraws nothing.
        let closed = self.settings.default_policy == DefaultPolicy::SameNamespace && tunnel.spec_error.is_none();
        let generated_agent = self.settings.generated_agent(&tunnel.meta.id);
        TunnelPlan {
            without_agent_ref: self.generates_agent(&tunnel.meta.id, &generated_agent, None),
            tunnel: tunnel.clone(),
            table: Table::default(),
            extra_hostnames: reading.extra_hostnames,
            dead_ends: BTreeMap::new(),
            agents: Agents::default(),
            generated_agent,
            needs_generated_agent: false,
            takeover_pending: None,
            policy: reading.policy.or(closed.then(Policy::default)),
            takeover_accepted: reading.takeover_accepted,
        }
    }

    fn remember_sources(&mut self, tunnel: &NamespacedName, record: &[RouteStatus]) {
        // A tunnel that only refused a source has no claim on it.
        let turned_away = [Code::PolicyDenied, Code::TunnelNotReady].map(Code::as_str);
        for route in record.iter().filter(|route| !turned_away.contains(&route.reason.as_str())) {
            for source in &route.sources {
                // A held port is only a trace of where the source used to be.
                if route.state != RouteState::Held || !self.served_by.contains_key(source) {
                    self.served_by.insert(source.clone(), tunnel.clone());
                }
            }
        }
    }

    fn fill_table(&mut self, id: &NamespacedName, record: &[RouteStatus], candidates: Vec<Candidate>) {
        let Some(tunnel) = self.tunnels.get_mut(id) else { return };
        let rivals = self.elsewhere.rivals_of(id);
        let generated_exists = self.snapshot.agents.contains_key(&tunnel.generated_agent);
        for (candidate, verdict) in holders::contest(&mut tunnel.table, record, candidates, rivals) {
            let Candidate { source, mut claim, .. } = candidate;
            let outcome = self.outcomes.get_mut(&source);
            match (verdict, outcome) {
                (Ok(key), Some(outcome)) => {
                    tunnel.needs_generated_agent |= outcome.generates_agent;
                    claim.entry.key = key;
                    // Most sources have one claim, and a push would make room for four.
                    outcome.claims.reserve_exact(1);
                    outcome.claims.push(claim);
                }
                (Ok(_), None) => tunnel.needs_generated_agent |= generated_exists,
                (Err(fault), outcome) => {
                    tunnel.table.refuse(table::refusal(&claim.entry.key, Some(&claim.entry), &source, &fault));
                    outcome.into_iter().for_each(|outcome| outcome.report.add(&claim.field, fault.clone()));
                }
            }
        }
        tunnel.table.close();
        if self.snapshot.offline {
            // Files have no hub to say who came first.
            self.elsewhere.add_table(id, &tunnel.table);
        } else {
            tunnel.dead_ends = front::dead_ends(&tunnel.table, &self.snapshot);
        }
        if tunnel.tunnel.status.is_inherited() && !tunnel.takeover_accepted {
            tunnel.takeover_pending = takeover::difference(tunnel, record);
        }
        if let Some(fault) = tunnel.takeover_pending.clone() {
            self.report_on(id.of_kind(Kind::Tunnel)).add(Key::Takeover.field(), fault);
        }
    }

    fn note_withdrawals(&mut self, id: &NamespacedName, record: &[RouteStatus]) {
        let Some(tunnel) = self.snapshot.tunnels.get(id) else { return };
        let nothing = Table::default();
        let table = self.tunnels.get(id).map_or(&nothing, |work| &work.table);
        let unwanted = withdrawal::unwanted(&tunnel.status, record, table);
        if !unwanted.is_empty() {
            self.withdrawing.insert(id.clone(), unwanted);
        }
    }

    pub fn report_on(&mut self, object: ObjectRef) -> &mut Report {
        &mut self.outcomes.entry(object.clone()).or_insert_with(|| Outcome::new(object)).report
    }
}

impl Outcome {
    pub fn new(object: ObjectRef) -> Outcome {
        Outcome {
            report: Report::new(object),
            is_source: false,
            tunnel: None,
            stays_on_tunnel: false,
            claims: Vec::new(),
            generates_agent: false,
            selected_by: None,
        }
    }

    /// Tells of the claims that auto-routes makes, apart from those in `before`.
    pub fn auto_published(&self, before: &[Claim]) -> Option<Finding> {
        let gateway = self.selected_by.as_ref()?;
        let is_new = |claim: &&Claim| before.iter().all(|old| old.entry.key != claim.entry.key);
        let added = || self.claims.iter().filter(is_new);
        let message =
            format!("auto-routes on Gateway {gateway} makes {} public", list(added().map(|it| &it.entry.key)));
        let help = format!("set {} to \"false\" to keep it private", names::SWITCH);
        Some(Fault::new(Code::AutoPublished, message, help).at(&self.report.object, &added().next()?.field))
    }
}

impl TunnelPlan {
    pub fn id(&self) -> &NamespacedName {
        &self.tunnel.meta.id
    }

    /// Every hostname that the invite should hold.
    pub fn hostnames(&self) -> BTreeSet<&str> {
        let routed = self.table.routes.keys().filter(|key| key.is_https()).map(|key| &*key.name);
        routed.chain(self.extra_hostnames.iter().map(Hostname::as_str)).collect()
    }

    /// Changes when the work to be done does, but not with a pass's own progress, nor with what is refused.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for meta in self.agents.hand_written.iter().map(|agent| &agent.meta).chain([&self.tunnel.meta]) {
            (&meta.uid, meta.generation).hash(&mut hasher);
        }
        for route in self.table.routes.values() {
            (&route.entry, &route.holder, &route.sharers, &route.own).hash(&mut hasher);
        }
        for (key, fault) in &self.dead_ends {
            (key, &fault.message).hash(&mut hasher);
        }
        (self.needs_generated_agent, self.takeover_pending.as_ref().map(|fault| &fault.message)).hash(&mut hasher);
        hasher.finish()
    }

    /// Changes with the refusals that the status lists.
    pub fn refusals_fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.table.refused.iter().for_each(|it| (it.key(), &it.sources, &it.message).hash(&mut hasher));
        hasher.finish()
    }
}
