//! Finds cloudflared's configuration in a file, a ConfigMap or a chart's values.

use serde_json::Value;

use crate::{backend::foreign::Theirs, lint::objects_in};

/// Values in a ConfigMap may hold the configuration as a string in turn.
const MAX_STRINGS_DEEP: u8 = 2;

/// Each configuration in the object, or why it cannot be read.
pub fn configurations(object: &Theirs) -> Vec<Result<Value, String>> {
    let within = |part| search(part, MAX_STRINGS_DEEP);
    match object.kind {
        "" => within(object.whole),
        "ConfigMap" => within(&object.whole["data"]),
        "HelmRelease" => within(&object.whole["spec"]["values"]),
        "Secret" if !within(&object.whole["stringData"]).is_empty() => {
            vec![Err("nothing of a Secret is printed; import its configuration as a file".into())]
        }
        _ => Vec::new(),
    }
}

fn search(value: &Value, strings_left: u8) -> Vec<Result<Value, String>> {
    match value {
        Value::Object(_) if is_configuration(value) => vec![Ok(value.clone())],
        Value::Object(fields) => fields.values().flat_map(|field| search(field, strings_left)).collect(),
        Value::String(text) if strings_left > 0 && (text.contains("ingress") || text.contains("credentials-file")) => {
            match objects_in(text) {
                Ok(documents) => documents.iter().flat_map(|it| search(it, strings_left - 1)).collect(),
                Err(flaw) if text.contains("http_status:") || text.contains("credentials-file:") => vec![Err(flaw)],
                Err(_) => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}

/// Many charts have an `ingress`, but with no URL for a `service`.
fn is_configuration(value: &Value) -> bool {
    let rules = value["ingress"].as_array().into_iter().flatten();
    let mut services = rules.filter_map(|rule| rule["service"].as_str());
    services.any(|it| it.contains("://") || it.starts_with("http_status:"))
        || value["tunnel"].is_string()
            && ["ingress", "credentials-file", "url"].iter().any(|it| value.get(it).is_some())
}
