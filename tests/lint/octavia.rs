//! `lint` and `plan` for Octavia.

use crate::support::*;

const SUBNET: &str = "5f0c6a3e-8a54-4b8e-9d1c-2f6f7b1e0a11";
const FLOATING: &str = "floatingNetworkId: 9b2d4c70-31aa-4f0e-8c55-7d3e6a9f4b22";

fn tunnel(more: &str) -> String {
    object("OctaviaTunnel/net/cloud", &[], &format!("cloudsSecretRef: {{name: os}}, vipSubnetId: {SUBNET}, {more}"))
}

fn balanced(name: &str, ranges: &str) -> String {
    let spec = "type: LoadBalancer, loadBalancerClass: towonel.io/octavia, selector: {a: b}, ports: [{port: 443}]";
    object(&format!("Service/web/{name}"), &[], &format!("{spec}, loadBalancerSourceRanges: [{ranges}]"))
}

#[test]
fn plan_shows_each_services_own_port_with_its_ranges_and_its_reach() {
    let services = balanced("shop", "") + &balanced("admin", "192.0.2.9/24");
    let rows = ["443 (web/admin/admin) from 192.0.2.0/24  octavia:net/cloud", "443 (web/shop/shop)  octavia:net/cloud"];
    let public = pipe("plan -", &[&tunnel(FLOATING), &services]).stdout;
    assert_mentions(&public, &rows);
    assert!(!public.contains("Private"), "{public}");
    assert_mentions(&pipe("plan -", &[&tunnel(""), &services]).stdout, &["Nothing is public.", rows[0], rows[1]]);
    let route = pipe("plan - --format json", &[&tunnel("publicVip: true"), &services]).report().0["routes"][0].take();
    assert_eq!((&route["reach"], &route["sourceRanges"]), (&json!("public"), &json!(["192.0.2.0/24"])));
}

#[test]
fn variables_in_ids_and_ranges_are_no_fault() {
    let tunnel = tunnel("floatingNetworkId: '${EXTERNAL}'").replace(SUBNET, "'${SUBNET}'");
    let service = balanced("admin", "'${OFFICE}', '10.${SITE}.0.0/16'");
    assert_eq!(check("", &[&tunnel, &service]).codes(), [""; 0]);
    assert_mentions(&pipe("plan -", &[&tunnel, &service]).stdout, &["PUBLIC", "from ${OFFICE},10.${SITE}.0.0/16"]);
}

#[test]
fn whatever_lets_in_more_is_newly_public() {
    let (public, private, unknown) = (tunnel(FLOATING), tunnel(""), String::new());
    let (office, wider, open) =
        (balanced("shop", "192.0.2.0/25"), balanced("shop", "192.0.2.0/24"), balanced("shop", ""));
    for (before, after, code, row) in [
        ([&public, &office], [&public, &wider], 1, "from 192.0.2.0/25 => 443 (web/shop/shop) from 192.0.2.0/24"),
        ([&public, &wider], [&public, &office], 0, "from 192.0.2.0/24 => 443 (web/shop/shop) from 192.0.2.0/25"),
        ([&private, &open], [&public, &open], 1, "private 443 (web/shop/shop) => 443 (web/shop/shop)"),
        ([&public, &open], [&private, &open], 0, "443 (web/shop/shop) => private 443 (web/shop/shop)"),
        ([&unknown, &office], [&unknown, &open], 1, "from 192.0.2.0/25 => 443 (web/shop/shop)"),
        ([&private, &open], [&tunnel("publicVip: '${PUBLIC}'"), &open], 1, "private 443 (web/shop/shop) => 443"),
    ] {
        let run = compare(&format!("{}{}", before[0], before[1]), &format!("{}{}", after[0], after[1]));
        assert_mentions(&run.stdout, &[row]);
        assert_eq!(run.code, Some(code), "{row}");
    }
}

#[test]
fn a_variable_hides_neither_a_service_nor_its_faults() {
    let with = |from: &str, to: &str| balanced("shop", "10.0.0.0/8").replace(from, to);
    let annotated = |ranges: &str| {
        let keys = format!("annotations: {{service.beta.kubernetes.io/load-balancer-source-ranges: '{ranges}'}}");
        let spec = "{loadBalancerClass: towonel.io/octavia, selector: {a: b}, ports: [{port: 443}]}";
        format!(
            "---\n{{apiVersion: v1, kind: Service, metadata: {{namespace: web, name: shop, {keys}}}, spec: {spec}}}\n"
        )
    };
    let unknown_ports =
        "[{port: 443, nodePort: '${A}'}], healthCheckNodePort: '${B}', allocateLoadBalancerNodePorts: '${C}'";
    for (tunnel, service) in [
        (tunnel(FLOATING), with("[{port: 443}]", unknown_ports)),
        (tunnel(FLOATING), with("[10.0.0.0/8]", "'${LIST}'")),
        (tunnel(FLOATING), annotated("${A}, 10.0.0.0/8")),
    ] {
        assert_eq!(check("", &[&tunnel, &service]).codes(), [""; 0], "{service}");
        assert_mentions(&pipe("plan -", &[&tunnel, &service]).stdout, &["443 (web/shop/shop) from"]);
    }
    assert_eq!(check("", &[&tunnel("provider: '${PROVIDER}'"), &with("", "")]).codes(), [""; 0]);
    assert_eq!(check("", &[&tunnel(""), &annotated("${A},10.0.0/8")]).codes(), ["error invalid-value"]);
}

#[test]
fn a_charts_values_are_judged_like_the_service_that_they_make() {
    let service =
        "loadBalancerClass: towonel.io/octavia, externalTrafficPolicy: Local, ports: {dns: {port: 53, protocol: UDP}}";
    let release = format!(
        "---\n{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{namespace: web, name: dns}}, \
         spec: {{values: {{service: {{main: {{type: LoadBalancer, {service}}}}}}}}}}}\n"
    );
    assert_mentions(
        &pipe("lint -", &[&tunnel(""), &release]).stdout,
        &["cannot tell which nodes have a pod for a UDP port"],
    );
}

#[test]
fn what_a_private_tunnel_refuses_does_not_fall_to_a_public_one() {
    let (public, service) = (tunnel(FLOATING).replace("name: cloud", "name: outside"), balanced("db", ""));
    for (default, code) in [(true, "error policy-denied"), (false, "error ambiguous-tunnel")] {
        let private = tunnel(&format!("default: {default}, policy: []"));
        assert_eq!(check("", &[&private, &public, &service]).codes(), [code]);
    }
}

#[test]
fn the_kind_cannot_be_the_default() {
    let refusal = pipe("lint - --default-tunnel-kind octavia", &[&tunnel("")]).stderr;
    assert_mentions(&refusal, &["kind octavia is only for LoadBalancer Services of its class"]);
}
