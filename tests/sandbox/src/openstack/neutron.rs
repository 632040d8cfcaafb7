//! Neutron's API: networks, ports, security groups and floating IPs.

use ipnet::Ipv4Net;
use serde_json::{Value, json};

use super::state::{Exchange, Reply, State, items, links, singular, text, without_secrets};

const GROUPS: &str = "security-groups";
const RULES: &str = "security-group-rules";

fn error(status: u16, kind: &str) -> (u16, Value) {
    (status, json!({"NeutronError": {"type": kind, "message": "", "detail": ""}}))
}

pub(super) fn answer(state: &mut State, request: &Exchange, path: &[&str]) -> Reply {
    let given = path.first().map_or(&Value::Null, |collection| &request.body[singular(collection)]);
    match (&*request.method, path) {
        ("GET", [collection]) => list(state, collection, request),
        ("GET", [collection, id]) => one(state, 200, collection, &json!(id)),
        ("POST", [collection]) => {
            let id = create(state, collection, given)?;
            one(state, 201, collection, &id)
        }
        ("PUT", ["quotas", _]) => {
            state.set_quotas(&request.body);
            Ok((200, json!({})))
        }
        ("PUT", ["routers", router, "add_router_interface"]) => {
            let subnet = existing(state, "subnets", &request.body["subnet_id"])?;
            state.set("subnets", &subnet["id"], "_is_routed", true.into());
            let fixed = json!([{"subnet_id": subnet["id"], "ip_address": range_of(&subnet).hosts().next()}]);
            let port = json!({
                "network_id": subnet["network_id"], "fixed_ips": fixed, "device_id": router,
                "device_owner": "network:router_interface", "security_groups": [], "port_security_enabled": false,
            });
            create(state, "ports", &port).map(|id| (200, json!({"port_id": id})))
        }
        ("PUT", [collection, id]) => {
            update(state, collection, &existing(state, collection, &json!(id))?, given, request)?;
            one(state, 200, collection, &json!(id))
        }
        ("DELETE", [collection, id]) => delete(state, collection, &json!(id)),
        _ => Err(error(404, "HTTPNotFound")),
    }
}

fn list(state: &State, collection: &str, request: &Exchange) -> Reply {
    let (mut all, plural) = (state.all(collection).to_vec(), collection.replace('-', "_"));
    all.sort_by_key(|object| text(&object["id"]).to_owned());
    let (page, is_full) = state.page(all, request).ok_or_else(|| not_found(collection))?;
    let page = Vec::from_iter(page.into_iter().map(|object| shown(state, collection, object)));
    Ok((200, json!({&plural: page, format!("{plural}_links"): links([("next", is_full), ("previous", true)])})))
}

fn one(state: &State, status: u16, collection: &str, id: &Value) -> Reply {
    Ok((status, json!({singular(collection): shown(state, collection, existing(state, collection, id)?)})))
}

fn shown(state: &State, collection: &str, mut object: Value) -> Value {
    if collection == GROUPS {
        object["security_group_rules"] = state.with(RULES, "security_group_id", &object["id"]).into();
    }
    without_secrets(object)
}

fn not_found(collection: &str) -> (u16, Value) {
    let name = match collection {
        "networks" => "Network",
        "subnets" => "Subnet",
        "ports" => "Port",
        "floatingips" => "FloatingIP",
        GROUPS => "SecurityGroup",
        _ => "SecurityGroupRule",
    };
    error(404, &format!("{name}NotFound"))
}

fn existing(state: &State, collection: &str, id: &Value) -> Result<Value, (u16, Value)> {
    state.find(collection, id).cloned().ok_or_else(|| not_found(collection))
}

fn create(state: &mut State, collection: &str, given: &Value) -> Result<Value, (u16, Value)> {
    if state.is_over_quota(collection) {
        return Err(error(409, "OverQuota"));
    }
    let defaults = match collection {
        GROUPS => return Ok(add_group(state, given)),
        RULES => return add_rule(state, given),
        "routers" => return Ok(state.add(collection, json!({}), &Value::Null)),
        "ports" => {
            let default = state.with(GROUPS, "name", &"default".into());
            json!({"security_groups": [default[0]["id"]], "port_security_enabled": true, "revision_number": 1})
        }
        "floatingips" => {
            existing(state, "networks", &given["floating_network_id"])?;
            check_binding(state, &given["port_id"])?;
            let subnets = state.with("subnets", "network_id", &given["floating_network_id"]);
            json!({"floating_ip_address": free_address(state, &subnets[0]), "description": "", "port_id": null})
        }
        _ => json!({}),
    };
    Ok(state.add(collection, defaults, given))
}

