//! Sends a journal to the real APIs, and compares the answers.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use towonel_sandbox::openstack::{Exchange, PROJECT};

/// The real ID for each of the simulator's.
type Ids = HashMap<String, String>;

/// Each side picks its own, and so only their presence counts. The no-op driver's port is not Neutron's.
const PICKED: [&str; 6] = ["created_at", "vip_address", "vip_port_id", "floating_ip_address", "href", "message"];

pub async fn run(journal: Vec<Exchange>) -> Result<()> {
    let http = reqwest::Client::builder().tls_certs_only([]).no_proxy().build()?;
    let (mut ids, mut kinds, mut differences) = (Ids::new(), BTreeMap::<String, usize>::new(), Vec::new());
    for simulated in &journal {
        let (status, answer) = send(&http, simulated, &ids).await?;
        let path =
            Vec::from_iter(simulated.path.split('/').map(|part| if is_id(part) { "ID" } else { part })).join("/");
        let kind = format!("{} {path} {}", simulated.method, simulated.status);
        let agreed = match &simulated.answer {
            _ if status != simulated.status => Err(anyhow::anyhow!("the status is {status}")),
            // Its order is by ID.
            page if simulated.query == "limit=2" => agree(&page["ports_links"], &answer["ports_links"], &mut ids),
            Value::Null => Ok(()),
            expected => agree(expected, &answer, &mut ids),
        };
        differences
            .extend(agreed.err().map(|why| format!("{kind}: {why:#}\n  sent {}\n  got {answer}", simulated.body)));
        *kinds.entry(kind).or_default() += 1;
    }
    kinds.iter().for_each(|(kind, count)| println!("{count:4} {kind}"));
    println!("{} requests of {} kinds, {} answered differently", journal.len(), kinds.len(), differences.len());
    ensure!(differences.is_empty(), "{}", differences[..differences.len().min(8)].join("\n"));
    Ok(())
}

async fn send(http: &reqwest::Client, request: &Exchange, ids: &Ids) -> Result<(u16, Value)> {
    let base = std::env::var(if request.path.starts_with("/v2.0/") { "NEUTRON_URL" } else { "OCTAVIA_URL" })?;
    let url = translate(&format!("{base}{}?{}", request.path, request.query), ids);
    let mut call = http.request(request.method.parse()?, url).header("accept", "application/json");
    let mut body: Value = serde_json::from_str(&translate(&request.body.to_string(), ids))?;
    // With no Keystone, there is no token to tell the project.
    if request.method == "POST" && (request.path.starts_with("/v2.0/") || request.path.ends_with("/loadbalancers")) {
        body.as_object_mut().into_iter().flatten().for_each(|(_, fields)| fields["project_id"] = json!(PROJECT));
    }
    if !body.is_null() {
        call = call.json(&body);
    }
    if let Some(revision) = &request.if_match {
        call = call.header("if-match", revision);
    }
    let answer = call.send().await?;
    let (status, mut answer) = (answer.status().as_u16(), answer.json::<Value>().await.unwrap_or_default());
    // Neutron makes a default group for the caller, who with no token is in a project of its own.
    if let Some(Value::Array(groups)) = answer.get_mut("security_groups") {
        groups.retain(|group| group["project_id"] == PROJECT);
    }
    Ok((status, answer))
}

fn translate(text: &str, ids: &Ids) -> String {
    ids.iter().fold(text.into(), |text, (simulated, real)| text.replace(simulated, real))
}

fn is_id(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// The real answer may have more fields, and its lists may be in another order. An ID is learnt where it first shows.
fn agree(simulated: &Value, real: &Value, ids: &mut Ids) -> Result<()> {
    match (simulated, real) {
        // A bare link does not tell which object it is.
        (Value::Object(link), _)
            if link.len() == 1
                && link.get("id").is_some_and(|id| !ids.contains_key(id.as_str().unwrap_or_default())) => {}
        (Value::Object(fields), Value::Object(present)) => {
            for (name, value) in fields {
                let found = present.get(name).with_context(|| format!("{name} is missing"))?;
                if !PICKED.contains(&&**name) {
                    agree(value, found, ids).with_context(|| name.clone())?;
                }
            }
        }
        (Value::Array(items), Value::Array(present)) => {
            ensure!(items.len() == present.len(), "{} items, not {}", present.len(), items.len());
            let mut unmatched = Vec::from_iter(present);
            for item in items {
                let mut why = String::new();
                let found = unmatched.iter().enumerate().find_map(|(index, other)| {
                    let mut tried = ids.clone();
                    let agreed = agree(item, other, &mut tried).inspect_err(|error| why += &format!(" [{error:#}]"));
                    agreed.ok().map(|()| (index, tried))
                });
                let (index, learnt) = found.with_context(|| format!("nothing is like {item}:{why}"))?;
                (_, *ids) = (unmatched.remove(index), learnt);
            }
        }
        (Value::String(id), Value::String(own))
            if is_id(id) && !ids.contains_key(id) && !ids.values().any(|it| it == own) =>
        {
            ids.insert(id.clone(), own.clone());
        }
        (Value::String(text), Value::String(own)) if translate(text, ids) == *own => {}
        _ if simulated == real => {}
        _ => bail!("{real}, not {simulated}"),
    }
    Ok(())
}
