//! Hands the tunnel's hostnames to external-dns. It does not affect Ready.

use std::collections::BTreeSet;

use super::{context::Pass, session::Session};
use crate::{
    api::{Dns, DnsMode, conditions},
    backend::towonel::{
        api::{DnsRecord, normal_region},
        render::{EdgeTarget, dns_records, endpoints},
    },
    finding::Finding,
    model::Hostname,
    plan::TunnelPlan,
    reconcile::{Ledger, Stop, StoreError, dns},
};

#[derive(Debug, PartialEq)]
enum DnsStep {
    PointAt(Hostname),
    /// Records that work are worth more than a setting that does not.
    LeaveAsTheyAre(String),
    /// With the reason and message for the condition.
    Withdraw(&'static str, String),
}

/// What is known when the records are decided on.
struct Situation<'a> {
    dns: &'a Dns,
    fault: Option<&'a Finding>,
    /// As the hub reports it, which the spec may have moved on from.
    region: &'a str,
    edge_targets: &'a [EdgeTarget],
    records: &'a [DnsRecord],
    confirmed: &'a BTreeSet<String>,
}

fn decide(Situation { dns, fault, region, edge_targets, records, confirmed }: Situation) -> DnsStep {
    if let Some(finding) = fault.filter(|_| dns.mode == DnsMode::DnsEndpoint) {
        // No record may outlive its hostname, or stay where the tunnel has no right to write.
        let must_go =
            finding.field == "spec.dns.namespace" || records.iter().any(|it| !confirmed.contains(&it.hostname));
        let message = finding.to_string();
        return if must_go {
            DnsStep::Withdraw(conditions::INVALID_CONFIG, message)
        } else {
            DnsStep::LeaveAsTheyAre(message)
        };
    }
    let target = match dns.cname_target.as_str() {
        "" => edge_targets.iter().find(|target| target.region == region).map(|target| target.hostname.clone()),
        given => Hostname::parse_target(given).ok(),
    };
    let unknown = format!(
        "nothing says where region {region}'s edge is; set spec.dns.cnameTarget, or --dns-edge-target {region}=FQDN"
    );
    target.map_or(DnsStep::Withdraw("NoEdgeTarget", unknown), DnsStep::PointAt)
}

pub async fn sync_dns(
    pass: &mut Pass<'_>,
    session: &Session,
    planned: &TunnelPlan,
    confirmed: &BTreeSet<String>,
    ledger: &Ledger<'_>,
) -> Result<(), Stop> {
    let dns = &pass.inputs.spec.dns;
    let of_ports = ledger.routes.values().map(|route| &route.options.dns_name).filter(|name| !name.is_empty());
    let step = decide(Situation {
        dns,
        fault: pass.fault_in("spec.dns"),
        region: &normal_region(session.invite.region.as_deref().unwrap_or_default()),
        edge_targets: &pass.driver.edge_targets,
        records: &pass.own_status.dns_records,
        confirmed: &confirmed.iter().chain(of_ports).cloned().collect(),
    });
    let synced = match step {
        DnsStep::PointAt(target) => {
            pass.own_status.dns_records = dns_records(planned, dns, confirmed, &target, ledger.routes.values());
            dns::publish(pass, dns, endpoints(dns, &pass.own_status.dns_records)).await
        }
        DnsStep::LeaveAsTheyAre(message) => {
            dns::describe(pass, dns, false, conditions::INVALID_CONFIG, &message);
            Ok(())
        }
        DnsStep::Withdraw(reason, message) => withdraw_dns(pass, reason, &message).await,
    };
    dns::report(pass, synced)
}

pub async fn withdraw_dns(pass: &mut Pass<'_>, reason: &str, message: &str) -> Result<(), StoreError> {
    let dns = &pass.inputs.spec.dns;
    dns::delete_endpoints(pass, dns, None).await?;
    pass.own_status.dns_records.clear();
    dns::describe(pass, dns, false, reason, message);
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        backend::towonel::tests::edge,
        finding::{Code, Fault},
    };

    #[test]
    fn a_faulty_setting_keeps_records_only_while_they_are_right() {
        let fault = |field| Fault::new(Code::InvalidValue, "bad", "fix").at(&edge().reference(), field);
        let said = |field| fault(field).to_string();
        let point_at = |name| DnsStep::PointAt(Hostname::recorded(name));
        let unknown = "nothing says where region CA's edge is; set spec.dns.cnameTarget, or --dns-edge-target CA=FQDN";
        let (on, ttl, namespace) = (json!({"mode": "DNSEndpoint"}), "spec.dns.defaultTTL", "spec.dns.namespace");
        let cases = [
            (&on, None, "EU", "a", point_at("eu.example.net")),
            (&on, None, "CA", "a", DnsStep::Withdraw("NoEdgeTarget", unknown.into())),
            (&json!({"cnameTarget": "Own.example.net."}), Some(ttl), "CA", "a", point_at("own.example.net")),
            (&on, Some(ttl), "EU", "a", DnsStep::LeaveAsTheyAre(said(ttl))),
            (&on, Some(ttl), "EU", "other", DnsStep::Withdraw("InvalidConfig", said(ttl))),
            (&on, Some(namespace), "EU", "a", DnsStep::Withdraw("InvalidConfig", said(namespace))),
        ];
        for (dns, field, region, confirmed, expected) in cases {
            let step = decide(Situation {
                dns: &serde_json::from_value(dns.clone()).unwrap(),
                fault: field.map(fault).as_ref(),
                region,
                edge_targets: &["EU=eu.example.net".parse().unwrap()],
                records: &[serde_json::from_value(json!({"hostname": "a", "type": "CNAME", "target": "b"})).unwrap()],
                confirmed: &[confirmed.into()].into(),
            });
            assert_eq!(step, expected);
        }
    }
}
