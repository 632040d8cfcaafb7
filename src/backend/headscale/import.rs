//! pcloud's HeadscaleUser as ours.

use serde::Deserialize;
use url::Url;

use super::api::{HeadscaleUserSpec, JoinKey, TunnelName};
use crate::{
    backend::{
        foreign::Theirs,
        registration::{Imported, ToImport},
    },
    model::Origin,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TheirSpec {
    headscale_address: String,
    name: String,
    #[serde(default)]
    pre_auth_key: TheirKey,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TheirKey {
    enabled: bool,
    secret_name: String,
}

pub fn import(ToImport { documents, .. }: &ToImport, imported: &mut Imported) {
    let all = documents.iter().filter(|it| it["apiVersion"] == "headscale.dodo.cloud/v1").map(Theirs::of);
    for object in all {
        let mut notes = Vec::new();
        let converted = convert(&object, &mut notes).map(|spec| Some(object.manifest("HeadscaleUser", &spec)));
        imported.add(&object, converted, &notes);
    }
}

fn convert(object: &Theirs, notes: &mut Vec<String>) -> Result<HeadscaleUserSpec, String> {
    if object.kind != "HeadscaleUser" {
        return Err("this kind is not known".into());
    }
    let TheirSpec { headscale_address, name, pre_auth_key: TheirKey { enabled, secret_name } } = object.read(notes)?;
    if name.is_empty() {
        return Err("spec.name is empty; give it the user's name".into());
    }
    if headscale_address.contains('$') {
        return Err("spec.headscaleAddress holds a variable, so no tunnel can be named after it; fill it in".into());
    }
    let tunnel_ref = tunnel_for(&headscale_address).ok_or("spec.headscaleAddress is not a URL; write it in full")?;
    let tunnel = [&tunnel_ref.namespace, "/", &tunnel_ref.name].concat();
    notes.push(format!(
        "its address is a wrapper, and not Headscale's API; create the HeadscaleTunnel {} with the server's own URL \
         and an API key, and list the user {name} in its spec.policy if it is in another namespace",
        tunnel.trim_start_matches('/')
    ));
    let key = enabled.then(|| JoinKey { secret_name, reusable: true, ..JoinKey::default() });
    notes.extend(key.iter().map(|key| {
        format!(
            "delete the Secret {}, which the operator does not overwrite, and expire its key on the server; \
             the new key is replaced every 16 hours",
            key.secret_name(object.name)
        )
    }));
    Ok(HeadscaleUserSpec { tunnel_ref, name, key, ..HeadscaleUserSpec::default() })
}

/// Named after the address, so that users of two servers never land on one.
fn tunnel_for(address: &str) -> Option<TunnelName> {
    let url = Url::parse(address.trim()).ok()?;
    let (host, port) = (url.host_str()?, url.port().map(|port| format!("-{port}")).unwrap_or_default());
    let service = host.contains(".svc").then(|| Origin::parse_any(host).ok()?.service()).flatten();
    Some(match service {
        Some(id) => TunnelName { name: format!("{}{port}", id.name), namespace: id.namespace.to_string() },
        None => TunnelName { name: format!("{host}{port}"), namespace: String::new() },
    })
}
