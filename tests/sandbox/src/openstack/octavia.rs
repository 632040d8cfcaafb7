//! Octavia's API. A change only marks things as pending, and the provider finishes it.

use serde_json::{Value, json};

use super::neutron::free_address;
use super::state::{Exchange, Reply, State, items, links, singular, text, without_secrets};

const PROVIDERS: [&str; 3] = ["amphora", "ovn", "noop_driver"];

pub(super) fn fault(status: u16, words: &str) -> (u16, Value) {
    (status, json!({"faultcode": "Client", "faultstring": words, "debuginfo": null}))
}

pub(super) fn answer(state: &mut State, request: &Exchange, path: &[&str]) -> Reply {
    match (&*request.method, path) {
        ("GET", ["providers"]) => Ok((200, json!({"providers": PROVIDERS.map(|name| json!({"name": name}))}))),
        ("GET", [collection]) => list(state, collection, state.all(collection).to_vec(), request),
        ("GET", ["pools", pool, "members"]) => {
            let gone = json!({"code": 404, "title": "Bad Request", "description": format!("Pool {pool} not found.")});
            state.find("pools", &json!(pool)).ok_or((404, gone))?;
            list(state, "members", state.with("members", "_pool", &json!(pool)), request)
        }
        ("PUT", ["quotas", _]) => {
            state.set_quotas(&request.body);
            Ok((202, json!({})))
        }
        ("POST", [collection]) => {
            let id = create(state, collection, request.body[singular(collection)].clone())?;
            one(state, 201, collection, &id)
        }
        ("PUT", ["pools", pool, "members"]) => set_members(state, &json!(pool), items(&request.body["members"])),
        ("PUT", [collection, id]) => {
            let (object, fields) = (existing(state, collection, &json!(id))?, &request.body[singular(collection)]);
            begin(state, collection, &object, fields)?;
            for (field, value) in fields.as_object().into_iter().flatten() {
                state.set(
                    collection,
                    &object["id"],
                    field,
                    if *value == json!([]) { Value::Null } else { value.clone() },
                );
            }
            one(state, 200, collection, &object["id"])
        }
        ("DELETE", [collection, id]) => delete(state, collection, &json!(id)),
        _ => Err((404, json!({"code": 404, "title": "Not Found", "description": ""}))),
    }
}

fn list(state: &State, collection: &str, all: Vec<Value>, request: &Exchange) -> Reply {
    let marker = request.parameter("marker");
    let unknown = || fault(400, &format!("Supplied pagination marker '{}' is not valid.", marker.unwrap_or_default()));
    let (page, is_full) = state.page(all, request).ok_or_else(unknown)?;
    let links = links([("previous", marker.is_some() && !page.is_empty()), ("next", is_full)]);
    let page = Vec::from_iter(page.into_iter().map(|object| shown(state, collection, object)));
    Ok((200, json!({collection: page, format!("{collection}_links"): links})))
}

fn one(state: &State, status: u16, collection: &str, id: &Value) -> Reply {
    Ok((status, json!({singular(collection): shown(state, collection, existing(state, collection, id)?)})))
}

fn shown(state: &State, collection: &str, mut object: Value) -> Value {
    if matches!(collection, "listeners" | "pools") {
        object["loadbalancers"] = json!([{"id": object["_balancer"]}]);
    }
    if collection == "pools" {
        let members = state.with("members", "_pool", &object["id"]);
        object["members"] = members.iter().map(|member| json!({"id": member["id"]})).collect();
        if let Some(monitor) = state.with("healthmonitors", "_pool", &object["id"]).first() {
            object["healthmonitor_id"] = monitor["id"].clone();
        }
    }
    without_secrets(object)
}

fn title(collection: &str) -> &'static str {
    match collection {
        "loadbalancers" => "Load Balancer",
        "listeners" => "Listener",
        "pools" => "Pool",
        _ => "Health Monitor",
    }
}

fn existing(state: &State, collection: &str, id: &Value) -> Result<Value, (u16, Value)> {
    state
        .find(collection, id)
        .cloned()
        .ok_or_else(|| fault(404, &format!("{} {} not found.", title(collection), text(id))))
}

/// Marks the object, and all that it is part of, as being updated.
fn begin(state: &mut State, collection: &str, object: &Value, fields: &Value) -> Result<(), (u16, Value)> {
    let id = if collection == "loadbalancers" { &object["id"] } else { &object["_balancer"] };
    let balancer = existing(state, "loadbalancers", id)?;
    if balancer["provisioning_status"] != "ACTIVE" {
        return Err(fault(409, &format!("Load Balancer {} is immutable and cannot be updated.", text(id))));
    }
    check_supported(text(&balancer["provider"]), fields)?;
    let pool = if collection == "pools" { &object["id"] } else { &object["_pool"] };
    let listeners = if pool.is_null() { Vec::new() } else { state.with("listeners", "default_pool_id", pool) };
    let own = [("loadbalancers", id), ("pools", pool), (collection, &object["id"])];
    for (collection, id) in listeners.iter().map(|it| ("listeners", &it["id"])).chain(own) {
        state.set(collection, id, "provisioning_status", "PENDING_UPDATE".into());
    }
    Ok(())
}

