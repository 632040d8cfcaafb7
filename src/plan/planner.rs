//! Keeps a plan current by running again only the tasks that a change can affect.
//!
//! A task reads through a [`Lookup`], which notes each topic. Whatever writes a topic queues its readers, but only if
//! the value has changed. A full plan is the same thing, begun with nothing.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use rpds::RedBlackTreeMapSync;

use super::{
    Backends, Lookup, Outcome, Plan, Settings, Snapshot, Table, TunnelPlan,
    bystanders::{Bystander, Opening, Served},
    contest::{Ruling, award},
    contestants::{Contestant, Contestants},
    context::PlanContext,
    facts::Seat,
    gateway_index::{GatewayIndex, Material},
    outcome::{Award, Request},
    postings::Posted,
    proxy::{Search, read_front},
    reach,
    readers::{Readers, Task, Topic},
    request::request,
    tunnel_plan::{plan_tunnel, read_profile, record_of, seats},
    withdrawal::unwanted,
};
use crate::{
    api::{Kind, NamespacedName, ObjectRef, TunnelId},
    finding::Report,
    model::{Address, Hostname, Object},
};

pub struct Planner {
    plan: Plan,
    queue: Queue,
    contestants: HashMap<TunnelId, Contestants>,
    labelled: Posted<ObjectRef, NamespacedName, NamespacedName>,
    listener_sets: Posted<ObjectRef, NamespacedName, ObjectRef>,
    companions: Posted<ObjectRef, TunnelId, ObjectRef>,
    seats: Posted<TunnelId, ObjectRef, Seat>,
    holders: Posted<TunnelId, Address, TunnelId>,
    openings: Posted<TunnelId, (NamespacedName, Hostname), Opening>,
    bystanders: Posted<ObjectRef, (NamespacedName, Served), Bystander>,
}

#[derive(Default)]
struct Queue {
    tasks: BTreeSet<Task>,
    /// Absent for a plan that is made only once.
    readers: Option<Readers>,
    touched: BTreeSet<ObjectRef>,
}

/// What one step of a [`Planner`] did.
pub struct Update {
    /// The objects that changed, or whose outcome did. For a tunnel that includes its plan and its companions.
    pub touched: BTreeSet<ObjectRef>,
    /// Zero when no input had changed.
    pub tasks: usize,
}

pub fn plan(snapshot: &Snapshot, settings: &Settings, backends: &'static Backends) -> Plan {
    let mut planner = Planner { queue: Queue::default(), ..Planner::new(settings, backends) };
    planner.update(snapshot.clone(), snapshot.references());
    // These two are not queued, and nothing is kept to take them back: a large plan has no room for that.
    for route in snapshot.references().filter(|object| object.kind.is_route()) {
        planner.list_bystander(&Task::Bystander(route.clone()), route);
        planner.bystanders = Posted::default();
    }
    snapshot.references().for_each(|object| planner.advise(&Task::Advice(object.clone()), object));
    planner.plan
}

