//! The routes, and the right that each needs.

use std::collections::BTreeMap;

use axum::body::Bytes;
use axum::extract::Query;
use axum::http::header;
use serde::de::DeserializeOwned;

use super::envelope::{Answer, Refusal};
use super::{ACCOUNT, PREFIX, Request, State, access, dns, tunnels};

#[derive(Clone, Debug, PartialEq)]
pub enum Right {
    Tunnel,
    ZoneRead,
    /// In every zone.
    Dns,
    /// In the zone with this name.
    DnsIn(&'static str),
    /// Applications and policies.
    AccessApps,
    AccessOrganization,
}

impl Right {
    pub const ALL: [Self; 5] = [Self::Tunnel, Self::ZoneRead, Self::Dns, Self::AccessApps, Self::AccessOrganization];
}

type Handler = fn(&mut State, &Call) -> Answer;

const TABLE: &[(&str, Right, Handler)] = &[
    ("POST /accounts/*/cfd_tunnel", Right::Tunnel, tunnels::create),
    ("GET /accounts/*/cfd_tunnel", Right::Tunnel, tunnels::list),
    ("GET /accounts/*/cfd_tunnel/*", Right::Tunnel, tunnels::read),
    ("DELETE /accounts/*/cfd_tunnel/*", Right::Tunnel, tunnels::delete),
    ("GET /accounts/*/cfd_tunnel/*/token", Right::Tunnel, tunnels::token),
    ("GET /accounts/*/cfd_tunnel/*/configurations", Right::Tunnel, tunnels::read_config),
    ("PUT /accounts/*/cfd_tunnel/*/configurations", Right::Tunnel, tunnels::replace_config),
    ("DELETE /accounts/*/cfd_tunnel/*/connections", Right::Tunnel, tunnels::delete_connections),
    ("GET /zones", Right::ZoneRead, dns::list_zones),
    ("GET /zones/*/dns_records", Right::Dns, dns::list_records),
    ("POST /zones/*/dns_records/batch", Right::Dns, dns::batch),
    ("GET /accounts/*/access/apps", Right::AccessApps, access::list),
    ("POST /accounts/*/access/apps", Right::AccessApps, access::create),
    ("PUT /accounts/*/access/apps/*", Right::AccessApps, access::replace),
    ("DELETE /accounts/*/access/apps/*", Right::AccessApps, access::delete),
    ("GET /accounts/*/access/policies", Right::AccessApps, access::list_policies),
    ("GET /accounts/*/access/organizations", Right::AccessOrganization, access::organization),
];

/// Every route that is served, as a pattern for [`Request::matches`].
pub const ROUTES: [&str; TABLE.len()] = {
    let (mut patterns, mut index) = ([""; TABLE.len()], 0);
    while index < TABLE.len() {
        patterns[index] = TABLE[index].0;
        index += 1;
    }
    patterns
};

pub struct Call<'a> {
    /// What the last `*` of the route stands for.
    pub id: &'a str,
    pub query: BTreeMap<String, String>,
    pub page_size: Option<usize>,
    body: &'a [u8],
}

impl Call<'_> {
    pub fn parameter(&self, key: &str) -> Option<&str> {
        self.query.get(key).map(String::as_str)
    }

    /// Also true when the filter is absent.
    pub fn selects(&self, filter: &str, value: &str) -> bool {
        self.parameter(filter).is_none_or(|wanted| wanted == value)
    }

    pub fn body<T: DeserializeOwned>(&self) -> Answer<T> {
        serde_json::from_slice(self.body).map_err(|error| Refusal::invalid(format!("bad body: {error}")))
    }
}

pub fn dispatch(state: &mut State, request: &hyper::Request<Bytes>, logged: &Request) -> Answer {
    let route = TABLE.iter().find(|(pattern, ..)| logged.matches(pattern));
    let Some((pattern, needed, handler)) = route.filter(|_| request.uri().path().starts_with(PREFIX)) else {
        return Err(Refusal::new(404, 7003, format!("no route to {}", request.uri().path())));
    };
    let parts = pattern.split('/').zip(logged.path.split('/'));
    let ids: Vec<_> = parts.filter_map(|(wanted, actual)| (wanted == "*").then_some(actual)).collect();

    let header = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let rights = header.and_then(|value| state.tokens.get(value.strip_prefix("Bearer ")?));
    let rights = rights.ok_or_else(|| Refusal::new(401, 10000, "Authentication error"))?;
    let is_allowed = match needed {
        Right::Dns => state.zones.iter().find(|zone| zone.id == ids[0]).is_some_and(|zone| {
            rights.iter().any(|right| right == needed || matches!(right, Right::DnsIn(name) if *name == zone.name))
        }),
        _ => rights.contains(needed) && ids.first().is_none_or(|account| *account == ACCOUNT),
    };
    Refusal::new(403, 10000, "Authentication error").unless(is_allowed)?;

    let Query(query) = Query::try_from_uri(request.uri()).map_err(|error| Refusal::invalid(error.body_text()))?;
    let (id, page_size) = (ids.last().copied().unwrap_or_default(), state.settings.page_size);
    handler(state, &Call { id, query, page_size, body: request.body() })
}
