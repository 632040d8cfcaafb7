//! Which Ingresses belong to cloudflare-tunnel-ingress-controller.

use super::annotations;
use crate::backend::{foreign::Theirs, registration::ToImport};

const CONTROLLER: &str = "strrl.dev/cloudflare-tunnel-ingress-controller";
pub const USUAL_CLASS: &str = "cloudflare-tunnel";

pub fn their_classes(input: &ToImport) -> impl Iterator<Item = Theirs<'_>> {
    classes(input).filter(|class| class.whole["spec"]["controller"] == CONTROLLER)
}

/// `None` for another controller's, and an error for one that may be either's.
pub fn membership(ingress: &Theirs, input: &ToImport) -> Option<Result<(), String>> {
    let annotated = ingress.whole["metadata"]["annotations"]["kubernetes.io/ingress.class"].as_str();
    let named = ingress.whole["spec"]["ingressClassName"].as_str();
    let is_known = |name| classes(input).any(|class| class.name == name);
    let is_theirs =
        |name| their_classes(input).any(|class| class.name == name) || name == USUAL_CLASS && !is_known(name);
    let is_default =
        |class: Theirs| class.whole["metadata"]["annotations"]["ingressclass.kubernetes.io/is-default-class"] == "true";
    let has_their_keys = annotations::given(ingress).next().is_some();
    match named.or(annotated) {
        _ if named.into_iter().chain(annotated).any(is_theirs) => Some(Ok(())),
        Some(name) if has_their_keys && !is_known(name) => {
            Some(Err(format!("its IngressClass {name} is not in the input; add it")))
        }
        None if has_their_keys || their_classes(input).any(is_default) => {
            Some(Err("it names no class, so it may not be public today; set ingressClassName".into()))
        }
        _ => None,
    }
}

fn classes(input: &ToImport) -> impl Iterator<Item = Theirs<'_>> {
    input.documents.iter().map(Theirs::of).filter(|it| it.kind == "IngressClass")
}
