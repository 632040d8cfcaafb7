//! The rules by which a claim enters a table: its servers, its name, its port, and room for it.

use super::{
    PlannedRoute, Table,
    entry_names::keys_of,
    placement::{Asked, choose},
    table::{Grant, Limits, overlap},
};
use crate::{
    api::{ObjectRef, RouteState, Transport},
    finding::{Code, Fault},
    model::{Address, Entry, Hostname, Record, RouteKey, Servers},
};

/// The API server cannot store an object of much over 1.5 MiB. The rest is for messages.
const MAX_STATUS_BYTES: usize = 1 << 20;

/// A source never conflicts with its own earlier claims.
pub(super) fn judge(table: &Table, asked: Asked, limits: &Limits) -> Result<Grant, Fault> {
    let (Asked { source, entry, .. }, pool) = (asked, limits.tunnel.pool.as_ref());
    let fits = |entry: &Entry, servers: &Servers| judge_on(table, Asked { entry, ..asked }, servers, limits).map(drop);
    let servers = match (pool, servers_of_hostname(table, source, entry)) {
        (None, _) => Servers::default(),
        (_, Some(taken)) if entry.options.pinned_servers.is_empty() => taken.servers.clone(),
        (Some(pool), _) => choose(pool, &table.homes, asked, fits)?,
    };
    let key = judge_on(table, asked, &servers, limits)?;
    judge_room(table, source, entry, key, limits).map(|key| Grant { key, servers })
}

/// Another source's route with this hostname. One name has one set of DNS records, and so one set of servers.
fn servers_of_hostname<'a>(table: &'a Table, source: &ObjectRef, entry: &'a Entry) -> Option<&'a PlannedRoute> {
    let is_pooled = table.routes.values().next().is_some_and(|route| !route.servers.is_empty());
    let mut namesakes = table.routes_at(entry.key.hostname().filter(|_| is_pooled)?);
    namesakes.find(|it| !it.belongs_only_to(source) || source.kind.is_tunnel() && it.entry.key != entry.key)
}

/// The key under which the entry would stand on these servers.
fn judge_on(table: &Table, asked: Asked, servers: &Servers, limits: &Limits) -> Result<RouteKey, Fault> {
    let Asked { source, entry, .. } = asked;
    for server in limits.tunnel.pool.iter().flat_map(|pool| pool.among(servers)) {
        if !entry.options.is_for_visitors() {
            server.check(&entry.key, entry.pin)?;
        }
    }
    let Some(hostname) = entry.key.hostname() else {
        let key = name_for(table, source, entry, limits)?;
        return judge_pin(table, asked, &key, servers, limits).map(|()| key);
    };
    judge_hostname(table, source, entry, hostname, limits)?;
    table.routes.get(&entry.key).map_or(Ok(()), |route| route.check_same_guard(source, entry))?;
    match servers_of_hostname(table, source, entry).filter(|other| other.servers != *servers) {
        None => Ok(entry.key.clone()),
        Some(PlannedRoute { holder, servers, .. }) => {
            let message = format!("{holder} has {hostname} on server {}", servers.join(", "));
            let fault = Fault::new(Code::HostnameConflict, message, "name the same servers, or none");
            Err(fault.about(hostname).about(holder))
        }
    }
}

fn judge_room(
    table: &Table,
    source: &ObjectRef,
    entry: &Entry,
    key: RouteKey,
    limits: &Limits,
) -> Result<RouteKey, Fault> {
    let has_it = |route: &PlannedRoute| route.holder == *source || route.sharers.contains(source);
    if table.routes.get(&key).is_some_and(has_it) {
        return Ok(key);
    }
    let (room, status) = table.cost(source, &Entry { key: key.clone(), ..entry.clone() }, limits.carrier);
    let counted = table.used_room.iter().filter(|(it, _)| limits.tunnel.carries.shares_room || **it == key.protocol());
    let used: usize = counted.map(|(_, used)| used).sum();
    if used + room > limits.carrier.room(key.protocol()) || table.status_bytes + status > MAX_STATUS_BYTES {
        let message = format!("there is no room for {key}: the tunnel already has {} routes", table.routes.len());
        let help = "publish a wildcard instead, or use a second tunnel";
        return Err(Fault::new(Code::TableFull, message, help).about(key));
    }
    Ok(key)
}

