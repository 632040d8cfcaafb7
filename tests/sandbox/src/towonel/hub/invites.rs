//! `/v1/invites`.

use axum::Json;
use axum::extract::{Path, Query};
use axum::response::Response;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Answer, Caller, NODE_ID, Page, Refusal, require};
use super::state::{Invite, State, now_ms};
use crate::towonel::wire::new_token;
use crate::{hex, random};

const LONGEST_LIFE_SECS: u64 = 30 * 24 * 3600;

#[derive(Default, Deserialize)]
pub struct NewInvite {
    pub hostnames: Vec<String>,
    pub name: Option<String>,
    pub expires_in_secs: Option<u64>,
    pub region: Option<String>,
    #[serde(default)]
    pub failover_regions: Vec<String>,
}

#[derive(Deserialize)]
pub struct Hostnames {
    hostnames: Vec<String>,
}

fn check_grammar(hostname: &str) -> Answer<()> {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    let labels_are_sound = hostname.strip_prefix("*.").unwrap_or(hostname).split('.').all(is_label);
    require(
        hostname.len() <= 253 && hostname.contains('.') && labels_are_sound,
        format!("invalid hostname `{hostname}`"),
    )
}

impl State {
    fn check_new_hostnames(&self, hostnames: &[String]) -> Answer<()> {
        require(!hostnames.is_empty(), "at least one hostname is required")?;
        hostnames.iter().try_for_each(|hostname| {
            let refused = self.settings.refused_suffixes.iter().any(|suffix| hostname.ends_with(suffix));
            require(!refused, format!("hostname `{hostname}` is not allowed"))?;
            check_grammar(hostname)
        })
    }

    fn check_free(&self, hostnames: &[String], for_invite: Option<&str>) -> Answer<()> {
        for hostname in hostnames {
            if let Some(holder) = self.invites.iter().find(|invite| invite.holds(hostname)) {
                let message = if Some(holder.id.as_str()) == for_invite {
                    format!("hostname `{hostname}` is reserved by an active invite")
                } else {
                    format!("hostname `{hostname}` is owned by tenant {}", holder.tenant)
                };
                return Err(Refusal::new(409, "hostname_conflict", message));
            }
        }
        Ok(())
    }

    fn invite(&mut self, key: &str, id: &str) -> Answer<&mut Invite> {
        require(BASE64.decode(id).is_ok_and(|bytes| bytes.len() == 16), "malformed invite id")?;
        let found = self.invites.iter_mut().find(|invite| invite.id == id && invite.is_visible_to(key));
        found.ok_or_else(|| Refusal::not_found("invite"))
    }

    fn live_invite(&mut self, key: &str, id: &str) -> Answer<&mut Invite> {
        Some(self.invite(key, id)?).filter(|invite| invite.is_live()).ok_or_else(|| Refusal::not_found("invite"))
    }

    pub(super) fn create_invite(&mut self, key: &str, new: NewInvite) -> Answer<Invite> {
        self.check_new_hostnames(&new.hostnames)?;
        let life = new.expires_in_secs.filter(|seconds| *seconds > 0);
        require(life <= Some(LONGEST_LIFE_SECS), format!("expires_in_secs must be at most {LONGEST_LIFE_SECS}"))?;
        self.check_free(&new.hostnames, None)?;

        let region = |text: String| Some(text.trim().to_uppercase()).filter(|text| !text.is_empty());
        let id = BASE64.encode(random::<16>());
        let invite = Invite {
            name: new.name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| hex(&random::<4>())),
            hostnames: new.hostnames,
            status: "pending",
            expires_at_ms: life.map(|seconds| now_ms() + seconds * 1000),
            tenant: hex(&random::<32>()),
            created_at_ms: now_ms(),
            region: new.region.and_then(region),
            failover_regions: new.failover_regions.into_iter().filter_map(region).collect(),
            token: new_token(&self.public_url, &id),
            owner: key.into(),
            published: Vec::new(),
            id,
        };
        self.invites.push(invite.clone());
        Ok(invite)
    }
}

fn shown(invite: &Invite) -> Value {
    let mut shown = json!(invite);
    shown["owner_user_id"] = Value::Null;
    shown["owner_email"] = Value::Null;
    shown
}

pub async fn create(caller: Caller, Json(new): Json<NewInvite>) -> Answer {
    let invite = caller.state().create_invite(&caller.key, new)?;
    Ok(Json(json!({
        "status": "ok",
        "token": invite.token,
        "invite_id": invite.id,
        "tenant_id": invite.tenant,
        "name": invite.name,
        "expires_at_ms": invite.expires_at_ms,
    })))
}

pub async fn list(caller: Caller, Query(page): Query<Page>) -> Response {
    let state = caller.state();
    let visible = state.invites.iter().rev().filter(|invite| invite.is_visible_to(&caller.key));
    page.of("invites", visible.map(shown).collect())
}

pub async fn read(caller: Caller, Path(id): Path<String>) -> Answer {
    Ok(Json(shown(caller.state().invite(&caller.key, &id)?)))
}

pub async fn delete(caller: Caller, Path(id): Path<String>) -> Answer {
    let mut state = caller.state();
    state.live_invite(&caller.key, &id)?;
    state.remove_invite(&id);
    Ok(Json(json!({"status": "revoked"})))
}

pub async fn status(caller: Caller, Path(id): Path<String>) -> Answer {
    let mut state = caller.state();
    let invite = state.invite(&caller.key, &id)?.clone();
    let regions = invite.regions().enumerate().map(|(index, region)| {
        let edge = state.settings.edges.get(region);
        let edge = edge.map(|ip| json!({"node_id": NODE_ID, "public_ips": ip.as_slice()}));
        let role = if index == 0 { "primary" } else { "failover" };
        json!({"region": region, "role": role, "edges": edge.as_slice()})
    });
    Ok(Json(json!({"invite_id": id, "tenant_id": invite.tenant, "regions": regions.collect::<Vec<_>>()})))
}

pub async fn add_hostnames(
    caller: Caller,
    Path(id): Path<String>,
    Json(Hostnames { hostnames }): Json<Hostnames>,
) -> Answer {
    let mut state = caller.state();
    state.check_new_hostnames(&hostnames)?;
    state.live_invite(&caller.key, &id)?;
    state.check_free(&hostnames, Some(&id))?;
    state.live_invite(&caller.key, &id)?.hostnames.extend_from_slice(&hostnames);
    Ok(Json(json!({"status": "ok", "hostnames": hostnames})))
}

pub async fn remove_hostname(caller: Caller, Path((id, hostname)): Path<(String, String)>) -> Answer {
    check_grammar(&hostname)?;
    let mut state = caller.state();
    let invite = state.live_invite(&caller.key, &id)?;
    require(invite.hostnames.len() > 1, "cannot remove the last hostname of an invite")?;
    if !invite.holds(&hostname) {
        return Err(Refusal::not_found("hostname"));
    }
    invite.hostnames.retain(|held| !held.eq_ignore_ascii_case(&hostname));
    Ok(Json(json!({"status": "ok", "hostname": hostname, "remaining_hostnames": invite.hostnames})))
}
