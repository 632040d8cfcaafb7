//! The objects of an FrpVisitor.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    client::{ClientConfig, client_deployment},
    login::Login,
    server::EVERY_ADDRESS,
    service::{port, service},
    workload::Objects,
};
use crate::backend::frp::api::{FrpVisitorSpec, PortProtocol, ServiceSettings, ServiceType};
use crate::render::Owner;

const LISTEN_PORT: u16 = 7401;
const FALLBACK: &str = "fallback";
/// frp's word for a visitor that takes only what another hands it.
const NO_PORT: i32 = -1;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Visitor<'a> {
    name: &'a str,
    r#type: &'a str,
    server_name: &'a str,
    server_user: &'a str,
    secret_key: &'a str,
    bind_addr: &'a str,
    bind_port: i32,
    #[serde(flatten)]
    direct: Option<Direct<'a>>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Direct<'a> {
    keep_tunnel_open: bool,
    fallback_to: &'a str,
}

pub fn visitor_objects(owner: &Owner, spec: &FrpVisitorSpec, login: &Login, key: &str) -> Objects {
    let relayed = Visitor {
        name: "visitor",
        r#type: if spec.protocol == PortProtocol::Udp { "sudp" } else { "stcp" },
        server_name: &spec.route,
        server_user: &spec.user,
        secret_key: key,
        bind_addr: EVERY_ADDRESS,
        bind_port: LISTEN_PORT.into(),
        direct: None,
    };
    let fallback = (!spec.fallback_route.is_empty()).then(|| Visitor {
        name: FALLBACK,
        server_name: &spec.fallback_route,
        bind_port: NO_PORT,
        ..relayed.clone()
    });
    let direct = Some(Direct { keep_tunnel_open: true, fallback_to: fallback.as_ref().map_or("", |it| it.name) });
    let first = if spec.peer_to_peer { Visitor { r#type: "xtcp", direct, ..relayed } } else { relayed };
    let config = ClientConfig::with_visitors(login, [], &Vec::from_iter([first].into_iter().chain(fallback)));
    let ports = vec![port(spec.protocol.into(), spec.port, LISTEN_PORT)];
    Objects {
        secrets: vec![owner.secret(&owner.workload, config.files(login))],
        services: vec![service(owner, &owner.meta.id.name, &ServiceSettings::default(), ServiceType::ClusterIp, ports)],
        deployment: client_deployment(owner, &spec.connector, login, BTreeMap::new(), &config.version),
    }
}
