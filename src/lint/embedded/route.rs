//! The shapes of a route and an Ingress in a chart's values.

use super::section::Step;
use crate::api::Kind;
use crate::lint::read::Node;

/// Parents, with hostnames or without. `body` is the mapping or, if it has one, its `spec`.
pub fn gateway_route(map: &Node, body: &Node, trail: &[Step], has_our_keys: bool) -> Option<(Kind, Node)> {
    let parents = ["parentRefs", "parentRef", "gatewayRefs"].iter().find_map(|key| body.given(key))?;
    let parents = one_or_many(parents).iter().filter(|parent| parent.word_at("name").is_some());
    // Charts leave out a field that their defaults have as an empty string.
    let parents: Vec<_> = parents.map(|parent| parent.keeping(|key| parent.word_at(key).is_some())).collect();
    let span = &parents.first()?.span;
    // cert-manager makes these only for the moment of a challenge.
    if trail.iter().any(|step| &*step.key == "solvers") {
        return None;
    }
    let word = map.word_at("kind").or(trail.last().map(|step| &*step.key).filter(|key| key.ends_with("Route")));
    let kind = match word.unwrap_or_default().to_lowercase().as_str() {
        "tcproute" => Kind::TcpRoute,
        "udproute" => Kind::UdpRoute,
        "grpcroute" => Kind::GrpcRoute,
        "tlsroute" => Kind::TlsRoute,
        _ => Kind::HttpRoute,
    };
    let mut hostnames = hostnames(body);
    if kind.transport().is_some() {
        has_our_keys.then(|| hostnames.clear())?;
    } else if hostnames.is_empty() && has_our_keys {
        hostnames.push(Node::string("{{ hostname }}", &map.span.point()));
    }
    let route = Node::empty(&map.span).with("spec.hostnames", Node::list(hostnames, &span.point()));
    Some((kind, route.with("spec.parentRefs", Node::list(parents.iter().cloned(), &span.point()))))
}

pub fn ingress(body: &Node) -> Option<Node> {
    let hostnames = Some(hostnames(body)).filter(|hostnames| !hostnames.is_empty())?;
    let rules = hostnames.into_iter().map(|host| Node::empty(&host.span).with("host", host));
    let class = ["ingressClassName", "className"].into_iter().find(|key| body.word_at(key).is_some());
    let ingress = Node::empty(&body.span).with("spec.rules", Node::list(rules, &body.span.point()));
    Some(ingress.with_given("spec.ingressClassName", class.and_then(|key| body.get(key))))
}

/// Each is a string, or a mapping with the name beside its paths.
fn hostnames(body: &Node) -> Vec<Node> {
    let listed = ["hostnames", "hostname", "hosts", "host", "extraHosts"].iter().filter_map(|key| body.given(key));
    let names = listed.flat_map(one_or_many).map(|item| item.get("host").or(item.get("name")).unwrap_or(item));
    let names = names.chain(body.items_at("rules").iter().filter_map(|rule| rule.get("host")));
    names.filter(|name| name.word_at("").is_some()).cloned().collect()
}

fn one_or_many(node: &Node) -> &[Node] {
    if node.items().is_empty() { std::slice::from_ref(node) } else { node.items() }
}
