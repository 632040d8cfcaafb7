//! Says where the tunnel's edges are. It does not affect Ready.

use std::collections::BTreeSet;

use super::{
    calls::ask,
    context::{Call, Pass},
    session::Session,
};
use crate::{
    backend::towonel::{
        api::{PRIMARY, RegionEndpoint, conditions},
        hub::{HubError, Region},
    },
    reconcile::{Ledger, POLL, Stop},
};

pub async fn sync_regions(pass: &mut Pass<'_>, session: &Session, ledger: &mut Ledger<'_>) -> Result<(), Stop> {
    let (holds, reason, message) =
        match ask(pass, Call::ListRegions, session.hub.regions(&session.invite.invite_id)).await {
            Ok(regions) => {
                let empty = regions.iter().find(|region| region.edges.is_empty()).map(no_edge);
                pass.own_status.region_endpoints = regions.into_iter().map(endpoint).collect();
                empty.map_or((true, conditions::SYNCED, "every region has an edge".into()), |it| {
                    (false, "NoEdgeInRegion", it)
                })
            }
            Err(error @ HubError::RateLimited(_)) => return Err(error.into()),
            Err(error @ (HubError::NoRoute(_) | HubError::Refused { .. })) => {
                (false, conditions::UNAVAILABLE, error.to_string())
            }
            Err(error) => {
                pass.again_in(POLL * 3);
                (false, conditions::API_ERROR, error.to_string())
            }
        };
    pass.conditions().set(conditions::REGION_ENDPOINTS_AVAILABLE, holds, reason, message);
    // A port that the hub tied to no address is open on every edge.
    let status = &pass.own_status;
    let any_edge = status.primary_addresses().next().or_else(|| Some(status.edges.first()?.rsplit_once(':')?.0));
    for route in
        ledger.routes.values_mut().filter(|it| it.ports.is_some() && it.address.is_empty() && it.reason.is_none())
    {
        route.address = any_edge.unwrap_or_default().trim_matches(['[', ']']).into();
    }
    Ok(())
}

fn endpoint(region: Region) -> RegionEndpoint {
    let addresses: BTreeSet<String> = region.edges.into_iter().flat_map(|edge| edge.public_ips).collect();
    let role = if region.role == "failover" { "secondary".into() } else { region.role };
    RegionEndpoint { region: region.region, role, addresses: addresses.into_iter().collect() }
}

fn no_edge(region: &Region) -> String {
    let field = if region.role == PRIMARY { "spec.region" } else { "spec.failoverRegions" };
    format!(
        "the hub reports no edge in region {}; check {field} (a hub that is its own edge lists none)",
        region.region
    )
}
