//! An OctaviaTunnel's own spec.

use crate::{
    api::TunnelId,
    backend::octavia::api::{Algorithm, OctaviaTunnelSpec, Provider},
    finding::{Code, Fault, Report, quote},
    model::value,
    plan::Settings,
    source::fields::{self, invalid, optional},
};

pub fn check(id: &TunnelId, spec: &OctaviaTunnelSpec, settings: &Settings, report: &mut Report) {
    if !settings.trusts(id) {
        let message = "only a tunnel in the operator's namespace may name a cloud";
        let help = "use that tunnel, by a rule in its spec.policy";
        report.add("spec.cloudsSecretRef", Fault::new(Code::PolicyDenied, message, help));
    }
    fields::secret_ref(report, "spec.cloudsSecretRef", Some(&spec.clouds_secret_ref));
    fields::secret_ref(report, "spec.caSecretRef", spec.ca_secret_ref.as_ref());
    for (field, text) in [("spec.cloud", &spec.cloud), ("spec.region", &spec.region)] {
        optional(report, field, text, |text| value::substituted(text).map(drop));
    }
    let subnets = "give the ID that `openstack subnet list` shows, not the name";
    report.check("spec.vipSubnetId", uuid(&spec.vip_subnet_id, subnets));
    optional(report, "spec.memberSubnetId", &spec.member_subnet_id, |text| uuid(text, subnets));
    let networks = "give the ID that `openstack network list --external` shows, not the name";
    optional(report, "spec.floatingNetworkId", &spec.floating_network_id, |text| uuid(text, networks));
    let groups = "give the ID that `openstack security group list` shows, not the name";
    optional(report, "spec.securityGroupId", &spec.security_group_id, |text| uuid(text, groups));
    optional(report, "spec.provider", &spec.provider, fields::word);
    optional(report, "spec.mark", &spec.mark, fields::word);
    if spec.public_vip && !spec.floating_network_id.is_empty() {
        report
            .add("spec.publicVip", invalid("a public address needs no floating IP", "remove it or floatingNetworkId"));
    }
    report.check("spec.algorithm", check_algorithm(spec));
}

fn uuid(text: &str, help: &'static str) -> Result<(), Fault> {
    value::substituted(text)?;
    let is_uuid = text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f' | '-'));
    is_uuid.then_some(()).ok_or_else(|| invalid(format!("{} is not an ID", quote(text)), help).about(text))
}

fn check_algorithm(spec: &OctaviaTunnelSpec) -> Result<(), Fault> {
    match (spec.provider(), spec.algorithm()) {
        (Provider::Ovn, Algorithm::RoundRobin | Algorithm::LeastConnections) => {
            Err(invalid("provider ovn only hashes", "write SOURCE_IP_PORT or SOURCE_IP, or set provider: amphora"))
        }
        (Provider::Amphora, Algorithm::SourceIpPort) => {
            Err(invalid("only provider ovn has SOURCE_IP_PORT", "write ROUND_ROBIN, LEAST_CONNECTIONS or SOURCE_IP"))
        }
        _ => Ok(()),
    }
}
