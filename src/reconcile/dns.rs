//! Keeps a tunnel's DNSEndpoint, and the condition that tells of it. It does not affect Ready.

use kube::api::ObjectMeta;

use super::{ChildKind, Driver, POLL, Pass, Place, Stop, StoreError, Stored};
use crate::{
    api::{
        Dns, DnsMode, NamespacedName,
        conditions::{self, DNS_ENDPOINT_SYNCED},
    },
    render::{DnsEndpoint, Endpoint, dns_endpoint, dns_endpoint_id, is_endpoint_of},
};

/// A faulty setting leaves records as they are, unless the tunnel has no right to have them there.
pub async fn publish_unless_faulty<D: Driver>(
    pass: &mut Pass<'_, D>,
    dns: &Dns,
    records: Vec<Endpoint>,
) -> Result<(), StoreError> {
    let Some(finding) = pass.fault_in("spec.dns") else { return publish(pass, dns, records).await };
    describe(pass, dns, false, conditions::INVALID_CONFIG, &finding.to_string());
    if finding.field == "spec.dns.namespace" { delete_endpoints(pass, dns, None).await } else { Ok(()) }
}

pub async fn publish<D: Driver>(pass: &mut Pass<'_, D>, dns: &Dns, records: Vec<Endpoint>) -> Result<(), StoreError> {
    let (store, message) = (&pass.leader.store, format!("{} records are published", records.len()));
    // An empty DNSEndpoint is refused.
    let id = Some(dns_endpoint_id(pass.id, dns)).filter(|_| dns.mode == DnsMode::DnsEndpoint && !records.is_empty());
    if let Some(id) = &id {
        let (place, desired) = (Place::of::<DnsEndpoint>(id), dns_endpoint(pass.id, dns, records));
        match store.get::<DnsEndpoint>(&place).await? {
            None => drop(store.create::<Stored>(&place, &desired).await?),
            Some(live) if !is_endpoint_of(&live.metadata, pass.id) => {
                return Err(StoreError::Foreign { kind: "DNSEndpoint".into(), id: id.clone() });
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
    delete_endpoints(pass, dns, id.as_ref()).await?;
    describe(pass, dns, true, conditions::SYNCED, &message);
    Ok(())
}

pub async fn delete_endpoints<D: Driver>(
    pass: &Pass<'_, D>,
    dns: &Dns,
    keep: Option<&NamespacedName>,
) -> Result<(), StoreError> {
    let children = &pass.leader.children;
    let is_in_use = dns.mode == DnsMode::DnsEndpoint || pass.status.condition(DNS_ENDPOINT_SYNCED).is_some();
    if let Some(why) = children.why_unlisted(|kind| is_in_use && kind == ChildKind::DnsEndpoint) {
        return Err(StoreError::Failed(why));
    }
    let ours = children.select(|child| child.kind == ChildKind::DnsEndpoint && child.tunnel.as_ref() == Some(pass.id));
    for endpoint in ours.iter().filter(|endpoint| Some(&endpoint.id) != keep) {
        endpoint.delete(&pass.leader.store).await?;
    }
    Ok(())
}

pub fn describe<D: Driver>(pass: &mut Pass<D>, dns: &Dns, holds: bool, reason: &str, message: &str) {
    if dns.mode == DnsMode::DnsEndpoint {
        pass.conditions().set(DNS_ENDPOINT_SYNCED, holds, reason, message);
    } else {
        pass.conditions().remove(DNS_ENDPOINT_SYNCED);
    }
}

/// Puts a failure on the condition, so that it ends no pass.
pub fn report<D: Driver>(pass: &mut Pass<D>, synced: Result<(), StoreError>) -> Result<(), Stop> {
    let (reason, message) = match synced {
        Ok(()) => return Ok(()),
        Err(StoreError::Conflict) => return Err(Stop::Stale),
        Err(error @ StoreError::Foreign { .. }) => {
            (conditions::FOREIGN_OBJECT, format!("{error}; remove it, or set another spec.dns.namespace"))
        }
        Err(StoreError::NotFound { resource, .. }) if resource != "namespaces" => {
            ("DNSEndpointCRDMissing", "the DNSEndpoint CRD is not installed; install it with external-dns".into())
        }
        Err(error) => (conditions::API_ERROR, error.to_string()),
    };
    pass.conditions().set(DNS_ENDPOINT_SYNCED, false, reason, message);
    pass.again_in(POLL * 3);
    Ok(())
}