impl Planner {
    pub fn new(settings: &Settings, backends: &'static Backends) -> Planner {
        Planner {
            plan: Plan::incomplete(settings, backends),
            queue: Queue { readers: Some(Readers::default()), ..Queue::default() },
            contestants: HashMap::new(),
            labelled: Posted::default(),
            listener_sets: Posted::default(),
            companions: Posted::default(),
            seats: Posted::default(),
            holders: Posted::default(),
            openings: Posted::default(),
            bystanders: Posted::default(),
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// `changed` holds every object in which the snapshot differs from the last one.
    pub fn update<'a>(&mut self, snapshot: Snapshot, changed: impl IntoIterator<Item = &'a ObjectRef>) -> Update {
        let before = std::mem::replace(&mut self.plan.facts.snapshot, snapshot);
        self.plan.is_complete = true;
        changed.into_iter().for_each(|object| self.take_in(object, &before));
        let mut tasks = 0;
        while let Some(task) = self.queue.tasks.pop_first() {
            tasks += 1;
            match &task {
                Task::Front(object) => self.read_front(&task, object),
                Task::GatewayIndex => self.index_gateways(),
                Task::Profile(tunnel) => self.read_profile(&task, tunnel),
                Task::Record(tunnel) => self.read_record(&task, tunnel),
                Task::Request(object) => self.read_request(&task, object),
                Task::Table(tunnel) => self.fill_table(&task, tunnel),
                Task::Openings(tunnel) => self.list_openings(&task, tunnel),
                Task::Bystander(object) => self.list_bystander(&task, object),
                Task::Advice(object) => self.advise(&task, object),
            }
        }
        Update { touched: std::mem::take(&mut self.queue.touched), tasks }
    }

    /// Queues what depends on the object directly.
    fn take_in(&mut self, object: &ObjectRef, before: &Snapshot) {
        let (facts, queue) = (&mut self.plan.facts, &mut self.queue);
        let (old, new) = (before.get(object), facts.snapshot.get(object));
        queue.touch(object);
        old.into_iter().chain(new).filter_map(Object::own_tunnel).for_each(|tunnel| queue.touch(&tunnel.reference()));
        if before.is_unreadable(object) != facts.snapshot.is_unreadable(object) {
            queue.wake(Topic::Kept);
        } else if old.zip(new).map_or(old.is_none() && new.is_none(), |(old, new)| plans_alike(old, new)) {
            return;
        }
        queue.wake(Topic::Object(object));
        queue.wake(Topic::AllOf(object.kind));
        let live = new.filter(|it| !it.meta().deleting);
        match (object.kind, object.as_tunnel()) {
            (_, Some(tunnel)) => {
                if old.map(|it| it.meta().deleting) != new.map(|it| it.meta().deleting) {
                    queue.wake(Topic::Tunnels(tunnel.kind));
                }
                queue.tasks.extend([Task::Profile, Task::Record, Task::Table].map(|task| task(tunnel.clone())));
            }
            (Kind::Companion(_), _) => {
                let entry = live.and_then(Object::own_tunnel).map(|tunnel| (tunnel, object.clone()));
                for tunnel in self.companions.replace(&mut facts.companions, object, Vec::from_iter(entry)) {
                    queue.wake(Topic::CompanionsOf(&tunnel));
                }
            }
            (Kind::Service, _) => {
                let entry = live.and_then(|it| it.meta().made_for_gateway.clone()).map(|it| (*it, object.id()));
                for gateway in self.labelled.replace(&mut facts.labelled, object, Vec::from_iter(entry)) {
                    queue.wake(Topic::LabelledFor(&gateway));
                    queue.tasks.extend(gateway.namespace.is_empty().then_some(Task::GatewayIndex));
                }
            }
            (Kind::ListenerSet, _) => {
                let gateway = if let Some(Object::ListenerSet(set)) = live { set.gateway() } else { None };
                let entry = Vec::from_iter(gateway.map(|gateway| (gateway, object.clone())));
                for gateway in self.listener_sets.replace(&mut facts.listener_sets, object, entry) {
                    queue.wake(Topic::SetsOf(&gateway));
                }
            }
            (Kind::Gateway, _) => queue.tasks.extend([Task::Front(object.clone()), Task::GatewayIndex]),
            (Kind::IngressClass, _) => queue.tasks.extend([Task::Front(object.clone())]),
            (kind, _) if kind.is_route() => queue.advise_anew(object),
            _ => {}
        }
        queue.tasks.insert(Task::Request(object.clone()));
    }

    fn read_front(&mut self, task: &Task, object: &ObjectRef) {
        let front = self.queue.run(task, &self.plan, |context| {
            let front = live(&self.plan, object)?;
            let gateway = if let Object::Gateway(gateway) = front { Some(&**gateway) } else { None };
            Some(read_front(context, front.meta(), Search { gateway, tunnel: None }, &mut Report::new(object.clone())))
        });
        if set(&mut self.plan.facts.fronts, object, front) {
            self.queue.wake(Topic::Front(object));
            self.queue.tasks.insert(Task::GatewayIndex);
        }
    }

    fn index_gateways(&mut self) {
        let facts = &mut self.plan.facts;
        let index =
            GatewayIndex::of(Material { snapshot: &facts.snapshot, fronts: &facts.fronts, labelled: &facts.labelled });
        index.differences(&facts.gateways).for_each(|name| self.queue.wake(Topic::Indexed(name)));
        if index.has_gateways() != facts.gateways.has_gateways() {
            self.queue.wake(Topic::AnyGateway);
        }
        facts.gateways = index.into();
    }

    fn read_profile(&mut self, task: &Task, id: &TunnelId) {
        let tunnel = self.plan.snapshot().tunnel(id).filter(|tunnel| !tunnel.meta.deleting);
        let profile = self.queue.run(task, &self.plan, |context| Some(Arc::new(read_profile(context, tunnel?))));
        if set(&mut self.plan.facts.profiles, id, profile) {
            self.queue.wake(Topic::Profile(id));
            self.queue.wake(Topic::Tunnels(id.kind));
            self.queue.tasks.insert(Task::Table(id.clone()));
        }
    }

    fn read_record(&mut self, task: &Task, id: &TunnelId) {
        let tunnel = self.plan.snapshot().tunnel(id).cloned();
        let seats = self.queue.run(task, &self.plan, |context| Some(seats(id, &record_of(context, tunnel.as_ref()?))));
        for source in self.seats.replace(&mut self.plan.facts.seats, id, seats.unwrap_or_default()) {
            self.queue.wake(Topic::SeatsOf(&source));
        }
        self.hold(id, tunnel.iter().flat_map(|tunnel| tunnel.confirmed.iter().cloned()));
    }

    fn hold(&mut self, id: &TunnelId, addresses: impl Iterator<Item = Address>) {
        let entries = addresses.map(|address| (address, id.clone())).collect();
        for address in self.holders.replace(&mut self.plan.facts.holders, id, entries) {
            self.queue.wake(Topic::HoldersOf(&address));
        }
    }

    fn read_request(&mut self, task: &Task, object: &ObjectRef) {
        let new = self.queue.run(task, &self.plan, |context| Some(request(context, live(&self.plan, object)?)));
        let waiting = &mut self.plan.facts.waiting;
        if waiting.remove_mut(object) != new.as_ref().is_some_and(|new| new.waits_for_unreadable) {
            self.queue.wake(Topic::Kept);
        }
        if new.as_ref().is_some_and(|new| new.waits_for_unreadable) {
            waiting.insert_mut(object.clone());
        }
        let new = new.filter(Request::says_something).unwrap_or_else(|| Request::new(object.clone()));
        let old = self.plan.outcomes.get(object).map(|outcome| &*outcome.request);
        if old.map_or(!new.says_something(), |old| *old == new) {
            return;
        }
        // The award of a tunnel with no routes of its own is its takeover's, and so its table's to change.
        let keeps_award = object.kind.is_tunnel() && !new.is_source && old.is_none_or(|old| !old.is_source);
        if let Some(tunnel) = old.and_then(Request::contests) {
            self.contestants.entry(tunnel.clone()).or_default().remove(object);
            self.queue.tasks.insert(Task::Table(tunnel.clone()));
        }
        let new = Arc::new(new);
        if let Some(tunnel) = new.contests() {
            self.contestants.entry(tunnel.clone()).or_default().insert(new.clone());
            self.queue.tasks.insert(Task::Table(tunnel.clone()));
        }
        self.change(object, |outcome| {
            outcome.request = new;
            if !keeps_award {
                outcome.award = Award::default();
            }
        });
    }

    fn fill_table(&mut self, task: &Task, id: &TunnelId) {
        let (plan, contestants) = (&self.plan, self.contestants.remove(id).unwrap_or_default());
        let requests = contestants.requests();
        let (planned, withdrawing) = self.queue.run(task, plan, |context| {
            let Some(tunnel) = plan.snapshot().tunnel(id) else { return (None, Vec::new()) };
            let record = record_of(context, tunnel);
            let planned = plan.facts.profiles.get(id).map(|it| plan_tunnel(context, tunnel, it, &record, &requests));
            let withdrawing =
                unwanted(tunnel, &record, planned.as_ref().map_or(&Table::default(), |(it, _)| &it.table));
            (planned, withdrawing)
        });
        let (planned, contestants) = match planned {
            Some((planned, rulings)) => {
                let contestants = self.hand_out(&planned, contestants, rulings);
                (Some(planned), contestants)
            }
            None => (None, contestants),
        };
        let findings = Vec::from_iter(planned.as_ref().and_then(|it| it.takeover_pending.clone()));
        if self.plan.outcomes.get(&id.reference()).is_none_or(|outcome| !outcome.request.is_source) {
            self.change(&id.reference(), |outcome| outcome.award = Award { claims: None, findings });
        }
        self.queue.touch(&id.reference());
        if !contestants.is_empty() {
            self.contestants.insert(id.clone(), contestants);
        }

        // Those that are no longer public need telling as much as those that still are.
        let earlier = self.plan.withdrawing.get(id).into_iter().flatten();
        earlier.flat_map(|record| &record.sources).for_each(|source| self.queue.touch(source));
        set(&mut self.plan.withdrawing, id, Some(withdrawing).filter(|it| !it.is_empty()));
        if let Some((planned, tunnel)) = planned.as_ref().zip(self.plan.snapshot().tunnel(id).cloned())
            && self.plan.snapshot().offline
        {
            // Files have no remote side to say who came first.
            self.hold(id, tunnel.confirmed.iter().cloned().chain(planned.addresses()));
        }
        if set(&mut self.plan.tunnels, id, planned.map(Arc::new)) {
            self.queue.tasks.insert(Task::Openings(id.clone()));
        }
    }

    /// Tells each contestant what became of its claims, and gives back those that a later table will need.
    fn hand_out(&mut self, planned: &TunnelPlan, contestants: Contestants, rulings: Vec<Ruling>) -> Contestants {
        // Files are planned once, and large ones have no room for the claims that were refused.
        let is_last_table = self.plan.snapshot().offline && self.queue.readers.is_none();
        let (mut rulings, mut kept) = (rulings.into_iter(), Vec::new());
        for Contestant { request, has_remarks: had_remarks } in contestants.0 {
            let award = award(&planned.table, &request, &mut rulings, planned.profile.carries);
            let (object, has_remarks) = (request.report.object.clone(), award != Award::default());
            kept.extend(Some(Contestant { request, has_remarks }).filter(|_| !is_last_table));
            if (had_remarks || has_remarks) && self.plan.outcomes.get(&object).is_some_and(|old| old.award != award) {
                self.change(&object, |outcome| {
                    if is_last_table && award.claims.is_some() {
                        Arc::make_mut(&mut outcome.request).claims = Vec::new();
                    }
                    outcome.award = award;
                });
            }
        }
        Contestants(kept)
    }

    fn list_openings(&mut self, task: &Task, id: &TunnelId) {
        let tunnel = self.plan.tunnels.get(id);
        let openings = self.queue.run(task, &self.plan, |context| Some(reach::openings(&context.lookup, tunnel?)));
        for (gateway, name) in self.openings.replace(&mut self.plan.facts.openings, id, openings.unwrap_or_default()) {
            self.queue.wake(Topic::Openings(&gateway, name.as_str()));
        }
    }

    fn list_bystander(&mut self, task: &Task, object: &ObjectRef) {
        let claims_nothing = self.plan.outcomes.get(object).is_none_or(|outcome| outcome.claims().is_empty());
        let route = self.plan.snapshot().route(object).filter(|route| claims_nothing && !route.meta.deleting);
        let entries = self.queue.run(task, &self.plan, |context| Some(reach::as_bystander(&context.lookup, route?)));
        let postings = &mut self.plan.facts.bystanders;
        for (gateway, served) in self.bystanders.replace(postings, object, entries.unwrap_or_default()) {
            self.queue.wake(Topic::Bystanders(&gateway));
            self.queue.wake(Topic::BystandersAt(&gateway, served.as_str()));
            for zone in served.0.iter().flat_map(Hostname::zones) {
                self.queue.wake(Topic::BystandersUnder(&gateway, zone));
            }
        }
    }

    fn advise(&mut self, task: &Task, object: &ObjectRef) {
        let nothing = Outcome::new(object.clone());
        let outcome = self.plan.outcomes.get(object).unwrap_or(&nothing);
        let advice = self.queue.run(task, &self.plan, |it| Some(reach::advice(it, live(&self.plan, object)?, outcome)));
        let advice = advice.unwrap_or_default();
        if outcome.advice != advice {
            self.queue.touch(object);
            self.plan.change_outcome(object, |outcome| outcome.advice = advice);
        }
    }

    /// For a change to what the object claims or is granted.
    fn change(&mut self, object: &ObjectRef, change: impl FnOnce(&mut Outcome)) {
        self.plan.change_outcome(object, change);
        self.queue.touch(object);
        self.queue.advise_anew(object);
    }
}

impl Queue {
    /// Runs the task's rules, and notes what they read.
    fn run<'a, T>(&mut self, task: &Task, plan: &'a Plan, rules: impl FnOnce(&PlanContext<'a>) -> T) -> T {
        let context = plan.context(if self.readers.is_some() { Lookup::noting(&plan.facts) } else { plan.lookup() });
        let result = rules(&context);
        if let Some(readers) = &mut self.readers {
            readers.note(task, context.lookup.into_read());
        }
        result
    }

