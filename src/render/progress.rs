//! How far each planned route has come, by what its tunnel's status says.

use std::{
    collections::{BTreeSet, HashMap},
    net::IpAddr,
};

use super::{
    address::{self, listed_urls, urls_of},
    verdict::{Verdict, notice},
};
use crate::{
    api::{LoadBalancerAddress, ObjectRef, RouteState, TunnelId, conditions},
    finding::{Code, list, one_line},
    model::{Claim, Record, RouteKey},
    plan::{Outcome, Plan},
};

pub struct Progress<'a> {
    plan: &'a Plan,
    records: HashMap<&'a TunnelId, HashMap<&'a RouteKey, &'a Record>>,
    /// Each source's former routes that may still be served, with their tunnels.
    leaving: HashMap<&'a ObjectRef, Vec<(&'a TunnelId, &'a Record)>>,
}

impl<'a> Progress<'a> {
    /// It knows only of the routes of these tunnels.
    pub fn of(plan: &'a Plan, tunnels: impl IntoIterator<Item = &'a TunnelId>) -> Progress<'a> {
        let mut records = HashMap::new();
        for id in tunnels {
            let Some((planned, tunnel)) = plan.tunnels.get(id).zip(plan.snapshot().tunnel(id)) else { continue };
            // A record of how the route used to be says nothing about how it is now.
            let is_current = |record: &&Record| {
                record.holds() && planned.table.routes.get(&record.key).is_some_and(|it| it.record().same_route(record))
            };
            let current = || tunnel.status.routes().iter().filter(is_current).map(|it| (&it.key, it)).collect();
            records.entry(id).or_insert_with(current);
        }
        let mut leaving = HashMap::<_, Vec<_>>::new();
        for (id, routes) in &plan.withdrawing {
            for route in routes {
                route.sources.iter().for_each(|source| leaving.entry(source).or_default().push((id, route)));
            }
        }
        Progress { plan, records, leaving }
    }

    pub fn verdict(&self, outcome: &Outcome) -> Verdict {
        let verdict = match Verdict::planned(outcome) {
            Verdict::Pending => self.after_planning(outcome),
            stuck => stuck,
        };
        let source = outcome.object();
        let leaving = self.leaving.get(source).into_iter().flatten().map(|(_, route)| *route);
        verdict.with_notice(outcome, self.late_notice(source).or_else(|| notice(outcome, leaving)))
    }

    pub fn is_still_public(&self, source: &ObjectRef) -> bool {
        self.leaving.contains_key(source)
    }

    pub fn late_notice(&self, source: &ObjectRef) -> Option<String> {
        let late = || self.leaving.get(source).into_iter().flatten().filter(|(_, route)| route.reason.is_some());
        let tunnel = self.plan.snapshot().tunnel(late().next()?.0)?;
        let names = list(late().map(|(_, route)| route.public_name()));
        let still = Record::still(late().map(|(_, route)| *route));
        Some(format!("{still}, and the withdrawal is late: {names}; {}", tunnel.status.way_to_stop()))
    }

    /// What the remote side and the agents made of the claims that stand.
    pub fn after_planning(&self, outcome: &Outcome) -> Verdict {
        let id = outcome.request.tunnel.as_ref().filter(|_| !outcome.claims().is_empty());
        let found = id.and_then(|id| self.plan.tunnels.get(id).zip(self.plan.snapshot().tunnel(id)));
        let Some((planned, tunnel)) = found else { return Verdict::Pending };
        let records = || outcome.claims().iter().map(|claim| self.record(outcome, claim));
        if let Some((code, record)) = records().flatten().find_map(|record| Some((record.reason?, record))) {
            return Verdict::Stuck(code, one_line(&record.message));
        }
        if records().all(|record| record.is_some_and(|record| record.state == RouteState::Ready)) {
            return Verdict::Ready;
        }
        let ready = tunnel.status.condition(conditions::READY);
        match ready.filter(|ready| ready.status != "True" && ready.reason != conditions::RECONCILING) {
            None => Verdict::Pending,
            Some(ready) => {
                let (id, pending) = (planned.id(), planned.takeover_pending.as_ref());
                let code = pending.map_or(Code::TunnelNotReady, |finding| finding.code);
                let describe = format!("kubectl describe {} {} -n {}", id.kind.0.short, id.name, id.namespace);
                Verdict::Stuck(code, format!("tunnel {id} is not ready ({}); see `{describe}`", ready.reason))
            }
        }
    }

    /// A URL enters when its route is served, and stays for as long as that route is wanted or may be served.
    pub fn address(&self, outcome: &Outcome, before: Option<&str>) -> Option<Box<str>> {
        let (known, mut urls) = (listed_urls(before), BTreeSet::new());
        let mut add = |tunnel: &TunnelId, route: &Record, is_served: bool| {
            let all = urls_of(route, self.plan.backends.of(tunnel.kind).carries());
            urls.extend(all.into_iter().filter(|url| is_served || known.contains(url.as_str())));
        };
        for (tunnel, claim) in
            outcome.request.tunnel.iter().flat_map(|id| outcome.claims().iter().map(move |it| (id, it)))
        {
            match self.record(outcome, claim) {
                Some(record) => add(tunnel, record, record.state == RouteState::Ready),
                None if known.is_empty() => {}
                None => self.stored(outcome, claim).into_iter().for_each(|earlier| add(tunnel, earlier, false)),
            }
        }
        self.leaving.get(outcome.object()).into_iter().flatten().for_each(|(tunnel, route)| add(tunnel, route, false));
        address::stamp(&urls)
    }

    /// Where clients reach the claims that are being served.
    pub fn load_balancer(&self, outcome: &Outcome) -> Vec<LoadBalancerAddress> {
        let served = outcome
            .claims()
            .iter()
            .filter_map(|claim| {
                let earlier = || claim.entry.options.balanced.as_ref().and_then(|_| self.stored(outcome, claim));
                self.record(outcome, claim).or_else(earlier)
            })
            // A Service's own address stays its own through a fault, and DNS records with it.
            .filter(|record| record.state == RouteState::Ready || record.options.balanced.is_some());
        let (by_name, by_port): (Vec<&Record>, Vec<_>) = served.partition(|record| !record.key.is_port());
        // A hostname with no address of its own is served at all of the tunnel's.
        let mut hosts: Vec<&str> = by_port.iter().chain(&by_name).flat_map(|record| record.addresses()).collect();
        let tunnel = outcome.request.tunnel.as_ref().and_then(|id| self.plan.snapshot().tunnel(id));
        if let Some(tunnel) = tunnel.filter(|_| hosts.is_empty() && !by_name.is_empty()) {
            hosts.extend(tunnel.public_addresses.iter().map(String::as_str));
        }
        hosts.sort_unstable();
        hosts.dedup();
        let address = |host: &str| match host.parse::<IpAddr>() {
            // In the default mode, kube-proxy would capture all in-cluster traffic to the edge's address.
            Ok(_) => LoadBalancerAddress { ip: Some(host.into()), ip_mode: Some("Proxy".into()), hostname: None },
            Err(_) => {
                LoadBalancerAddress { hostname: Some(host.to_ascii_lowercase()), ..LoadBalancerAddress::default() }
            }
        };
        hosts.into_iter().map(address).collect()
    }

    /// The claim's record, even if it tells of how the route used to be.
    fn stored(&self, outcome: &Outcome, claim: &Claim) -> Option<&'a Record> {
        let tunnel = self.plan.snapshot().tunnel(outcome.request.tunnel.as_ref()?)?;
        tunnel.status.routes().iter().find(|it| it.key == claim.entry.key)
    }

    fn record(&self, outcome: &Outcome, claim: &Claim) -> Option<&'a Record> {
        self.records.get(outcome.request.tunnel.as_ref()?)?.get(&claim.entry.key).copied()
    }
}
