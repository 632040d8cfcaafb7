//! The guarded routes that a fault keeps out of the table. Nobody asked for those to be open, so no wildcard may take them.

use std::collections::HashSet;

use crate::{
    api::ObjectRef,
    backend::cloudflare::api::{ClosedRoute, KINDS, TunnelBody},
    finding::Class,
    model::{Record, Tunnel},
    plan::{Plan, TunnelPlan},
    source::asks_for_guard,
};

/// What the status has room for beside its routes.
const MAX_CLOSED: usize = 500;

/// Those that were closed before come first.
pub fn closed(plan: &Plan, tunnel: &Tunnel) -> Vec<ClosedRoute> {
    let Some(planned) = plan.tunnels.get(&tunnel.id()) else { return Vec::new() };
    let served = tunnel.status.routes().iter().filter(|it| it.holds() && it.options.is_guarded());
    let has_wish = |source| plan.snapshot().get(source).is_some_and(|it| asks_for_guard(it.meta()));
    let refused = planned.table.refused.iter().filter(|it| it.options.is_guarded() || it.sources.iter().any(has_wish));
    let gone = served.chain(refused).filter(|it| !it.key.is_port() && !planned.table.routes.contains_key(&it.key));
    let all = tunnel.body::<TunnelBody>().status.closed.clone().into_iter().chain(gone.flat_map(for_each_source));
    let mut seen = HashSet::new();
    all.filter(|route| stays_closed(plan, planned, route) && seen.insert(route.clone())).take(MAX_CLOSED).collect()
}

fn for_each_source(route: &Record) -> impl Iterator<Item = ClosedRoute> {
    route.sources.iter().map(|source| ClosedRoute {
        hostname: route.key.name().into(),
        path: route.key.path().unwrap_or_default().into(),
        source: source.to_string(),
    })
}

/// A namespace with no right to the name must not keep it from others.
fn stays_closed(plan: &Plan, TunnelPlan { table, profile, .. }: &TunnelPlan, route: &ClosedRoute) -> bool {
    let key = route.key();
    let Some((source, hostname)) = ObjectRef::parse(&route.source, KINDS).zip(key.hostname()) else { return false };
    !table.routes.contains_key(&key)
        && plan.findings_of(&source).any(|it| it.code.class() != Class::Advice)
        && profile.admits_hostname(&source.namespace, hostname)
        && table.routes_at(hostname).all(|it| profile.lets_share(hostname, [&it.holder.namespace, &source.namespace]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::core_tests::{documents, plan_of};

    #[test]
    fn a_name_is_closed_only_for_a_source_that_asks_for_a_guard_has_a_fault_and_may_have_it() {
        const FAULTY: &str = "towonel.io/access: staff, towonel.io/origin-scheme: gopher";
        const OWNERS: &str = "routes: [{hostname: a.example.com, origin: 'a:80'}]";
        // The Service's further keys, the tunnel's spec, whether the name was closed, and whether it is.
        let cases = [
            (FAULTY, "", false, true),
            ("towonel.io/acess: staff", "", true, true),
            ("towonel.io/origin-scheme: gopher", "", false, false),
            ("towonel.io/access: staff", "", true, false),
            (FAULTY, "policy: [{namespaces: [web], hostnames: ['*.example.com']}]", false, true),
            (FAULTY, "policy: [{namespaces: [web], hostnames: [b.example.com]}]", true, false),
            ("towonel.io/access: staff", "policy: []", true, false),
            (FAULTY, OWNERS, true, false),
        ];
        for (keys, spec, was_closed, is_closed) in cases {
            let route =
                ClosedRoute { hostname: "a.example.com".into(), path: "/x".into(), source: "Service/web/a".into() };
            let mut objects = documents(&format!(
                "{{kind: CloudflareTunnel, metadata: {{namespace: net, name: edge}}, spec: {{{spec}}}}}\n---\n\
                 {{kind: Service, spec: {{selector: {{a: b}}, ports: [{{port: 80}}]}}, metadata: {{namespace: web, name: a, annotations: \
                 {{towonel.io/tunnel: 'true', towonel.io/tunnel-kind: cloudflare, towonel.io/hostname: a.example.com, towonel.io/path: /x, {keys}}}}}}}"
            ));
            objects[0]["status"] = json!({"closed": Vec::from_iter(was_closed.then_some(&route))});
            let plan = plan_of(&objects);
            let found = closed(&plan, plan.snapshot().tunnels().next().unwrap());
            assert_eq!(found, Vec::from_iter(is_closed.then_some(route)), "{keys} on {spec}");
        }
    }
}
