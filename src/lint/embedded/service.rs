//! The shape of a Service in a chart's values. Names and ports follow bjw-s's app-template, which many charts build on.

use std::collections::{BTreeMap, HashSet};

use super::section::Step;
use crate::api::names::PREFIX;
use crate::lint::read::Node;
use crate::source::Carriers;

const COPIED: [&str; 7] = [
    "clusterIP",
    "externalName",
    "loadBalancerClass",
    "loadBalancerSourceRanges",
    "loadBalancerIP",
    "externalTrafficPolicy",
    "allocateLoadBalancerNodePorts",
];
/// A number that only the chart knows.
const UNKNOWN_PORT: &str = "{{ port }}";

pub fn name(map: &Node, trail: &[Step], values: &Node, release: &str, is_on: impl Fn(&Node) -> bool) -> String {
    if let Some(name) = ["forceRename", "metadata.name", "name"].iter().find_map(|field| map.word_at(field)) {
        return name.to_owned();
    }
    // A subchart's values stand under its own key.
    let values = trail.iter().rev().nth(2).filter(|_| identifier(trail).is_some()).map_or(values, |step| &step.node);
    let setting = |key: &str| values.word_at(&format!("global.{key}")).or(values.word_at(key));
    let mut name = match (setting("fullnameOverride"), setting("nameOverride")) {
        (Some(name), _) => name.to_owned(),
        (None, Some(name)) if !release.contains(name) => format!("{release}-{name}"),
        (None, _) => release.to_owned(),
    };
    if let Some(prefix) = map.word_at("prefix").filter(|prefix| *prefix != name) {
        name = format!("{prefix}-{name}");
    }
    let identifier = identifier(trail).filter(|(_, siblings)| {
        let enabled = siblings.entries().iter().filter(|entry| entry.node.is_map() && is_on(&entry.node));
        enabled.take(2).count() > 1 || values.is_true_at("global.alwaysAppendIdentifierToResourceName")
    });
    for suffix in identifier.map(|(identifier, _)| identifier).into_iter().chain(map.word_at("suffix")) {
        if name != suffix && !name.ends_with(&format!("-{suffix}")) {
            name = format!("{name}-{suffix}");
        }
    }
    if name.contains(['$', '{']) { name } else { name.to_lowercase() }
}

/// The key of a Service in app-template's `service`, and that mapping.
fn identifier(trail: &[Step]) -> Option<(&str, &Node)> {
    match trail {
        [.., group, own] if &*group.key == "service" => Some((&own.key, &group.node)),
        _ => None,
    }
}

pub fn spec(
    body: &Node,
    annotations: Option<&Node>,
    trail: &[Step],
    carriers: &Carriers,
    is_on: impl Fn(&Node) -> bool,
) -> Node {
    let by_key = body.entries_at("ports").iter().map(|entry| (Some(&*entry.key), &entry.node));
    let listed = body.items_at("ports").iter().map(|item| (item.word_at("name"), item));
    let written: Vec<_> = by_key.chain(listed).collect();
    // A list replaces the chart's default, and app-template has no ports of its own. Other charts add theirs.
    let is_whole = !body.items_at("ports").is_empty()
        || identifier(trail).is_some() && !written.is_empty() && written.iter().all(|(_, port)| port.is_map());
    let written = written.into_iter().filter(|(_, port)| is_on(port) && !port.is_null());
    let mut ports: Vec<_> = written.map(|(name, written)| port(name, written)).collect();
    if !is_whole {
        complete(&mut ports, body, annotations.unwrap_or(body), carriers);
    }
    let spec = body.keeping(|key| COPIED.contains(&key) && body.given(key).is_some_and(|it| it.text() != Some("")));
    spec.with("ports", Node::list(ports, &body.span.point())).with_text("selector.app", "inferred")
}

fn port(name: Option<&str>, written: &Node) -> Node {
    let unknown = Node::string(UNKNOWN_PORT, &written.span.point());
    let number = written.given("port").or(Some(written).filter(|it| it.text().is_some())).unwrap_or(&unknown);
    let port = written.keeping(|key| ["targetPort", "appProtocol"].contains(&key)).with("port", number.clone());
    let protocol = written.given("protocol").filter(|protocol| !matches!(protocol.text(), Some("HTTP" | "HTTPS")));
    let node_port = written.given("nodePort").filter(|number| number.text() != Some(""));
    port.with_given("nodePort", node_port).with_given("protocol", protocol).with_text("name", name.unwrap_or_default())
}

/// Takes the annotations' word for the ports that the chart may add, and for protocols that the values leave out.
fn complete(ports: &mut Vec<Node>, body: &Node, annotations: &Node, carriers: &Carriers) {
    let mut named = BTreeMap::<&str, bool>::new();
    let known = annotations.entries().iter().filter(|entry| !carriers.kinds_taking(&entry.key).is_empty());
    for (name, key) in known.filter_map(|entry| entry.key.strip_prefix(PREFIX)?.rsplit_once('.')) {
        *named.entry(name).or_default() |= ["udp", "idle-timeout"].contains(&key);
    }
    if named.is_empty() && ports.is_empty() {
        named.insert("", false);
    }
    let present: HashSet<_> = ports.iter().filter_map(|port| port.text_at("name")).collect();
    let absent: Vec<_> = named.keys().copied().filter(|name| !present.contains(name)).collect();
    let lone = Some(body.keeping(|key| ["port", "protocol"].contains(&key))).filter(|_| absent.len() == 1);
    ports.extend(absent.iter().map(|name| port(Some(name), lone.as_ref().unwrap_or(&Node::empty(&body.span)))));
    let is_all_udp =
        annotations.text_at(&format!("[{PREFIX}protocol]")).is_some_and(|it| it.eq_ignore_ascii_case("udp"));
    for port in ports.iter_mut().filter(|port| port.get("protocol").is_none()) {
        if is_all_udp || port.text_at("name").and_then(|name| named.get(name)) == Some(&true) {
            *port = port.with_text("protocol", "UDP");
        }
    }
}
