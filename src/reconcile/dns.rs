//! Says where the tunnel's edges are, and hands its hostnames to external-dns. Neither affects Ready.

use std::collections::BTreeSet;

use kube::api::ObjectMeta;

use super::{
    children::ChildKind,
    invite::Session,
    ledger::Ledger,
    pass::{POLL, Pass, Stop},
    store::{Place, StoreError, Stored, label},
};
use crate::{
    api::{
        DnsMode, NamespacedName, PRIMARY, RegionEndpoint,
        conditions::{self, DNS_ENDPOINT_SYNCED, REGION_ENDPOINTS_AVAILABLE},
        names, normal_region,
    },
    hub::{HubError, Region},
    plan::TunnelPlan,
    render::{DnsEndpoint, dns_endpoint, dns_endpoint_id, dns_records, owner_label},
    source::Hostname,
};

impl Pass<'_> {
    pub async fn sync_regions(&mut self, session: &Session, ledger: &mut Ledger<'_>) -> Result<(), Stop> {
        let listed = self.ask("list regions".into(), session.hub.regions(&session.invite.invite_id)).await;
        let (holds, reason, message) = match listed {
            Ok(regions) => {
                let empty = regions.iter().find(|region| region.edges.is_empty()).map(no_edge);
                self.status.region_endpoints = regions.into_iter().map(endpoint).collect();
                empty.map_or((true, conditions::SYNCED, "every region has an edge".into()), |message| {
                    (false, "NoEdgeInRegion", message)
                })
            }
            Err(error @ HubError::RateLimited(_)) => return Err(error.into()),
            Err(error @ (HubError::NoRoute(_) | HubError::Refused { .. })) => {
                (false, conditions::UNAVAILABLE, error.to_string())
            }
            Err(error) => {
                self.again_in(POLL * 3);
                (false, conditions::API_ERROR, error.to_string())
            }
        };
        self.conditions().set(REGION_ENDPOINTS_AVAILABLE, holds, reason, message);
        // A port that the hub tied to no address is open on every edge.
        let any_edge =
            self.status.primary_addresses().next().or_else(|| Some(self.status.edges.first()?.rsplit_once(':')?.0));
        for route in ledger
            .routes
            .values_mut()
            .filter(|route| route.port.is_some() && route.address.is_empty() && route.reason.is_empty())
        {
            route.address = any_edge.unwrap_or_default().trim_matches(['[', ']']).into();
        }
        Ok(())
    }

    pub async fn sync_dns(
        &mut self,
        session: &Session,
        work: &TunnelPlan,
        confirmed: &BTreeSet<String>,
    ) -> Result<(), Stop> {
        let region = normal_region(session.invite.region.as_deref().unwrap_or_default());
        let synced = match (self.dns_target(&region), self.fault_in("spec.dns")) {
            (_, Some(finding)) if self.publishes_dns() => {
                // Records that work are worth more than a setting that does not, but may not outlive their hostname.
                self.conditions().set(DNS_ENDPOINT_SYNCED, false, conditions::INVALID_CONFIG, finding.to_string());
                let is_outdated = self.status.dns_records.iter().any(|record| !confirmed.contains(&record.hostname));
                if is_outdated || finding.field == "spec.dns.namespace" {
                    self.withdraw_dns(conditions::INVALID_CONFIG, &finding.to_string()).await
                } else {
                    Ok(())
                }
            }
            (None, _) => {
                let message = format!(
                    "nothing says where region {region}'s edge is; set spec.dns.cnameTarget, or --dns-edge-target {region}=FQDN"
                );
                self.withdraw_dns("NoEdgeTarget", &message).await
            }
            (Some(target), _) => {
                self.status.dns_records = dns_records(work, confirmed, &target);
                self.publish_dns().await
            }
        };
        let (reason, message) = match synced {
            Ok(()) => return Ok(()),
            Err(StoreError::Conflict) => return Err(Stop::Stale),
            Err(error @ StoreError::Foreign(_)) => {
                (conditions::FOREIGN_OBJECT, format!("{error}; remove it, or set another spec.dns.namespace"))
            }
            Err(StoreError::NotFound(message)) if !message.starts_with("namespaces ") => {
                ("DNSEndpointCRDMissing", "the DNSEndpoint CRD is not installed; install it with external-dns".into())
            }
            Err(error) => (conditions::API_ERROR, error.to_string()),
        };
        self.conditions().set(DNS_ENDPOINT_SYNCED, false, reason, message);
        self.again_in(POLL * 3);
        Ok(())
    }

    fn publishes_dns(&self) -> bool {
        self.tunnel.spec.dns.mode == DnsMode::DnsEndpoint
    }

    /// By the region that the hub reports, which the spec may have moved on from.
    fn dns_target(&self, region: &str) -> Option<Hostname> {
        match self.tunnel.spec.dns.cname_target.as_str() {
            "" => self
                .shared
                .config
                .edge_targets
                .iter()
                .find(|target| target.region == region)
                .map(|target| target.hostname.clone()),
            given => Hostname::parse_target(given).ok(),
        }
    }

    async fn publish_dns(&mut self) -> Result<(), StoreError> {
        // An empty DNSEndpoint is refused.
        let id =
            Some(dns_endpoint_id(self.tunnel)).filter(|_| self.publishes_dns() && !self.status.dns_records.is_empty());
        if let Some(id) = &id {
            let (store, place, desired) =
                (&self.shared.store, Place::of::<DnsEndpoint>(id), dns_endpoint(self.tunnel, &self.status.dns_records));
            match store.get::<DnsEndpoint>(&place).await? {
                None => drop(store.create::<Stored>(&place, &desired).await?),
                Some(live) if !is_for(&live.metadata, self.id()) => {
                    return Err(StoreError::Foreign(format!("DNSEndpoint {id}")));
                }
                Some(live) => {
                    let ObjectMeta { labels, annotations, .. } = desired.metadata;
                    let updated = DnsEndpoint {
                        metadata: ObjectMeta { labels, annotations, ..live.metadata.clone() },
                        spec: desired.spec,
                    };
                    if updated != live {
                        store.replace::<Stored>(&place, &updated).await?;
                    }
                }
            }
        }
        self.delete_dns_endpoints(id.as_ref()).await?;
        self.describe_dns(
            true,
            conditions::SYNCED,
            &format!("{} records are published", self.status.dns_records.len()),
        );
        Ok(())
    }

    pub async fn withdraw_dns(&mut self, reason: &str, message: &str) -> Result<(), StoreError> {
        self.delete_dns_endpoints(None).await?;
        self.status.dns_records.clear();
        self.describe_dns(false, reason, message);
        Ok(())
    }

    pub async fn delete_dns_endpoints(&self, keep: Option<&NamespacedName>) -> Result<(), StoreError> {
        let is_in_use = self.publishes_dns() || self.status.condition(DNS_ENDPOINT_SYNCED).is_some();
        if let Some(why) = self.shared.children.blindness(|kind| is_in_use && kind == ChildKind::DnsEndpoint) {
            return Err(StoreError::Failed(why));
        }
        let ours = self
            .shared
            .children
            .select(|child| child.kind == ChildKind::DnsEndpoint && child.tunnel.as_ref() == Some(self.id()));
        for endpoint in ours.iter().filter(|endpoint| Some(&endpoint.id) != keep) {
            endpoint.delete(&self.shared.store).await?;
        }
        Ok(())
    }

    fn describe_dns(&mut self, holds: bool, reason: &str, message: &str) {
        if self.publishes_dns() {
            self.conditions().set(DNS_ENDPOINT_SYNCED, holds, reason, message);
        } else {
            self.conditions().remove(DNS_ENDPOINT_SYNCED);
        }
    }
}

pub fn is_for(endpoint: &ObjectMeta, tunnel: &NamespacedName) -> bool {
    label(endpoint, names::MANAGED_BY) == Some(names::OPERATOR)
        && label(endpoint, names::OWNER_TUNNEL) == Some(&owner_label(tunnel))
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