/// By the providers' source. The no-op one refuses nothing.
fn check_supported(provider: &str, fields: &Value) -> Result<(), (u16, Value)> {
    let algorithm = fields["lb_algorithm"].as_str();
    let is_refused = match provider {
        "ovn" => {
            !items(&fields["allowed_cidrs"]).is_empty()
                || algorithm.is_some_and(|it| !it.starts_with("SOURCE_IP"))
                || fields["type"] == "HTTP"
                || items(fields).iter().any(|member| !member["monitor_port"].is_null())
        }
        "amphora" => algorithm == Some("SOURCE_IP_PORT"),
        _ => false,
    };
    if is_refused {
        Err(fault(501, &format!("Provider '{provider}' does not support a requested option")))
    } else {
        Ok(())
    }
}

fn create(state: &mut State, collection: &str, mut given: Value) -> Result<Value, (u16, Value)> {
    let mut take = |field: &str| given.as_object_mut().and_then(|fields| fields.remove(field)).unwrap_or_default();
    let parent = match collection {
        "listeners" => Some(("loadbalancers", take("loadbalancer_id"))),
        "pools" => Some(("listeners", take("listener_id"))),
        "healthmonitors" => Some(("pools", take("pool_id"))),
        _ => None,
    };
    let owner = parent.as_ref().map(|(kind, id)| existing(state, kind, id)).transpose()?.unwrap_or_default();
    if state.is_over_quota(collection) {
        return Err(fault(403, &format!("Quota has been met for resources: {}", title(collection))));
    }
    let mut defaults = match collection {
        "loadbalancers" => new_balancer(state, &given)?,
        "listeners" => json!({"_balancer": owner["id"], "default_pool_id": null, "allowed_cidrs": null}),
        "pools" => json!({"_balancer": owner["_balancer"], "operating_status": "OFFLINE"}),
        _ => json!({"_balancer": owner["_balancer"], "_pool": owner["id"]}),
    };
    if let Some((kind, _)) = parent {
        check_unique(state, collection, &owner, &given)?;
        begin(state, kind, &owner, &given)?;
    }
    (defaults["provisioning_status"], defaults["admin_state_up"]) = ("PENDING_CREATE".into(), true.into());
    let id = state.add(collection, defaults, &given);
    if collection == "pools" {
        state.set("listeners", &owner["id"], "default_pool_id", id.clone());
    }
    Ok(id)
}

fn new_balancer(state: &mut State, given: &Value) -> Result<Value, (u16, Value)> {
    if !PROVIDERS.contains(&text(&given["provider"])) {
        return Err(fault(400, &format!("Provider '{}' is not enabled.", text(&given["provider"]))));
    }
    let subnet =
        state.find("subnets", &given["vip_subnet_id"]).cloned().ok_or_else(|| fault(400, "Subnet not found."))?;
    Ok(json!({"vip_address": free_address(state, &subnet), "vip_port_id": null, "_has_port": false}))
}

fn check_unique(state: &State, collection: &str, owner: &Value, given: &Value) -> Result<(), (u16, Value)> {
    let (protocol, port) = (&given["protocol"], &given["protocol_port"]);
    let has_port = |it: &Value| (&it["protocol"], &it["protocol_port"]) == (protocol, port);
    let words = match collection {
        "listeners" if state.with("listeners", "_balancer", &owner["id"]).iter().any(has_port) => format!(
            "Another Listener on this Load Balancer is already using protocol {} and protocol_port {port}",
            text(protocol)
        ),
        "pools" if !owner["default_pool_id"].is_null() => "This listener already has a default pool".into(),
        "healthmonitors" if !state.with(collection, "_pool", &owner["id"]).is_empty() => {
            "This pool already has a health monitor".into()
        }
        _ => return Ok(()),
    };
    Err(fault(409, &words))
}

/// A member is known by its address and its port.
fn set_members(state: &mut State, pool: &Value, wanted: &[Value]) -> Reply {
    let owner = existing(state, "pools", pool)?;
    begin(state, "pools", &owner, &json!(wanted))?;
    let is_same = |a: &Value, b: &Value| ["address", "protocol_port"].iter().all(|field| a[field] == b[field]);
    let present = state.with("members", "_pool", pool);
    for member in &present {
        let kept = wanted.iter().find(|it| is_same(it, member));
        let status = if kept.is_some() { "PENDING_UPDATE" } else { "PENDING_DELETE" };
        state.set("members", &member["id"], "provisioning_status", status.into());
        kept.inspect(|it| state.set("members", &member["id"], "monitor_port", it["monitor_port"].clone()));
    }
    for member in wanted.iter().filter(|it| !present.iter().any(|member| is_same(it, member))) {
        let defaults = json!({"_pool": pool, "_balancer": owner["_balancer"], "monitor_port": null, "provisioning_status": "PENDING_CREATE"});
        state.add("members", defaults, member);
    }
    Ok((202, Value::Null))
}

fn delete(state: &mut State, collection: &str, id: &Value) -> Reply {
    let object = existing(state, collection, id)?;
    let status = text(&object["provisioning_status"]);
    if collection != "loadbalancers" {
        begin(state, collection, &object, &Value::Null)?;
    } else if status.starts_with("PENDING") {
        return Err(fault(409, &format!("Invalid state {status} of loadbalancer resource {}", text(id))));
    }
    state.set(collection, id, "provisioning_status", "PENDING_DELETE".into());
    Ok((204, Value::Null))
}