fn judge_hostname(
    table: &Table,
    source: &ObjectRef,
    entry: &Entry,
    name: &Hostname,
    limits: &Limits,
) -> Result<(), Fault> {
    check_free(limits, &Address::Hostname(name.clone()), Code::HostnameConflict, name)?;
    let transports = [Transport::Tcp, Transport::Udp].into_iter().filter(|transport| {
        limits.tunnel.carries.names_clash_with_hostnames && table.used_room.contains_key(&(*transport).into())
    });
    let mut namesakes = transports.filter_map(|it| table.routes.get(&RouteKey::Port(it, name.as_str().into())));
    if let Some(route) = namesakes.find(|route| !route.belongs_only_to(source)) {
        let message = format!("{} of {} is named like this hostname", route.entry.key, route.holder);
        return Err(Fault::new(Code::NameConflict, message, "rename that entry").about(name).about(&route.holder));
    }
    let leads_elsewhere = |route: &&PlannedRoute| {
        !route.belongs_only_to(source)
            && !route.is_between_agents(source)
            && !route.origin().same_as(&entry.origin.qualified(&source.namespace))
    };
    // Or a stranger could take `/login`.
    let guards_paths = limits.tunnel.carries.has_paths();
    let foreign_path = || {
        let mut others = table.routes_at(name).filter(|route| route.entry.key != entry.key);
        others.find(|route| !limits.tunnel.lets_share(name, [&route.holder.namespace, &source.namespace]))
    };
    let taken = table.routes.get(&entry.key).filter(leads_elsewhere).or_else(|| guards_paths.then(foreign_path)?);
    taken.map_or(Ok(()), |route| {
        let holder = route.other_source(source);
        let message = format!("{} is held by {holder}, which sends it to {}", route.entry.key, route.origin());
        let help = "pick another hostname, or remove it there first";
        Err(Fault::new(Code::HostnameConflict, message, help).about(name).about(holder))
    })
}

fn name_for(table: &Table, source: &ObjectRef, entry: &Entry, limits: &Limits) -> Result<RouteKey, Fault> {
    let carries = limits.tunnel.carries;
    if entry.options.is_for_visitors() {
        return name_for_visitors(table, source, entry);
    }
    let keys: Vec<RouteKey> = keys_of(source, &entry.key, carries).collect();
    let is_ours = |key: &&RouteKey| {
        table.routes.get(key).is_some_and(|route| route.sources().any(|other| other == source))
            || table.held.get(key).is_some_and(|record| record.sources.contains(source))
    };
    let is_hostname = |key: &RouteKey| table.routes.contains_key(&RouteKey::Tls(Hostname::recorded(key.name())));
    let is_open = |key: &&RouteKey| match table.routes.get(key) {
        Some(route) => route.is_between_agents(source),
        None if carries.names_clash_with_hostnames && is_hostname(key) => false,
        None => table.held.get(key).is_none_or(|record| is_kept_for(record, source)),
    };
    keys.iter().find(is_ours).or_else(|| keys.iter().find(is_open)).cloned().ok_or_else(|| {
        let names: Vec<String> = keys.iter().map(|key| format!("{:?}", key.name())).collect();
        let message = format!("the names {} are both taken", names.join(" and "));
        Fault::new(Code::NameConflict, message, "rename the port").about_all(keys.iter().map(RouteKey::name))
    })
}