    fn wake(&mut self, topic: Topic) {
        self.tasks.extend(self.readers.iter().flat_map(|readers| readers.of(&topic)).cloned());
    }

    fn advise_anew(&mut self, object: &ObjectRef) {
        if self.readers.is_some() {
            self.tasks.insert(Task::Advice(object.clone()));
            self.tasks.extend(object.kind.is_route().then(|| Task::Bystander(object.clone())));
        }
    }

    fn touch(&mut self, object: &ObjectRef) {
        self.touched.extend(self.readers.is_some().then(|| object.clone()));
    }
}

fn live<'a>(plan: &'a Plan, object: &ObjectRef) -> Option<&'a Object> {
    plan.snapshot().get(object).filter(|object| !object.meta().deleting)
}

/// Whether no plan could tell the two versions apart.
fn plans_alike(old: &Object, new: &Object) -> bool {
    let (a, b) = (old.meta(), new.meta());
    let same_record = match (old, new) {
        // An inherited one's record is made from all of its status.
        (Object::Tunnel(a), Object::Tunnel(b)) if a.is_inherited || b.is_inherited => false,
        (Object::Tunnel(a), Object::Tunnel(b)) => {
            let (x, y) = (&a.status, &b.status);
            (&x.routes, &x.withdrawing, &x.agents, &a.confirmed) == (&y.routes, &y.withdrawing, &y.agents, &b.confirmed)
        }
        _ => true,
    };
    (a.deleting, &a.created, &a.stamps().last_tunnel) == (b.deleting, &b.created, &b.stamps().last_tunnel)
        && old.same_inputs(new)
        && same_record
}

/// Whether that changed the map.
fn set<K: Ord + Clone, V: PartialEq>(map: &mut RedBlackTreeMapSync<K, V>, key: &K, value: Option<V>) -> bool {
    let changed = map.get(key) != value.as_ref();
    match value {
        Some(value) if changed => map.insert_mut(key.clone(), value),
        None if changed => _ = map.remove_mut(key),
        _ => {}
    }
    changed
}
