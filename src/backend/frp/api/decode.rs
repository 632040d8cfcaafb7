//! frp's three resources as the core sees them, and their CustomResourceDefinitions.

use std::sync::Arc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;

use super::{
    FRP, FrpServer, FrpServerSpec, FrpTunnel, FrpTunnelSpec, FrpVisitor, FrpVisitorSpec, KINDS, PoolStatus, SERVER,
    VISITOR, WorkloadStatus,
};
use crate::{
    api::{
        DecodeError, Kind, Meta, MetadataOnly, NamespacedName, Protocol, RouteState, TunnelId, crds::finish, decode,
    },
    model::{Address, Companion, Parts, Ports, Record, Status, Tunnel},
};

pub type TunnelBody = Parts<FrpTunnelSpec, PoolStatus>;
pub type ServerBody = Parts<FrpServerSpec, WorkloadStatus>;
pub type VisitorBody = Parts<FrpVisitorSpec, WorkloadStatus>;

pub fn crds() -> [CustomResourceDefinition; 3] {
    let protocols = [Protocol::Https, Protocol::Http, Protocol::Tcp, Protocol::Udp];
    [FrpServer::crd(), FrpTunnel::crd(), FrpVisitor::crd()].map(|crd| finish(crd, &protocols))
}

pub fn decode_companion(kind: Kind, json: &str) -> Result<Companion, DecodeError> {
    let meta = decode::<MetadataOnly<Meta>>(json)?.metadata;
    Ok(if kind == SERVER {
        let body: ServerBody = decode(json)?;
        let conditions = body.status.conditions.clone();
        Companion { kind, meta, tunnel: None, conditions, is_deployed: false, body: Arc::new(body) }
    } else {
        let body: VisitorBody = decode(json)?;
        let tunnel = NamespacedName::new(meta.id.namespace.clone(), body.spec.tunnel_ref.name.as_str());
        let (tunnel, conditions) = (Some(TunnelId::new(FRP, &tunnel)), body.status.conditions.clone());
        Companion { kind: VISITOR, meta, tunnel, conditions, is_deployed: false, body: Arc::new(body) }
    })
}

pub fn decode_tunnel(json: &str, spec_error: Option<DecodeError>) -> Result<Tunnel, DecodeError> {
    let meta = decode::<MetadataOnly<Meta>>(json)?.metadata;
    let body = TunnelBody::decode(json, spec_error.is_none())?;
    let status = Status::decode(json, KINDS)?;
    let identities: Vec<(&String, Arc<str>)> =
        body.spec.servers.iter().map(|it| (&it.name, it.identity(&meta.id.namespace).into())).collect();
    // A route keeps its address through an outage, and so its claim against other tunnels.
    let granted = status.routes().iter().filter(|it| it.state == RouteState::Ready || !it.address.is_empty());
    let confirmed = granted.flat_map(|record| addresses(record, &identities)).collect();
    Ok(Tunnel {
        policy: body.spec.policy.clone(),
        is_default: body.spec.default,
        spec_error,
        confirmed,
        ..Tunnel::new(FRP, meta, status, Arc::new(body))
    })
}

fn addresses<'a>(record: &'a Record, identities: &'a [(&String, Arc<str>)]) -> impl Iterator<Item = Address> + 'a {
    let on_it = identities.iter().filter(|(name, _)| record.servers.contains(name));
    let ports = on_it.flat_map(|(_, identity)| {
        let numbers = record.ports.into_iter().flat_map(Ports::numbers);
        numbers.map(|number| Address::ServerPort(identity.clone(), record.key.protocol(), number))
    });
    ports.chain(record.key.hostname().cloned().map(Address::Hostname))
}
