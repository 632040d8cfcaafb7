//! What a visitor gets: from DNS, then Access, then a connector.

use super::ingress::Config;
use super::{Application, Connector, Decision, Record, State, TEAM};

#[derive(Clone, Debug, PartialEq)]
pub enum Visit {
    NoRecord,
    /// The record is no proxied CNAME to a tunnel.
    NotTunnel,
    LoginPage,
    NoConnector,
    /// From cloudflared itself: an `http_status` rule, 403 from a rule's `access`, or 503 with no configuration.
    Status(u16),
    /// The `service` of the rule that matched.
    Origin(String),
}

impl State {
    /// Where connectors differ, this goes through the one that is furthest behind.
    pub fn visit(&self, hostname: &str, path: &str, logged_in: bool) -> Visit {
        self.visits(hostname, path, logged_in).swap_remove(0)
    }

    /// Every outcome that a visitor might get, whichever connector is picked.
    /// One who is logged in has a token for the application that covers the request, and for no other.
    pub fn visits(&self, hostname: &str, path: &str, logged_in: bool) -> Vec<Visit> {
        let Some(record) = self.resolve(hostname) else { return vec![Visit::NoRecord] };
        if record.kind != "CNAME" || !record.proxied || !record.content.ends_with(".cfargotunnel.com") {
            return vec![Visit::NotTunnel];
        }
        let guard = self.application_for(hostname, path).filter(|application| !self.is_bypassed(application));
        if guard.is_some() && !logged_in {
            return vec![Visit::LoginPage];
        }
        let tunnel = self.live_tunnels().find(|tunnel| tunnel.target() == record.content);
        let mut connectors: Vec<_> = tunnel.iter().flat_map(|it| &it.connectors).filter(|it| it.is_up).collect();
        if connectors.is_empty() {
            return vec![Visit::NoConnector];
        }
        connectors.sort_by_key(|connector| connector.applied.version);
        let mut visits: Vec<_> = connectors.into_iter().map(|it| through(it, hostname, path, guard)).collect();
        visits.dedup();
        visits
    }

    /// A name that has records of any type gets nothing from a wildcard.
    fn resolve(&self, hostname: &str) -> Option<&Record> {
        let zone = self.zone_of(hostname)?;
        let records = || self.records.iter().filter(|record| record.zone_id == zone.id);
        let wildcards = hostname.match_indices('.').map(|(at, _)| format!("*{}", &hostname[at..]));
        let mut names = std::iter::once(hostname.to_owned()).chain(wildcards);
        let name = names.find(|name| records().any(|record| record.name == *name))?;
        records().find(|record| record.name == name && record.is_address())
    }

    fn application_for(&self, hostname: &str, path: &str) -> Option<&Application> {
        let wildcard = hostname.split_once('.').map(|(_, parent)| format!("*.{parent}"));
        let path = path.strip_prefix('/').unwrap_or(path);
        let covering = self.applications.iter().filter(|application| {
            let (own_hostname, own_path) = application.hostname_and_path();
            let is_below = path.strip_prefix(own_path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
            (own_hostname == hostname || Some(own_hostname) == wildcard.as_deref()) && (own_path.is_empty() || is_below)
        });
        covering.max_by_key(|application| {
            let (own_hostname, own_path) = application.hostname_and_path();
            (own_path.len(), own_hostname == hostname)
        })
    }

    fn is_bypassed(&self, application: &Application) -> bool {
        application.policies.iter().filter_map(|link| self.policy(link)).any(|it| it.decision == Decision::Bypass)
    }
}

fn through(connector: &Connector, hostname: &str, path: &str, logged_in_to: Option<&Application>) -> Visit {
    let config = Config::reread(&connector.applied.config);
    let Some(rule) = config.as_ref().and_then(|config| config.rule_for(hostname, path)) else {
        return Visit::Status(503);
    };
    if let Some(access) = rule.required_access()
        && !logged_in_to.is_some_and(|it| access.team_name == TEAM && access.aud_tag.contains(&it.aud))
    {
        return Visit::Status(403);
    }
    rule.status().map_or_else(|| Visit::Origin(rule.service.clone()), Visit::Status)
}
