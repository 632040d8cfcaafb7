//! The steps on which the operator has already spoken, in a tunnel's status or on the source.

use super::find::Site;
use crate::{
    api::{RouteState, conditions},
    doctor::{Check, Grade},
    finding::{Class, Code},
    source::opts_out,
};

const NO_OPERATOR: &str = "wait a moment; if it stays so, run `towonel-operator doctor` to check the installation";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hop {
    Source,
    Policy,
    Tunnel,
    Dns,
    Edge,
    Connector,
    Service,
    Endpoints,
    Tls,
}

impl Hop {
    pub fn subject(self) -> &'static str {
        match self {
            Hop::Source => "source",
            Hop::Policy => "policy",
            Hop::Tunnel => "tunnel",
            Hop::Dns => "DNS",
            Hop::Edge => "edge",
            Hop::Connector => "connector",
            Hop::Service => "Service",
            Hop::Endpoints => "endpoints",
            Hop::Tls => "handshake",
        }
    }

    fn of(code: Code) -> Hop {
        use Code::*;
        match code {
            PolicyDenied => Hop::Policy,
            TunnelNotFound | AmbiguousTunnel | TunnelNotReady | TakeoverPending | TableFull | ServerNotFound => {
                Hop::Tunnel
            }
            DnsConflict | ZoneNotFound => Hop::Dns,
            HostnameRefused | PortRefused | PortNotBound | NotAllowed | AccessFailed | BalancerFailed
            | RangesNotEnforced => Hop::Edge,
            AgentNotFound | AgentMismatch | AgentUnavailable | KeyNotFound => Hop::Connector,
            ProxyNotFound | AmbiguousProxy => Hop::Service,
            OriginUnhealthy => Hop::Endpoints,
            TlsNotReady => Hop::Tls,
            _ => Hop::Source,
        }
    }
}

/// The operator's code and words. A source that it does not publish at all has no status, so its own findings count.
fn verdict(site: &Site) -> Option<(Code, String)> {
    let recorded = site.route.as_ref().filter(|_| site.is_recorded);
    match (recorded, site.stamp()) {
        (Some(route), _) => Some((route.reason?, route.message.clone())),
        (None, Some(stamp)) => {
            stamp.split_once(": ").and_then(|(code, words)| Some((Code::named(code)?, words.into())))
        }
        (None, None) => {
            let is_cause =
                |code: Code| code.class() == Class::Invalid || matches!(code, Code::NotOptedIn | Code::HeadlessTwin);
            let finding = site.outcome?.findings().find(|it| is_cause(it.code))?;
            Some((finding.code, finding.advice()))
        }
    }
}

pub(super) fn fault_at(site: &Site, step: Hop) -> Option<Check> {
    // With no route there is nothing to walk, whichever step is at fault.
    let is_due = |code: Code| Hop::of(code) == step || site.route.is_none();
    let (code, words) = verdict(site).filter(|(code, _)| is_due(*code))?;
    let (message, help) = words.split_once("; ").unwrap_or((&words, "`towonel-operator explain` has the reason"));
    Some(Check::failed(Hop::of(code).subject(), format!("{}: {message} [{code}]", site.source), help))
}

/// With the warnings that its last `kubectl apply` drew.
pub(super) fn source(site: &Site) -> Vec<Check> {
    let (subject, source) = (Hop::Source.subject(), &site.source);
    let first = match &site.route {
        Some(route) if site.is_recorded || site.stamp().is_some() => {
            Check::ok(subject, format!("{source} asks for {}", route.public_name()))
        }
        None if site.object.is_some_and(|it| opts_out(it.meta())) => {
            Check::failed(subject, format!("{source} opts out"), "set towonel.io/tunnel to \"true\" to publish it")
        }
        None if site.stamp().is_none() && site.outcome.is_none_or(|it| !it.request.is_source) => Check::failed(
            subject,
            format!("{source} does not ask to be published"),
            "annotate it with towonel.io/tunnel=true, unless a wildcard is meant to cover it",
        ),
        _ => Check::failed(subject, format!("the operator has not published {source} yet"), NO_OPERATOR),
    };
    let advice = site.outcome.iter().flat_map(|it| it.findings());
    // Later steps tell for certain what these only suspect.
    let is_news =
        |code: Code| code.class() == Class::Advice && !matches!(code, Code::OriginNotFound | Code::PlainHttpOrigin);
    let warnings = advice.filter(|it| is_news(it.code)).map(|it| {
        Check::new(Grade::Warning, subject, format!("{} [{}]", it.message, it.code)).help(it.help.to_string())
    });
    [first].into_iter().chain(warnings).collect()
}

pub(super) fn policy(site: &Site) -> Check {
    Check::ok(Hop::Policy.subject(), format!("nothing keeps namespace {} from it", site.source.namespace))
}

pub(super) fn tunnel(site: &Site) -> Check {
    let subject = Hop::Tunnel.subject();
    let Some(tunnel) = site.tunnel else {
        let id = site.tunnel_id.as_ref().map_or("its tunnel".into(), |id| format!("tunnel {id}"));
        return match site.stamp() {
            Some("Ready") => Check::ok(subject, format!("{id} has the route, by the source's status")),
            _ => Check::skipped(subject, format_args!("you cannot see {id}")),
        };
    };
    let id = tunnel.id();
    match tunnel.status.condition(conditions::READY) {
        Some(ready) if ready.status == "True" => Check::ok(subject, format!("{id} is ready")),
        Some(ready) => {
            let message = format!("{id} is not ready ({}): {}", ready.reason, ready.message);
            // Its connectors may go on serving while the remote side's API is down.
            let is_served = site.route.as_ref().is_some_and(|route| route.state == RouteState::Ready);
            Check::new(if is_served { Grade::Warning } else { Grade::Failed }, subject, message)
        }
        None => Check::failed(subject, format!("{id} has not been reconciled"), NO_OPERATOR),
    }
}

pub(super) fn connector(site: &Site) -> Check {
    let subject = Hop::Connector.subject();
    let conditions = site.tunnel.map_or(&[][..], |it| &it.status.conditions);
    let has_later_fault = verdict(site).is_some();
    if let Some(serving) = conditions.iter().find(|it| it.type_ == conditions::SERVING && !has_later_fault)
        && conditions::is_out_of_service(conditions)
        && serving.reason != conditions::WITHDRAWAL_LATE
    {
        return Check::new(Grade::Failed, subject, format!("{} ({})", serving.message, serving.reason));
    }
    let is_ready = match site.route.as_ref().filter(|_| site.is_recorded) {
        Some(route) => route.state == RouteState::Ready,
        None => site.stamp() == Some("Ready"),
    };
    match (is_ready || has_later_fault, site.carries.has_balancers()) {
        (true, true) => Check::ok(subject, "the load balancer has the port"),
        (false, true) => Check::failed(subject, "the load balancer does not have the port yet", NO_OPERATOR),
        (true, false) => Check::ok(subject, "the pods run the route"),
        (false, false) => Check::failed(subject, "the pods do not run the route yet", NO_OPERATOR),
    }
}
