//! How far each route has come, by what the pods say. A route is Ready only while frpc reports it running.

use super::{connector::Connector, context::Key, keys::Keys, pod::FrpcPod};
use crate::{
    api::{RouteState, TunnelId},
    backend::frp::{
        admin::{Phase, ProxyStatus},
        render::{ADMIN_PORT, Proxy, ProxyName},
    },
    finding::{Code, Fault, one_line},
    model::Record,
    reconcile::Stop,
};

/// Of one proxy on one server. A route is as far as the last of these that any of its proxies has.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Running,
    Starting,
    Unhealthy,
    Unresolved,
    /// With the server's name and its words.
    Refused(String, String),
}

pub fn judge<'a>(
    tunnel: &TunnelId,
    routes: impl Iterator<Item = &'a mut Record>,
    connectors: &[Connector],
    keys: &Keys,
) {
    let outages: Vec<_> = connectors.iter().map(|connector| outage(tunnel, connector)).collect();
    for route in routes {
        if let Some(Key::Absent(why) | Key::Unknown(why)) = keys.get(&route.key) {
            let may_serve = |it: &Connector| route.servers.contains(&it.name) && it.may_serve_old_routes();
            let caveat = if connectors.iter().any(may_serve) { ". A pod may still accept an earlier key" } else { "" };
            (route.state, route.reason) = (RouteState::Pending, Some(Code::KeyNotFound));
            route.message = format!("{why}{caveat}");
            continue;
        }
        // It found no port to pick, and says so.
        if route.key.is_port() && route.ports.is_none() && !route.options.is_private() {
            continue;
        }
        let on_it: Vec<_> =
            connectors.iter().zip(&outages).filter(|(it, _)| route.servers.contains(&it.name)).collect();
        match on_it.iter().find_map(|(_, outage)| outage.as_ref()) {
            Some(fault) => route.stall(RouteState::Pending, fault),
            None => judge_route(route, &Vec::from_iter(on_it.into_iter().map(|(connector, _)| connector))),
        }
    }
}

fn judge_route(route: &mut Record, connectors: &[&Connector]) {
    let on = |connector: &Connector| {
        let proxies =
            connector.runs.as_ref().and_then(|runs| runs.proxies.get(&route.key)).filter(|all| !all.is_empty());
        proxies.map_or(vec![Standing::Starting], |all| all.iter().map(|proxy| standing(proxy, connector)).collect())
    };
    let standings: Vec<Standing> = connectors.iter().flat_map(|connector| on(connector)).collect();
    match standings.iter().max().unwrap_or(&Standing::Starting) {
        Standing::Running => {
            route.advance(RouteState::Ready);
            let addresses = connectors.iter().map(|it| it.public_address.as_str());
            route.address =
                Vec::from_iter(addresses.filter(|it| !it.is_empty() && !route.options.is_private())).join(",");
        }
        // What was refused or unhealthy is asked again all the time, and is no better for that.
        Standing::Starting
            if matches!(route.reason, Some(Code::PortRefused | Code::HostnameRefused | Code::OriginUnhealthy)) => {}
        Standing::Starting => route.advance(RouteState::Pending),
        Standing::Unhealthy => {
            let message = format!("{} fails its health check, so {} is not served", route.origin, route.public_name());
            route.stall(
                RouteState::Pending,
                &Fault::new(Code::OriginUnhealthy, message, "repair the origin, or change the check"),
            );
        }
        Standing::Unresolved => {
            let message = format!("{} does not resolve, so {} is not served", route.origin, route.public_name());
            let help = "correct the name, or give a headless Service a ready pod; frpc tries again every 30 s";
            route.stall(RouteState::Pending, &Fault::new(Code::OriginUnhealthy, message, help));
        }
        Standing::Refused(server, words) => {
            let is_partly_served = standings.contains(&Standing::Running);
            let rest = if is_partly_served { ", and the rest of it is served" } else { "" };
            let message = format!("server {server} refuses {} ({words}){rest}", route.public_name());
            let fault = match route.key.is_port() {
                true => Fault::new(Code::PortRefused, message, "pick another, or free or allow it on the server"),
                false => {
                    Fault::new(Code::HostnameRefused, message, "free the name on the server, and check its vhost ports")
                }
            };
            route.stall(if is_partly_served { RouteState::Pending } else { RouteState::Refused }, &fault);
        }
    }
}

fn standing(proxy: &Proxy, connector: &Connector) -> Standing {
    // A pod's own names tell their settings. A shared one may be left from before.
    let tells = |pod: &&FrpcPod| pod.is_current || matches!(proxy.name, ProxyName::OfPod(_));
    let seen = connector.serving_pods().filter(tells).filter_map(|pod| pod.status(&proxy.name));
    let find = |phase| seen.clone().find(|it: &&ProxyStatus| it.status == phase);
    let is_handed_over = !proxy.is_grouped() && connector.pods.iter().any(|pod| pod.is_leaving);
    let never_passed = proxy.has_health_check() && !connector.is_settling && find(Phase::New).is_some();
    match find(Phase::Refused) {
        _ if find(Phase::Running).is_some() => Standing::Running,
        Some(refused) if refused.lacks_origin() => Standing::Unresolved,
        Some(refused) if !is_handed_over => {
            Standing::Refused(connector.name.clone(), format!("{:.160}", one_line(&refused.err)))
        }
        _ if never_passed || find(Phase::Unhealthy).is_some() => Standing::Unhealthy,
        _ => Standing::Starting,
    }
}

/// Why nothing is known to be served on this server. Nothing while a pod is logged in, or may be in a moment.
pub fn outage(tunnel: &TunnelId, connector: &Connector) -> Option<Fault> {
    if connector.serving_pods().next().is_some() {
        return None;
    }
    let (server, id) = (&connector.name, &connector.id);
    let fault = |message, help: String| Some(Fault::new(Code::AgentUnavailable, message, help));
    let endpoint = connector.runs.as_ref().map(|runs| &runs.login.endpoint);
    let tried =
        connector.pods.iter().find(|pod| pod.has_had_time && !pod.is_leaving && Some(&pod.endpoint) == endpoint);
    let logs = format!("`kubectl logs deployment/{} -n {}`", id.name, id.namespace);
    match (tried.and_then(|pod| Some((pod, pod.answer.as_ref()?))), &connector.setback) {
        (Some((pod, Err(why))), _) => fault(
            format!("the operator cannot ask pod {}/{} what it serves: {why}", id.namespace, pod.name),
            format!("see {logs}, and let the operator reach its port {ADMIN_PORT} in any NetworkPolicy"),
        ),
        (Some((pod, Ok(_))), _) => fault(
            format!("no pod is logged in to server {server} at {}", pod.endpoint),
            format!("check that frps runs there, and the token and the CA; {logs} says why"),
        ),
        (None, Some(Stop::Blocked(_, why) | Stop::Failed(why))) => {
            fault(format!("server {server} has no pod"), why.clone())
        }
        (None, _) => connector.rollout_problem(tunnel).filter(|_| connector.setback.is_none()),
    }
}