/// It lets everything out. The default one also lets its own members in.
pub(super) fn add_group(state: &mut State, given: &Value) -> Value {
    let id = state.add(GROUPS, json!({}), given);
    for family in ["IPv4", "IPv6"] {
        let _ = add_rule(state, &json!({"security_group_id": id, "ethertype": family, "direction": "egress"}));
        if given["name"] == "default" {
            let own =
                json!({"security_group_id": id, "ethertype": family, "direction": "ingress", "remote_group_id": id});
            let _ = add_rule(state, &own);
        }
    }
    id
}

fn add_rule(state: &mut State, given: &Value) -> Result<Value, (u16, Value)> {
    let defaults = json!({
        "direction": null, "ethertype": "IPv4", "protocol": null, "port_range_min": null, "port_range_max": null,
        "remote_ip_prefix": null, "remote_group_id": null, "remote_address_group_id": null,
    });
    let gist = |rule: &Value| {
        let fields = defaults.as_object().into_iter().flatten().map(|(name, usual)| rule.get(name).unwrap_or(usual));
        Vec::from_iter(fields.map(|value| if value == "0.0.0.0/0" { Value::Null } else { value.clone() }))
    };
    let group = existing(state, GROUPS, &given["security_group_id"])?;
    if state.with(RULES, "security_group_id", &group["id"]).iter().any(|rule| gist(rule) == gist(given)) {
        return Err(error(409, "SecurityGroupRuleExists"));
    }
    Ok(state.add(RULES, defaults, given))
}

fn check_binding(state: &State, port: &Value) -> Result<(), (u16, Value)> {
    if port.is_null() {
        return Ok(());
    }
    let subnet = existing(state, "subnets", &existing(state, "ports", port)?["fixed_ips"][0]["subnet_id"])?;
    if subnet["_is_routed"] != true {
        return Err(error(404, "ExternalGatewayForFloatingIPNotFound"));
    }
    match state.with("floatingips", "port_id", port).is_empty() {
        true => Ok(()),
        false => Err(error(409, "FloatingIPPortAlreadyAssociated")),
    }
}

fn update(
    state: &mut State,
    collection: &str,
    old: &Value,
    given: &Value,
    request: &Exchange,
) -> Result<(), (u16, Value)> {
    if collection == "floatingips" {
        check_binding(state, &given["port_id"])?;
    } else if collection == "ports" {
        let (groups, revision) =
            (items(&given["security_groups"]), old["revision_number"].as_u64().unwrap_or_default());
        groups.iter().try_for_each(|group| existing(state, GROUPS, group).map(drop))?;
        if old["port_security_enabled"] == false && !groups.is_empty() {
            return Err(error(400, "PortSecurityAndIPRequiredForSecurityGroups"));
        }
        if request.if_match.as_ref().is_some_and(|wanted| *wanted != format!("revision_number={revision}")) {
            return Err(error(412, "RevisionNumberConstraintFailed"));
        }
        state.set(collection, &old["id"], "revision_number", (revision + 1).into());
    }
    for (field, value) in given.as_object().into_iter().flatten() {
        state.set(collection, &old["id"], field, value.clone());
    }
    Ok(())
}

fn delete(state: &mut State, collection: &str, id: &Value) -> Reply {
    existing(state, collection, id)?;
    if state.all("ports").iter().any(|port| items(&port["security_groups"]).contains(id)) {
        return Err(error(409, "SecurityGroupInUse"));
    }
    state.remove(collection, "id", id);
    state.remove(RULES, "security_group_id", id);
    for address in state.with("floatingips", "port_id", id) {
        state.set("floatingips", &address["id"], "port_id", Value::Null);
    }
    Ok((204, Value::Null))
}

pub(super) fn range_of(subnet: &Value) -> Ipv4Net {
    text(&subnet["cidr"]).parse().unwrap_or_default()
}

/// Never one that was given out before, so that a test can tell a kept address from a new one.
pub(super) fn free_address(state: &mut State, subnet: &Value) -> Value {
    state.addresses_given += 1;
    json!(range_of(subnet).hosts().nth(100 + state.addresses_given))
}
