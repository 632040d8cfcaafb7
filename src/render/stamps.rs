//! What a source is told: our annotations, and a LoadBalancer's address.

use std::{
    collections::{BTreeSet, HashMap},
    fmt,
    net::IpAddr,
};

use super::{Defaults, default_agent_settings, generated_agent};
use crate::{
    api::{
        AgentSettings, Kind, LoadBalancerAddress, NamespacedName, Object, ObjectRef, Protocol, RouteState, RouteStatus,
        Stamps, conditions,
    },
    finding::{Class, Code, Finding, list, one_line},
    plan::{Outcome, Plan, holds, withdrawal::way_to_stop},
    source::{Claim, RouteKey, is_gateway_copy},
};

/// All annotations of an object share 256 KiB, and are sent with every watch event.
const MAX_PREVIEW_BYTES: usize = 8 * 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Pending,
    Ready,
    Stuck(Code, String),
}

impl Verdict {
    /// As far as the plan can tell.
    fn planned(outcome: &Outcome) -> Verdict {
        let findings = || outcome.report.findings.iter();
        let blocking = findings()
            .filter(|finding| finding.code.class() != Class::Advice)
            .min_by_key(|finding| finding.code.class());
        let why_empty = |finding: &&Finding| {
            outcome.claims.is_empty()
                && matches!(finding.code, Code::ObserveOnly | Code::PortLeftOut | Code::NotOptedIn)
        };
        match blocking.or_else(|| findings().find(why_empty)) {
            Some(finding) => Verdict::Stuck(finding.code, finding.advice()),
            None => Verdict::Pending,
        }
    }

    /// Nothing may read as private, or as done, while one of its former routes is public.
    fn with_notice(self, outcome: &Outcome, notice: Option<String>) -> Verdict {
        match (self, notice) {
            (verdict, None) => verdict,
            (Verdict::Stuck(code, advice), Some(notice)) if outcome.is_source => {
                Verdict::Stuck(code, format!("{advice}; {notice}"))
            }
            (_, Some(notice)) => Verdict::Stuck(Code::StillPublic, notice),
        }
    }
}

/// For an object that is about to be stored.
pub fn verdict_at_admission(plan: &Plan, outcome: &Outcome) -> Verdict {
    if !plan.is_complete {
        return Verdict::Pending;
    }
    let given_up = plan.given_up(outcome);
    let earlier = plan.withdrawing.values().flatten().filter(|route| route.sources.contains(&outcome.report.object));
    Verdict::planned(outcome).with_notice(outcome, notice(outcome, given_up.iter().chain(earlier)))
}

/// A route that only changes its origin or port needs none: its source is Pending meanwhile.
fn notice<'a>(outcome: &Outcome, leaving: impl Iterator<Item = &'a RouteStatus>) -> Option<String> {
    let is_claimed = |route: &RouteStatus| outcome.claims.iter().any(|claim| claim.entry.key == RouteKey::of(route));
    let names: BTreeSet<String> = leaving.filter(|route| !is_claimed(route)).map(RouteStatus::public_name).collect();
    (!names.is_empty()).then(|| format!("still public until the agents have rolled: {}", list(names)))
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Pending => f.write_str("Pending"),
            Verdict::Ready => f.write_str("Ready"),
            Verdict::Stuck(code, advice) => write!(f, "{code}: {advice}"),
        }
    }
}

/// How far each planned route has come, by what its tunnel's status says.
pub struct Progress<'a> {
    plan: &'a Plan,
    records: HashMap<NamespacedName, HashMap<RouteKey, &'a RouteStatus>>,
    /// Each source's former routes that may still be served, with their tunnels.
    leaving: HashMap<&'a ObjectRef, Vec<(&'a NamespacedName, &'a RouteStatus)>>,
}

