//! How frp's connectors, routes and ports stand, for the metrics.

use crate::{
    api::RouteState,
    backend::frp::api::{FRP, TunnelBody},
    model::{Server, Tunnel},
    plan::{Gauge, Profile, Snapshot, Table},
};

pub fn gauges(planned: &[(&Profile, &Table)], snapshot: &Snapshot) -> Vec<Gauge> {
    let tunnels: Vec<&Tunnel> = snapshot.tunnels().filter(|tunnel| tunnel.kind == FRP).collect();
    let (mut logged_in, mut missing, mut used, mut free) = (0, 0, 0, 0);
    for body in tunnels.iter().map(|tunnel| tunnel.body::<TunnelBody>()) {
        for server in &body.status.servers {
            logged_in += usize::try_from(server.logged_in).unwrap_or_default();
            missing += usize::try_from(server.connectors.saturating_sub(server.logged_in)).unwrap_or_default();
        }
    }
    for (profile, table) in planned {
        for server in profile.pool.iter().flat_map(|pool| &pool.0).filter(|server| !server.tcp.is_any()) {
            let taken = taken_ports(server, table);
            used += taken;
            free += (server.tcp.count() + server.udp.count()).saturating_sub(taken);
        }
    }
    let routes = RouteState::ALL.map(|state| {
        let value = tunnels.iter().flat_map(|tunnel| tunnel.status.routes()).filter(|it| it.state == state).count();
        Gauge { name: "towonel_operator_frp_routes", state: state.as_str(), value }
    });
    let others = [
        Gauge { name: "towonel_operator_frp_connectors", state: "logged_in", value: logged_in },
        Gauge { name: "towonel_operator_frp_connectors", state: "missing", value: missing },
        Gauge { name: "towonel_operator_frp_pool_ports", state: "used", value: used },
        Gauge { name: "towonel_operator_frp_pool_ports", state: "free", value: free },
    ];
    routes.into_iter().chain(others).collect()
}

/// With those that are only being kept.
fn taken_ports(server: &Server, table: &Table) -> usize {
    let routes = table.routes.values().map(|route| (route.ports, &route.servers));
    let all = routes.chain(table.held.values().map(|record| (record.ports, &record.servers)));
    let on_it = all.filter(|(_, servers)| servers.iter().any(|name| **name == *server.name));
    on_it.filter_map(|(ports, _)| Some(ports?.numbers().len())).sum()
}
