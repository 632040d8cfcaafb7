//! The Ingresses of cloudflare-tunnel-ingress-controller as one CloudflareTunnel, since they share one today.

use std::cmp::Reverse;

use k8s_openapi::api::networking::v1::{HTTPIngressPath, IngressSpec};

use super::{
    annotations::{self, Annotated},
    class::{USUAL_CLASS, membership, their_classes},
    draft::Draft,
    order::settle,
    rule::Rule,
    services::Services,
    target::Target,
};
use crate::backend::{
    cloudflare::api::CloudflareTunnelSpec,
    foreign::Theirs,
    registration::{Imported, ToImport},
};

/// A rule, after the path that it is sorted by.
type Sortable = (String, Rule);

pub fn import(input: &ToImport, imported: &mut Imported) {
    let mut rules = Vec::new();
    for source in input.documents.iter().map(Theirs::of).filter(|it| it.kind == "Ingress") {
        let Some(membership) = membership(&source, input) else { continue };
        let services = Services { input, source, namespace: source.namespace.unwrap_or("default") };
        imported.notes.extend(services.guess());
        match membership.and_then(|()| rules_of(&services)) {
            Ok(own) => rules.extend(own),
            Err(reason) => rules.extend(refused(&source, &reason, imported)),
        }
    }
    if rules.is_empty() {
        let reason = "the input has no Ingress of this class with a rule; add them";
        imported.refusals.extend(their_classes(input).map(|class| format!("{class} is not converted: {reason}")));
    }
    // The controller's order. It leaves a tie to chance, so there a refused rule goes first.
    rules.sort_by_cached_key(|(path, Rule { host, target, .. })| {
        let wildcard_depth = host.is_wildcard().then(|| Reverse(host.written.matches('.').count()));
        (wildcard_depth, host.written.clone(), Reverse(path.len()), path.clone(), target.is_ok())
    });
    let settled = settle(rules.into_iter().map(|(_, rule)| rule).collect(), imported);
    if !settled.forwards.is_empty() {
        let name = their_classes(input).next().map_or(USUAL_CLASS, |class| class.name);
        let (source, namespace) = (&format!("IngressClass/{name}"), input.namespace.as_deref());
        Draft { source, namespace, name, spec: CloudflareTunnelSpec::default() }.print(settled, input, imported);
    }
}

/// One fault makes the controller skip the whole Ingress.
fn rules_of(services: &Services) -> Result<Vec<Sortable>, String> {
    let ingress = services.source;
    let (annotated, (spec, _)) = (annotations::read(&ingress)?, ingress.spec::<IngressSpec>()?);
    let mut rules = Vec::new();
    for rule in spec.rules.into_iter().flatten() {
        let host =
            rule.host.filter(|it| !matches!(&**it, "" | "*")).ok_or("its controller refuses a rule with no host")?;
        for path in rule.http.into_iter().flat_map(|http| http.paths) {
            let target = target(&path, &annotated, services)?;
            let is_web = matches!(&*annotated.scheme, "http" | "https");
            let pattern = path.path.filter(|_| is_web).unwrap_or_default();
            rules.push((pattern.clone(), Rule::new(ingress, &host, &pattern, Ok(target))));
        }
    }
    if rules.is_empty() {
        Err("it has no rule with a path, and its controller reads nothing else".into())
    } else {
        Ok(rules)
    }
}

fn target(path: &HTTPIngressPath, annotated: &Annotated, services: &Services) -> Result<Target, String> {
    if !matches!(&*path.path_type, "Prefix" | "ImplementationSpecific") {
        return Err("its controller takes only the pathType Prefix or ImplementationSpecific".into());
    }
    let backend = path.backend.service.as_ref().ok_or("a backend is no Service")?;
    let (name, wanted) = (&backend.name, backend.port.clone().unwrap_or_default());
    let service = services.find(name)?.unwrap_or_default();
    if service.cluster_ip.as_deref() == Some("None") {
        return Err(format!("its controller refuses the headless Service {name}"));
    }
    let named = service.ports.iter().flatten().find(|port| port.name.is_some() && port.name == wanted.name);
    let port = wanted.number.or(named.map(|it| it.port));
    let port = port.ok_or_else(|| format!("the input has no Service {name} with the port that it names; add it"))?;
    let mut request = annotated.request.clone();
    let alias = service.external_name.filter(|_| service.type_.as_deref() == Some("ExternalName"));
    if alias.is_none() && request.origin_server_name.is_empty() {
        // The controller dials this longer name, so it is the one in the certificate.
        request.origin_server_name = format!("{}.cluster.local", services.host(name));
    }
    let host = alias.unwrap_or_else(|| services.host(name));
    let mut target =
        Target::parse(&format!("{}://{host}:{port}", annotated.scheme), &request, services.input.namespace.as_deref())?;
    if let Target::Origin(forward) = &mut target {
        forward.route.dns_record = annotated.has_no_record.then_some(false);
    }
    Ok(target)
}

/// It may be served today all the same, so no wider route may get its requests.
fn refused(ingress: &Theirs, reason: &str, imported: &mut Imported) -> Vec<Sortable> {
    let mut rules = Vec::new();
    for rule in ingress.whole["spec"]["rules"].as_array().into_iter().flatten().filter(|it| it["host"].is_string()) {
        for path in rule["http"]["paths"].as_array().into_iter().flatten().map(|it| &it["path"]) {
            let obstacle = Rule::unreadable(ingress, &rule["host"], path, reason.into());
            rules.push((path.as_str().unwrap_or_default().into(), obstacle));
        }
    }
    imported.refusals.extend(rules.is_empty().then(|| format!("{ingress} is not converted: {reason}")));
    rules
}
