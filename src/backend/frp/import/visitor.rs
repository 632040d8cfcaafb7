//! A Visitor as an FrpVisitor.

use serde::Deserialize;

use super::theirs::FromSecret;
use crate::{
    backend::{
        foreign::Theirs,
        frp::api::{FrpVisitorSpec, LocalRef},
    },
    model::Origin,
};

#[derive(Deserialize)]
struct Visitor {
    client: String,
    enabled: Option<bool>,
    stcp: Option<Visit>,
    xtcp: Option<Visit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Visit {
    host: String,
    port: u16,
    server_name: String,
    #[serde(default)]
    server_user: String,
    server_secret_key: FromSecret,
    fallback: Option<Fallback>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fallback {
    server_name: String,
}

pub fn visitor(object: &Theirs, notes: &mut Vec<String>) -> Result<Option<FrpVisitorSpec>, String> {
    let (client, peer_to_peer, visit) = match object.read(notes)? {
        Visitor { enabled: Some(false), .. } => {
            notes.push("it is not enabled, so it is left out".into());
            return Ok(None);
        }
        Visitor { client, stcp: Some(visit), xtcp: None, .. } => (client, false, visit),
        Visitor { client, stcp: None, xtcp: Some(visit), .. } => (client, true, visit),
        _ => return Err("it must have exactly one of stcp and xtcp".into()),
    };
    if !["0.0.0.0", "::"].contains(&visit.host.as_str())
        && (visit.host.is_empty() || Origin::refuse_local(&visit.host).is_err())
    {
        return Err("it listens only inside its pod, and an FrpVisitor is open to the cluster".into());
    }
    notes.push(format!("clients now connect to the Service {}, on port {}", object.name, visit.port));
    Ok(Some(FrpVisitorSpec {
        tunnel_ref: LocalRef { name: client },
        route: visit.server_name,
        user: visit.server_user,
        key_secret_ref: visit.server_secret_key.secret,
        port: visit.port,
        peer_to_peer,
        fallback_route: visit.fallback.map(|it| it.server_name).unwrap_or_default(),
        ..FrpVisitorSpec::default()
    }))
}
