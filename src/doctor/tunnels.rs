//! Each tunnel's conditions. Their messages, which the reconciler writes, already hold the fix.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::api::{ApiResource, DynamicObject};
use kube::{Api, Client, ResourceExt};
use serde::Deserialize;

use super::{Check, Outcome};
use crate::api::{RouteState, TowonelTunnel, TunnelStatus};
use crate::cluster::in_time;

pub async fn examine(client: &Client) -> Vec<Check> {
    // Untyped, so that one unreadable tunnel does not hide the others.
    let tunnels = Api::<DynamicObject>::all_with(client.clone(), &ApiResource::erase::<TowonelTunnel>(&()));
    match in_time(tunnels.list(&Default::default())).await {
        Ok(list) if list.items.is_empty() => vec![
            Check::new(Outcome::Warning, "tunnels", "there is none, so nothing is public")
                .help("create a TowonelTunnel"),
        ],
        Ok(list) => list.iter().flat_map(tunnel).collect(),
        Err(kube::Error::Api(status)) if status.code == 404 => vec![
            Check::new(Outcome::Failed, "tunnels", "the CRDs are not installed")
                .help("towonel-operator crds | kubectl apply --server-side -f -"),
        ],
        Err(error) => vec![Check::unchecked("tunnels", &error)],
    }
}

fn tunnel(tunnel: &DynamicObject) -> Vec<Check> {
    let subject = format!("TowonelTunnel/{}/{}", tunnel.namespace().unwrap_or_default(), tunnel.name_any());
    let status = tunnel.data.get("status").and_then(|status| TunnelStatus::deserialize(status).ok());
    let status = status.unwrap_or_default();
    let describe = |it: &Condition| format!("{} is {} ({}): {}", it.type_, it.status, it.reason, it.message);

    let current = Some(status.observed_generation) == tunnel.metadata.generation;
    let ready = status.condition("Ready").filter(|_| current);
    let mut checks = vec![match ready {
        Some(ready) if ready.status == "True" => {
            Check::new(Outcome::Ok, &subject, format!("ready; {}", status.summary))
        }
        Some(ready) => Check::new(Outcome::Failed, &subject, describe(ready)),
        None => Check::new(Outcome::Failed, &subject, "its latest spec has not been reconciled")
            .help("wait a moment; if it stays so, check that the operator runs and has a leader"),
    }];

    let troubled = |it: &&Condition| (it.status == "True") == (it.type_ == "TokenExpiringSoon");
    let said = |it: &&Condition| it.type_ == "Ready" || ready.is_some_and(|ready| ready.message == it.message);
    let conditions = status.conditions.iter().filter(troubled).filter(|it| !said(it)).map(describe);
    let refused = status.routes().iter().filter(|route| route.state == RouteState::Refused);
    let refused = refused.map(|route| format!("{} is refused ({}): {}", route.key(), route.reason, route.message));
    checks.extend(conditions.chain(refused).map(|message| Check::new(Outcome::Warning, &subject, message)));
    checks
}
