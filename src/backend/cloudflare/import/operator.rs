//! The objects of cloudflare-operator in the input, and which of them belong together.

use super::tunnel;
use crate::backend::{
    foreign::Theirs,
    registration::{Imported, ToImport},
};

const GROUP: &str = "networking.cfargotunnel.com/";

pub fn import(input: &ToImport, imported: &mut Imported) {
    let mut bindings: Vec<_> = objects(input).filter(|it| it.kind == "TunnelBinding").collect();
    // The order of the operator's rules.
    bindings.sort_by_key(|it| (it.name, it.namespace));
    for object in objects(input) {
        let outcome = match object.kind {
            "Tunnel" | "ClusterTunnel" => {
                let own: Vec<_> = bindings.iter().copied().filter(|binding| belongs_to(binding, &object)).collect();
                let told = if own.is_empty() { "" } else { "; its bindings are left out with it" };
                tunnel::convert(&object, &own, input, imported).map_err(|reason| reason + told)
            }
            "TunnelBinding" if objects(input).any(|tunnel| belongs_to(&object, &tunnel)) => Ok(()),
            "TunnelBinding" => {
                let (kind, name) = reference(&object);
                Err(format!("its {kind} {name} is not in the input; add it"))
            }
            "AccessTunnel" => {
                Err("it is a tunnel's client, which is not offered; keep its `cloudflared access` pod".into())
            }
            _ => Err("this kind is not known".into()),
        };
        imported.refusals.extend(outcome.err().map(|reason| format!("{object} is not converted: {reason}")));
    }
    for service in input.documents.iter().map(Theirs::of).filter(has_old_annotations) {
        let reason = "cloudflare-operator no longer reads a Service's annotations; write a route or a TunnelBinding";
        imported.refusals.push(format!("{service} is not converted: {reason}"));
    }
}

/// The ConfigMap that the operator writes for a tunnel of the input, which would be converted twice.
pub fn is_generated(object: &Theirs, input: &ToImport) -> bool {
    let owner = object.whole["metadata"]["labels"]["cfargotunnel.com/tunnel"].as_str();
    owner.is_some_and(|name| objects(input).any(|tunnel| tunnel.name == name && tunnel.kind != "TunnelBinding"))
}

fn objects(input: &ToImport) -> impl Iterator<Item = Theirs<'_>> {
    input
        .documents
        .iter()
        .filter(|it| it["apiVersion"].as_str().is_some_and(|it| it.starts_with(GROUP)))
        .map(Theirs::of)
}

fn reference<'a>(binding: &Theirs<'a>) -> (&'a str, &'a str) {
    let part = |name| binding.whole["tunnelRef"][name].as_str();
    (part("kind").unwrap_or("tunnel"), part("name").unwrap_or("with no name"))
}

fn belongs_to(binding: &Theirs, tunnel: &Theirs) -> bool {
    let (kind, name) = reference(binding);
    kind.eq_ignore_ascii_case(tunnel.kind)
        && name == tunnel.name
        && (tunnel.kind == "ClusterTunnel" || tunnel.kind == "Tunnel" && binding.is_beside(tunnel))
}

fn has_old_annotations(object: &Theirs) -> bool {
    let mut keys = object.whole["metadata"]["annotations"].as_object().into_iter().flat_map(|it| it.keys());
    object.kind == "Service" && keys.any(|key| key.contains("cfargotunnel.com/"))
}
