//! Policy, LoadBalancer Services, Ingress and the other routes, offline.

use crate::support::*;

const OPT_IN: &str = "tunnel: 'true'";

#[test]
fn a_policy_refusal_is_an_error_that_names_the_rule_to_add() {
    let tunnel =
        object("TowonelTunnel/net/edge", &[], "policy: [{namespaces: [web], hostnames: ['*.web.example.org']}]");
    let selected = |name, hostname| site(name, hostname).replace("spec: {", "spec: {selector: {app: a}, ");
    let report = check("", &[&tunnel, &selected("a", "a.web.example.org"), &selected("b", "bank.example.org")]);
    assert_eq!(report.codes(), ["error policy-denied"]);
    assert_mentions(&report.advice(), &["namespaces: [web]", "bank.example.org", "spec.policy"]);
    assert_eq!(report.routes(), ["https a.web.example.org a.web.svc:443"]);

    let closed = check("--default-policy same-namespace", &[TUNNEL, &selected("a", "a.example.org")]);
    assert_eq!((closed.codes(), closed.routes()), (vec!["error policy-denied".to_owned()], vec![]));
}

#[test]
fn a_load_balancer_of_our_class_needs_no_annotation() {
    let ports = "ports: [{name: chat, port: 6697}, {name: voice, port: 9987, protocol: UDP}, {name: web, port: 80}]";
    let balancer = |name: &str, class| {
        object(&format!("Service/web/{name}"), &[], &format!("type: LoadBalancer, loadBalancerClass: {class}, {ports}"))
    };
    let report = check("", &[TUNNEL, &balancer("talk", "towonel.io/tunnel"), &balancer("other", "example.org/lb")]);
    assert_eq!(report.routes(), ["tcp 6697 talk.web.svc:6697", "udp 9987 talk.web.svc:9987"]);
    assert_eq!(report.codes(), ["warning port-left-out"]);
    assert_eq!(report.0["findings"][0]["field"], "spec.ports[2]");
}

#[test]
fn an_ingress_takes_its_origin_from_itself_or_its_class() {
    let class = object("IngressClass/nginx", &["gateway-service: ingress/controller:443"], "");
    let ingress = |name: &str, annotations: &[&str], class: &str| {
        let spec = format!("ingressClassName: {class}, rules: [{{host: {name}.example.org}}]");
        object(&format!("Ingress/web/{name}"), annotations, &spec)
    };
    let own = ingress("own", &[OPT_IN, "gateway-service: proxy:8443"], "traefik");
    let (shared, private, stray) =
        (ingress("shared", &[OPT_IN], "nginx"), ingress("private", &[], "nginx"), ingress("stray", &[OPT_IN], "ngnix"));
    let report = check("", &[TUNNEL, &class, &own, &shared, &private, &stray]);
    assert_eq!(
        report.routes(),
        ["https own.example.org proxy.web.svc:8443", "https shared.example.org controller.ingress.svc:443"]
    );
    assert_eq!(report.codes(), ["error gateway-not-found"]);
    assert_mentions(&report.advice(), &["did you mean nginx?"]);
}

#[test]
fn grpc_and_tls_routes_are_published_only_when_they_opt_in() {
    for (kind, protocol) in [("GRPCRoute", "HTTPS"), ("TLSRoute", "TLS")] {
        let door = gateway(&["gateway-service: proxy:443", "auto-routes: 'true'", "auto-routes-namespaces: all"]);
        let routes =
            route("a", &[OPT_IN], "a.example.org") + &route("b", &[], "b.example.org") + &route("c", &[OPT_IN], "c");
        let report = check("", &[TUNNEL, &door.replace("HTTPS", protocol), &routes.replace("HTTPRoute", kind)]);
        assert_eq!(report.routes(), ["https a.example.org proxy.net.svc:443"]);
        assert_eq!(report.codes(), ["error invalid-hostname"]);
        assert_eq!(report.0["findings"][0]["object"], format!("{kind}/web/c"));
    }
}

#[test]
fn an_automatic_proxy_need_not_be_in_git() {
    let documents = [TUNNEL, &gateway(&["gateway-service: auto"]), &route("a", &[OPT_IN], "a.example.org")].concat();
    let report = check("", &[&documents]);
    assert_eq!(report.codes(), NONE);
    assert_eq!(report.routes(), ["https a.example.org <proxy of Gateway net/door>"]);

    let proxy = |name| {
        let service = object(&format!("Service/net/{name}"), &[], "ports: [{port: 80}, {port: 443}]");
        service.replace("metadata:", "metadata:\n  labels: {gateway.networking.k8s.io/gateway-name: door}")
    };
    assert_eq!(check("", &[&documents, &proxy("one")]).routes(), ["https a.example.org one.net.svc:443"]);
    assert_mentions(
        &check("", &[&documents, &proxy("one"), &proxy("two")]).codes().join(" "),
        &["error ambiguous-proxy"],
    );
}
