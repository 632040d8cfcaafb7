//! Access applications, reusable policies and the organization.

use std::collections::BTreeSet;

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::envelope::{Answer, Listing, Refusal, success, success_with};
use super::routes::Call;
use super::state::new_uuid;
use super::{State, TEAM};
use crate::{hex, random};

const LISTING: Listing = Listing { filters: &[], sizes: 1..=1000, default_size: 25 };

#[derive(Clone, Debug, PartialEq)]
pub struct Application {
    pub id: String,
    pub aud: String,
    pub name: String,
    /// A hostname, with or without a path.
    pub domain: String,
    pub policies: Vec<PolicyLink>,
    /// The other keys that were sent.
    pub rest: Map<String, Value>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct PolicyLink {
    pub id: String,
    pub precedence: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Policy {
    pub id: String,
    pub name: String,
    pub decision: Decision,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Allow,
    Deny,
    NonIdentity,
    /// Lets everyone in, with no login and no token.
    Bypass,
}

#[derive(Deserialize)]
pub(super) struct Draft {
    #[serde(rename = "type")]
    pub kind: String,
    pub name: Option<String>,
    pub domain: String,
    #[serde(default)]
    pub policies: Vec<PolicyLink>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Application {
    /// The path has no slash or wildcard at either end.
    pub(super) fn hostname_and_path(&self) -> (&str, &str) {
        let (hostname, path) = self.domain.split_once('/').unwrap_or((&self.domain, ""));
        (hostname, path.trim_end_matches('*').trim_end_matches('/'))
    }
}

impl State {
    pub(super) fn policy(&self, link: &PolicyLink) -> Option<&Policy> {
        self.policies.iter().find(|policy| policy.id == link.id)
    }

    pub(super) fn create_application(&mut self, draft: Draft) -> Answer<Application> {
        let application = self.checked_application(draft, new_uuid(), hex(&random::<32>()))?;
        self.applications.push(application.clone());
        Ok(application)
    }

    fn checked_application(&self, draft: Draft, id: String, aud: String) -> Answer<Application> {
        let Draft { kind, name, domain, policies, rest } = draft;
        let new = Application { id, aud, name: name.unwrap_or(domain.clone()), domain, policies, rest };
        let invalid = |message| Refusal::new(400, 12130, format!("access.api.error.invalid_request: {message}"));
        invalid("the simulator has only self_hosted").unless(kind == "self_hosted")?;
        invalid("the domain is in no zone").unless(self.zone_of(new.hostname_and_path().0).is_some())?;
        invalid("no such policy").unless(new.policies.iter().all(|link| self.policy(link).is_some()))?;
        let precedences: BTreeSet<_> = new.policies.iter().map(|link| link.precedence).collect();
        invalid("policies share a precedence").unless(precedences.len() == new.policies.len())?;
        let is_free = self.applications.iter().all(|other| other.id == new.id || other.domain != new.domain);
        Refusal::new(409, 11010, "access.api.error.application_already_exists").unless(is_free)?;
        Ok(new)
    }

    fn application_position(&self, id: &str) -> Answer<usize> {
        let position = self.applications.iter().position(|application| application.id == id);
        position.ok_or_else(|| Refusal::new(404, 11021, "access.api.error.unknown_application"))
    }

    fn describe(&self, application: &Application) -> Value {
        let Application { id, aud, name, domain, policies, rest } = application;
        let policies = policies.iter().filter_map(|link| {
            let mut policy = json!(self.policy(link)?);
            policy["precedence"] = link.precedence.into();
            Some(policy)
        });
        let mut described = json!({
            "id": id, "aud": aud, "type": "self_hosted", "name": name, "domain": domain,
            "destinations": [{"type": "public", "uri": domain}], "policies": policies.collect::<Vec<_>>(),
        });
        for (key, value) in rest {
            if described[key].is_null() {
                described[key] = value.clone();
            }
        }
        described
    }
}

pub fn list(state: &mut State, call: &Call) -> Answer {
    LISTING.page(call, state.applications.iter().map(|application| state.describe(application)))
}

pub fn create(state: &mut State, call: &Call) -> Answer {
    let application = state.create_application(call.body()?)?;
    success_with(StatusCode::CREATED, state.describe(&application))
}

pub fn replace(state: &mut State, call: &Call) -> Answer {
    let position = state.application_position(call.id)?;
    let aud = state.applications[position].aud.clone();
    state.applications[position] = state.checked_application(call.body()?, call.id.into(), aud)?;
    success(state.describe(&state.applications[position]))
}

pub fn delete(state: &mut State, call: &Call) -> Answer {
    state.applications.remove(state.application_position(call.id)?);
    success_with(StatusCode::ACCEPTED, json!({"id": call.id}))
}

pub fn list_policies(state: &mut State, call: &Call) -> Answer {
    LISTING.page(call, state.policies.iter().map(|policy| json!(policy)))
}

pub fn organization(_: &mut State, _: &Call) -> Answer {
    success(json!({"name": "Sandbox", "auth_domain": format!("{TEAM}.cloudflareaccess.com")}))
}
