//! Which namespaces may publish what on a tunnel.

use std::{ops::RangeInclusive, sync::Arc};

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::{Claim, Entry, Hostname, value};
use crate::{
    api::{PolicyRule, TunnelId},
    finding::{Code, Fault, Report},
};

const ANY: &str = "*";

/// With no rules, only the tunnel's own namespace may use it. A pattern that cannot be read allows nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq)]
struct Rule {
    namespaces: Vec<Arc<str>>,
    hostnames: Vec<Arc<str>>,
    ports: Vec<PortPattern>,
    allow_origin: bool,
    allow_agents: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum PortPattern {
    Any,
    Picked,
    Within(RangeInclusive<u16>),
}

impl Policy {
    pub fn read(written: &[PolicyRule], report: &mut Report) -> Policy {
        let rules = written.iter().enumerate().map(|(index, rule)| {
            let at = format!("spec.policy[{index}]");
            Rule {
                namespaces: read_each(&rule.namespaces, format!("{at}.namespaces"), report, |text| {
                    any_or(text, value::namespace)
                }),
                hostnames: read_each(&rule.hostnames, format!("{at}.hostnames"), report, |text| {
                    any_or(text, |text| Hostname::parse(text).map(Hostname::into_text))
                }),
                ports: read_each(&rule.ports, format!("{at}.ports"), report, PortPattern::parse),
                allow_origin: rule.allow_origin,
                allow_agents: rule.allow_agents,
            }
        });
        Policy { rules: rules.collect() }
    }

    pub fn check_claim(&self, tunnel: &TunnelId, namespace: &str, claim: &Claim) -> Result<(), Fault> {
        let Entry { key, pin, origin, .. } = &claim.entry;
        if !self.grants(tunnel, namespace, |rule| rule.allows(&claim.entry)) {
            return Err(match (key.hostname(), pin) {
                (Some(name), _) => {
                    denied(tunnel, namespace, &format!("claim {key}"), &format!("hostnames: [\"{name}\"]")).about(key)
                }
                (None, Some(pin)) => {
                    denied(tunnel, namespace, &format!("claim port {pin}"), &format!("ports: [\"{pin}\"]")).about(pin)
                }
                (None, None) if claim.entry.options.is_for_visitors() => {
                    denied(tunnel, namespace, "have a private route", "ports: [auto]")
                }
                (None, None) => {
                    let action = format!("claim a port that the {} picks", tunnel.kind.0.remote);
                    denied(tunnel, namespace, &action, "ports: [auto]")
                }
            });
        }
        match &claim.origin_author {
            Some(author) if !self.allows_origin(tunnel, author) => {
                Err(denied(tunnel, author, &format!("choose the origin {origin}"), "allowOrigin: true").about(origin))
            }
            _ => Ok(()),
        }
    }

    pub fn check_agent(&self, tunnel: &TunnelId, namespace: &str) -> Result<(), Fault> {
        if self.grants(tunnel, namespace, |rule| rule.allow_agents) {
            return Ok(());
        }
        Err(denied(tunnel, namespace, "run an agent, which is given the token", "allowAgents: true"))
    }

    /// Whether the namespace may do anything at all.
    pub fn check_namespace(&self, tunnel: &TunnelId, namespace: &str) -> Result<(), Fault> {
        let is_named = self.grants(tunnel, namespace, |_| true);
        is_named.then_some(()).ok_or_else(|| denied(tunnel, namespace, "use it", "hostnames: [...]"))
    }

    pub fn allows_origin(&self, tunnel: &TunnelId, namespace: &str) -> bool {
        self.grants(tunnel, namespace, |rule| rule.allow_origin)
    }

    pub fn allows_hostname(&self, tunnel: &TunnelId, namespace: &str, hostname: &Hostname) -> bool {
        self.grants(tunnel, namespace, |rule| rule.covers(hostname))
    }

    /// By a rule for this very name. A wildcard hands out names, and not parts of a neighbour's.
    pub fn names_hostname(&self, tunnel: &TunnelId, namespace: &str, hostname: &Hostname) -> bool {
        let names_it = |rule: &Rule| rule.hostnames.iter().any(|it| **it == *hostname.as_str());
        self.grants(tunnel, namespace, |rule| !hostname.is_wildcard() && names_it(rule))
    }

    fn grants(&self, tunnel: &TunnelId, namespace: &str, test: impl Fn(&Rule) -> bool) -> bool {
        let is_for = |rule: &Rule| rule.namespaces.iter().any(|listed| **listed == *ANY || **listed == *namespace);
        *tunnel.namespace == *namespace || self.rules.iter().any(|rule| is_for(rule) && test(rule))
    }
}

impl Rule {
    fn covers(&self, hostname: &Hostname) -> bool {
        self.hostnames.iter().any(|pattern| Hostname::is_within(hostname.as_str(), pattern))
    }

    fn allows(&self, entry: &Entry) -> bool {
        if let Some(hostname) = entry.key.hostname() {
            return self.covers(hostname);
        }
        self.ports.iter().any(|pattern| match (pattern, entry.pin) {
            (PortPattern::Any, _) | (PortPattern::Picked, None) => true,
            (PortPattern::Within(range), Some(pin)) => {
                range.contains(&pin.first) && range.contains(pin.numbers().end())
            }
            _ => false,
        })
    }
}

impl PortPattern {
    fn parse(written: &IntOrString) -> Result<PortPattern, Fault> {
        let text = match written {
            IntOrString::Int(number) => number.to_string(),
            IntOrString::String(text) => value::substituted(text)?.to_ascii_lowercase(),
        };
        let (first, last) = text.split_once('-').unwrap_or((&text, &text));
        match (text.as_str(), value::port(first), value::port(last)) {
            (ANY, ..) => Ok(PortPattern::Any),
            ("auto", ..) => Ok(PortPattern::Picked),
            (_, Ok(first), Ok(last)) if first <= last => Ok(PortPattern::Within(first..=last)),
            _ => Err(Fault::new(
                Code::InvalidPort,
                format!("{} is not a port pattern", crate::finding::quote(&text)),
                "write a port, a range such as \"30000-30100\", \"auto\" or \"*\"",
            )
            .about(&text)),
        }
    }
}

fn denied(tunnel: &TunnelId, namespace: &str, action: &str, grant: &str) -> Fault {
    Fault::new(
        Code::PolicyDenied,
        format!("tunnel {tunnel} does not let namespace {namespace} {action}"),
        format!("its owner can add {{namespaces: [{namespace}], {grant}}} to its spec.policy"),
    )
    .about(tunnel)
    .about(namespace)
}

fn any_or(text: &str, parse: impl Fn(&str) -> Result<Arc<str>, Fault>) -> Result<Arc<str>, Fault> {
    if text.trim() == ANY { Ok(ANY.into()) } else { parse(text) }
}

fn read_each<W, T>(written: &[W], at: String, report: &mut Report, parse: impl Fn(&W) -> Result<T, Fault>) -> Vec<T> {
    written
        .iter()
        .enumerate()
        .filter_map(|(index, item)| report.check(format_args!("{at}[{index}]"), parse(item)))
        .collect()
}
