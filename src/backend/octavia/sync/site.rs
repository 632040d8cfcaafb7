//! The networks and the provider that a tunnel's spec names, as the cloud has them.

use std::net::Ipv4Addr;

use ipnet::{IpNet, Ipv4Net};

use crate::{
    api::conditions::INVALID_CONFIG,
    backend::octavia::{
        api::{Algorithm, OctaviaTunnelSpec, Provider},
        client::{Cloud, Id, Network, OfferedProvider, Resource, Subnet},
    },
    finding::quote,
    reconcile::Stop,
};

/// RFC 1918 and RFC 6598.
pub const PRIVATE_RANGES: [Ipv4Net; 4] = [
    Ipv4Net::new_assert(Ipv4Addr::new(10, 0, 0, 0), 8),
    Ipv4Net::new_assert(Ipv4Addr::new(100, 64, 0, 0), 10),
    Ipv4Net::new_assert(Ipv4Addr::new(172, 16, 0, 0), 12),
    Ipv4Net::new_assert(Ipv4Addr::new(192, 168, 0, 0), 16),
];

pub struct Site {
    pub vip_subnet: Id,
    pub is_vip_private: bool,
    pub member_subnet: Id,
    pub member_network: Id,
    pub member_range: Ipv4Net,
    pub floating_network: Option<Id>,
    pub provider: Provider,
    pub provider_name: String,
    pub algorithm: Algorithm,
}

impl Site {
    pub async fn read(cloud: &Cloud, spec: &OctaviaTunnelSpec) -> Result<Site, Stop> {
        let (vip, vip_range) = subnet(cloud, "spec.vipSubnetId", &spec.vip_subnet_id).await?;
        let (vip_subnet, is_vip_private) = (vip.id.clone(), PRIVATE_RANGES.iter().any(|it| it.contains(&vip_range)));
        if !is_vip_private && !spec.public_vip && spec.floating_network_id.is_empty() {
            let help = "set spec.publicVip if Services are meant to be public there, or name a private subnet";
            return Err(blocked("spec.vipSubnetId", format!("{vip_range} is not a private range; {help}")));
        }
        let (member, member_range) = match &*spec.member_subnet_id {
            "" => (vip, vip_range),
            id => subnet(cloud, "spec.memberSubnetId", id).await?,
        };
        let floating_network = match &*spec.floating_network_id {
            "" => None,
            id => Some(external_network(cloud, id).await?),
        };
        let provider_name = spec.provider_name();
        if cloud.list::<OfferedProvider>(None).await?.iter().all(|offered| offered.name != provider_name) {
            let help = "name one that `openstack loadbalancer provider list` shows";
            return Err(blocked(
                "spec.provider",
                format!("the cloud has no provider {}; {help}", quote(provider_name)),
            ));
        }
        Ok(Site {
            vip_subnet,
            is_vip_private,
            member_subnet: member.id,
            member_network: member.network_id,
            member_range,
            floating_network,
            provider: spec.provider(),
            provider_name: provider_name.into(),
            algorithm: spec.algorithm(),
        })
    }
}

async fn subnet(cloud: &Cloud, field: &str, id: &str) -> Result<(Subnet, Ipv4Net), Stop> {
    let (_, subnet) = named::<Subnet>(cloud, field, id).await?;
    match subnet.cidr {
        IpNet::V4(range) => Ok((subnet, range)),
        IpNet::V6(_) => Err(blocked(field, "the subnet is IPv6; name an IPv4 one".into())),
    }
}

async fn external_network(cloud: &Cloud, id: &str) -> Result<Id, Stop> {
    let (field, help) = ("spec.floatingNetworkId", "name one that `openstack network list --external` shows");
    let (id, network) = named::<Network>(cloud, field, id).await?;
    network.is_external.then_some(id).ok_or_else(|| blocked(field, format!("the network is not external; {help}")))
}

async fn named<T: Resource>(cloud: &Cloud, field: &str, text: &str) -> Result<(Id, T), Stop> {
    let kind = T::IN.singular;
    let missing =
        || blocked(field, format!("the cloud has no {kind} {}; see `openstack {kind} list` for its ID", quote(text)));
    let id = Id::try_from(text.to_owned()).map_err(|_| missing())?;
    let found = cloud.get(&id).await?.ok_or_else(missing)?;
    Ok((id, found))
}

fn blocked(field: &str, message: String) -> Stop {
    Stop::Blocked(INVALID_CONFIG, format!("{field}: {message}"))
}