impl<'a> Progress<'a> {
    pub fn of(plan: &'a Plan) -> Progress<'a> {
        let mut records = HashMap::<_, HashMap<_, _>>::new();
        for (id, tunnel) in &plan.tunnels {
            for record in tunnel.tunnel.status.routes().iter().filter(|record| holds(record)) {
                // A record of how the route used to be says nothing about how it is now.
                if tunnel.table.routes.get(&RouteKey::of(record)).is_some_and(|route| route.status().same_route(record))
                {
                    records.entry(id.clone()).or_default().insert(RouteKey::of(record), record);
                }
            }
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
        let source = &outcome.report.object;
        let leaving = self.leaving.get(source).into_iter().flatten().map(|(_, route)| *route);
        verdict.with_notice(outcome, self.late_notice(source).or_else(|| notice(outcome, leaving)))
    }

    pub fn is_still_public(&self, source: &ObjectRef) -> bool {
        self.leaving.contains_key(source)
    }

    pub fn late_notice(&self, source: &ObjectRef) -> Option<String> {
        let late = || self.leaving.get(source).into_iter().flatten().filter(|(_, route)| !route.reason.is_empty());
        let tunnel = self.plan.snapshot.tunnels.get(late().next()?.0)?;
        let names = list(late().map(|(_, route)| route.public_name()));
        Some(format!("still public, and the withdrawal is late: {names}; {}", way_to_stop(&tunnel.status)))
    }

    /// What the hub and the agents made of the claims that stand.
    pub fn after_planning(&self, outcome: &Outcome) -> Verdict {
        let tunnel = outcome.tunnel.as_ref().and_then(|id| self.plan.tunnels.get_key_value(id));
        let Some((id, tunnel)) = tunnel.filter(|_| !outcome.claims.is_empty()) else { return Verdict::Pending };
        let records = || outcome.claims.iter().map(|claim| self.record(outcome, claim));
        if let Some((code, record)) = records().flatten().find_map(|record| Some((record.reason.parse().ok()?, record)))
        {
            return Verdict::Stuck(code, one_line(&record.message));
        }
        if records().all(|record| record.is_some_and(|record| record.state == RouteState::Ready)) {
            return Verdict::Ready;
        }
        let ready = tunnel.tunnel.status.condition(conditions::READY);
        match ready.filter(|ready| ready.status != "True" && ready.reason != conditions::RECONCILING) {
            None => Verdict::Pending,
            Some(ready) => {
                let code = if tunnel.takeover_pending.is_some() { Code::TakeoverPending } else { Code::TunnelNotReady };
                let describe = format!("kubectl describe twt {} -n {}", id.name, id.namespace);
                Verdict::Stuck(code, format!("tunnel {id} is not ready ({}); see `{describe}`", ready.reason))
            }
        }
    }

    /// Where clients reach the claims that are being served.
    pub fn load_balancer(&self, outcome: &Outcome) -> Vec<LoadBalancerAddress> {
        let served = outcome
            .claims
            .iter()
            .filter_map(|claim| self.record(outcome, claim))
            .filter(|record| record.state == RouteState::Ready);
        let (by_name, by_port): (Vec<&RouteStatus>, Vec<_>) =
            served.partition(|record| record.protocol == Protocol::Https);
        // A port is open on one edge, and a hostname on all of them.
        let mut hosts: Vec<&str> =
            by_port.iter().map(|record| record.address.as_str()).filter(|address| !address.is_empty()).collect();
        if let Some(tunnel) = outcome
            .tunnel
            .as_ref()
            .and_then(|id| self.plan.tunnels.get(id))
            .filter(|_| hosts.is_empty() && !by_name.is_empty())
        {
            hosts.extend(tunnel.tunnel.status.primary_addresses());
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

    fn record(&self, outcome: &Outcome, claim: &Claim) -> Option<&'a RouteStatus> {
        self.records.get(outcome.tunnel.as_ref()?)?.get(&claim.entry.key).copied()
    }
}

/// Whether we keep our annotations current on it. What a controller copied from a Gateway is left alone.
pub fn is_stamped(object: &Object) -> bool {
    object.kind().carries_status() && !matches!(object, Object::Service(service) if is_gateway_copy(service))
}

/// Our annotations as they should be on `object`.
pub fn stamps(plan: &Plan, object: &Object, outcome: &Outcome, verdict: &Verdict, defaults: &Defaults) -> Stamps {
    let has_news = outcome.is_source || matches!(verdict, Verdict::Stuck(Code::StillPublic, _));
    let status = (has_news && object.kind().carries_status()).then(|| verdict.to_string().into());
    let generated_agent = match (object, &outcome.tunnel) {
        (Object::Tunnel(tunnel), _) if tunnel.spec.default_agent.is_some() => {
            preview(plan, &tunnel.meta.id, default_agent_settings(Some(tunnel), None, defaults), &[])
        }
        (_, Some(tunnel)) if outcome.generates_agent && !outcome.claims.is_empty() => {
            // A Gateway's annotations may be copied into pods, which would restart with every new hostname.
            let share = if object.kind() == Kind::Gateway { &[] } else { &outcome.claims[..] };
            preview(plan, tunnel, AgentSettings::default(), share)
        }
        _ => None,
    };
    let last_tunnel = outcome.tunnel.as_ref().filter(|_| outcome.stays_on_tunnel).map(|id| id.to_string().into());
    Stamps { status, generated_agent, last_tunnel }
}

/// Leaves out entries from the end until it fits.
fn preview(plan: &Plan, tunnel: &NamespacedName, settings: AgentSettings, claims: &[Claim]) -> Option<Box<str>> {
    let id =
        plan.tunnels.get(tunnel).map_or_else(|| plan.settings.generated_agent(tunnel), |it| it.generated_agent.clone());
    let mut claims: Vec<&Claim> = claims.iter().collect();
    claims.sort_by_key(|claim| &claim.entry.key);
    let mut counts = std::iter::successors(Some(claims.len()), |count| (*count > 0).then_some(count * 3 / 4));
    counts.find_map(|count| {
        let entries = claims[..count].iter().map(|claim| (&claim.entry, claim.entry.origin.clone()));
        let json = serde_json::to_string(&generated_agent(&id, tunnel, settings.clone(), entries)).ok()?;
        (json.len() <= MAX_PREVIEW_BYTES).then(|| json.into())
    })
}