/// Visitors know it by its name, so it gets no other. They do not tell TCP from UDP by it either.
fn name_for_visitors(table: &Table, source: &ObjectRef, entry: &Entry) -> Result<RouteKey, Fault> {
    let name = entry.key.name();
    let namesakes = [Transport::Tcp, Transport::Udp].map(|it| table.routes.get(&RouteKey::Port(it, name.into())));
    let clashes = |route: &&PlannedRoute| route.entry.key == entry.key || route.entry.options.is_for_visitors();
    namesakes.into_iter().flatten().filter(clashes).find(|route| route.holder != *source).map_or(
        Ok(entry.key.clone()),
        |route| {
            let message = format!("{} has a route named {name:?}", route.holder);
            Err(Fault::new(Code::NameConflict, message, "rename one of the two").about(name).about(&route.holder))
        },
    )
}

fn judge_pin(
    table: &Table,
    Asked { source, entry, siblings }: Asked,
    key: &RouteKey,
    servers: &Servers,
    limits: &Limits,
) -> Result<(), Fault> {
    let conflict = |message: String, other: &ObjectRef, help: &'static str| {
        Err(Fault::new(Code::PortConflict, message, help).about_all(entry.pin).about(other))
    };
    if let Some(route) = table.routes.get(key).filter(|route| route.holder != *source)
        && (entry.is_range() != route.entry.is_range() || entry.pin.zip(route.ports).is_some_and(|(a, b)| a != b))
    {
        let ports = route.ports.map_or("a single port".into(), |ports| format!("public port {ports}"));
        let message = format!("{} lists {key} with {ports}", route.holder);
        return conflict(message, &route.holder, "make the two agree").map_err(|fault| fault.about(key));
    }
    let (Some(pin), protocol) = (entry.shared_pin(), key.protocol()) else { return Ok(()) };
    for number in pin.numbers() {
        for address in limits.tunnel.addresses_of(servers, protocol, number) {
            check_free(limits, &address, Code::PortConflict, &format_args!("public {protocol} port {number}"))?;
        }
    }
    let reach = limits.tunnel.carries.reach();
    let is_listed_too = |route: &PlannedRoute| {
        source.kind.is_tunnel()
            && siblings.iter().any(|it| it.entry.key == route.entry.key && it.entry.pin == route.ports)
    };
    let others = table.routes.range(RouteKey::recorded(protocol, "")..);
    if pin.numbers().any(|number| table.used_ports.contains(&(protocol, number)))
        && let Some((_, route)) = others.take_while(|(other, _)| other.protocol() == protocol).find(|(other, route)| {
            overlap(route.ports, Some(pin)) && *other != key && route.servers.meet(servers)
                    // Only a tunnel's own routes can share a number, each on another server.
                    && (!route.belongs_only_to(source) || is_listed_too(route))
        })
    {
        let message = format!("{reach} {protocol} port {pin} is held by {}", route.holder);
        return conflict(message, &route.holder, "pick another port, or free it there first");
    }
    let mut held = table.held.values().filter(|it| it.key.protocol() == protocol && !is_kept_for(it, source));
    match held
        .find(|it| overlap(it.ports, Some(pin)) && it.servers.meet(servers))
        .and_then(|record| record.sources.first())
    {
        Some(former) => conflict(
            format!("{reach} {protocol} port {pin} is still kept for {former}"),
            former,
            "pick another port, or wait for the hold to end (see the tunnel's status.routes)",
        ),
        None => Ok(()),
    }
}

fn is_kept_for(record: &Record, source: &ObjectRef) -> bool {
    record.state == RouteState::Refused
        || record.ports.is_none()
        || record.sources.first().is_none_or(|former| former.namespace == source.namespace)
}

/// Refuses what another tunnel holds, unless this one does too.
fn check_free(limits: &Limits, address: &Address, code: Code, what: &dyn std::fmt::Display) -> Result<(), Fault> {
    if limits.confirmed.contains(address) {
        return Ok(());
    }
    match limits.lookup.holders_of(address) {
        holders @ [other, ..] if !holders.contains(&limits.tunnel.id) => {
            let message = format!("{what} is held by tunnel {other}");
            Err(Fault::new(code, message, "pick another, or free it there first").about(what).about(other))
        }
        _ => Ok(()),
    }
}
