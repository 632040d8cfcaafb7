//! cloudflared's `config.yaml` as a CloudflareTunnel.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    draft::Draft, operator::is_generated, order::settle, request::Request, rule::Rule, search, target::Target,
};
use crate::{
    backend::{
        cloudflare::api::{CloudflareTunnelSpec, EdgeProtocol, RecordMode, RecordSettings, is_uuid},
        foreign::{Theirs, left_behind, read_part},
        registration::{Imported, ToImport},
    },
    model::value::is_object_name,
};

/// A new tunnel and its pods have their own.
const REPLACED: [&str; 4] = ["credentials-file", "origincert", "metrics", "no-autoupdate"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    tunnel: String,
    protocol: EdgeProtocol,
    origin_request: Map<String, Value>,
    ingress: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    hostname: String,
    path: String,
    service: String,
    origin_request: Map<String, Value>,
}

pub fn import(input: &ToImport, imported: &mut Imported) {
    for holder in input.documents.iter().map(Theirs::of).filter(|it| !is_generated(it, input)) {
        let source = if holder.kind.is_empty() { "cloudflared's configuration".into() } else { holder.to_string() };
        for found in search::configurations(&holder) {
            if let Err(reason) = found.and_then(|config| convert(&config, &holder, &source, input, imported)) {
                imported.refusals.push(format!("{source} is not converted: {reason}"));
            }
        }
    }
}

fn convert(
    config: &Value,
    holder: &Theirs,
    source: &str,
    input: &ToImport,
    imported: &mut Imported,
) -> Result<(), String> {
    let (config, mut unread) = read_part::<Config>(config, "")?;
    unread.retain(|field| !REPLACED.contains(&field.as_str()));
    let namespace =
        holder.whole["spec"]["targetNamespace"].as_str().or(holder.namespace).or(input.namespace.as_deref());
    let rule = |(index, entry): (usize, &Value)| {
        let place = format!("{source} ingress[{index}]");
        match read(entry, &config.origin_request, &mut unread) {
            Ok((it, request)) => {
                Rule::new(place, &it.hostname, &it.path, Target::parse(&it.service, &request, namespace))
            }
            Err(reason) => Rule::unreadable(place, &entry["hostname"], &entry["path"], reason),
        }
    };
    let rules: Vec<_> = config.ingress.iter().enumerate().map(rule).collect();
    let (_, others) = rules.split_last().ok_or("it has no ingress rules; write one for each hostname")?;
    let is_bare =
        |(rule, entry): (&Rule, &Value)| rule.is_catch_all() && entry["path"].as_str().is_none_or(str::is_empty);
    if let Some(index) = others.iter().zip(&config.ingress).position(is_bare) {
        return Err(format!("ingress[{index}] takes every request and is not the last, which cloudflared refuses too"));
    }
    let settled = settle(rules, imported);
    if settled.forwards.is_empty() {
        return Err("none of its rules becomes a route".into());
    }
    imported.notes.extend(unread.iter().map(|field| format!("{source}: {}", left_behind(field))));
    if settled.forwards.iter().any(|forward| forward.ca.is_some()) {
        let change = "caPool is a file in the old pod; name the CA's Secret in spec.originCaSecretRef";
        imported.refusals.push(format!("{source} is printed, but needs a change: {change}"));
    }
    let own_name = Some(&*config.tunnel).filter(|name| is_object_name(name) && !is_uuid(name));
    let name = Some(holder.name).filter(|name| !name.is_empty()).or(own_name).unwrap_or("cloudflared");
    // The file says which names are served, and not which of them have a record.
    let dns = RecordSettings { mode: RecordMode::Disabled, ..RecordSettings::default() };
    let spec = CloudflareTunnelSpec { protocol: config.protocol, dns, ..CloudflareTunnelSpec::default() };
    Draft { source: &source, namespace, name, spec }.print(settled, input, imported);
    Ok(())
}

/// The rule's own settings win over the `shared` ones.
fn read(entry: &Value, shared: &Map<String, Value>, unread: &mut Vec<String>) -> Result<(Entry, Request), String> {
    let (entry, unknown) = read_part::<Entry>(entry, "")?;
    if let Some(field) = unknown.first() {
        return Err(format!("a rule has no field {field}; if it is a misspelt hostname or path, correct it"));
    }
    let settings = shared.clone().into_iter().chain(entry.origin_request.clone()).collect();
    let (request, unknown) = read_part(&Value::Object(settings), "originRequest.")?;
    for field in unknown {
        if !unread.contains(&field) && !field.starts_with("originRequest.access.") {
            unread.push(field);
        }
    }
    Ok((entry, request))
}
