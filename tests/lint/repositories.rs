//! Whole setups of the kinds that people run.

use crate::support::*;

const RELEASE: &str = "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: recipes}\n\
                       spec: {values: {host: '{{ .Release.Name }}.${ZONE}'}}\n";

#[test]
fn auto_routes_publish_only_what_is_attached_to_the_public_gateway() {
    let door = gateway(&[
        "auto-routes: 'true'",
        "auto-routes-namespaces: web",
        "gateway-service: door:443",
        "tunnel-ref: edge",
    ]);
    let lan = gateway(&[]).replace("door", "lan");
    let both =
        route("music", &[], "music.example.org").replace("parentRefs: [", "parentRefs: [{name: lan, namespace: net}, ");
    let private = route("printer", &[], "printer.example.org").replace("door", "lan");
    let redirect = object("HTTPRoute/net/redirect", &[], "parentRefs: [{name: door}]");
    let report = check("", &[TUNNEL, &TUNNEL.replace("edge", "spare"), &door, &lan, &both, &private, &redirect]);
    assert_eq!(report.routes(), ["https music.example.org door.net.svc:443"]);
    assert_eq!((report.codes(), report.unchecked()), (vec![], vec![]));
}

#[test]
fn a_flux_repository_is_clean_and_says_what_it_leaves_open() {
    let tunnel = object("TowonelTunnel/to-${REGION}", &[], "apiKeySecretRef: {name: absent, key: key}");
    let door =
        gateway(&["auto-routes: 'true'", "gateway-service: door:443", "tunnel-ref: to-${REGION}"]).replace(" net", "");
    let secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: key}\ndata: {key: 'ENC[data:Zm9v]'}\nsops: {mac: 'ENC[]'}\n";
    let application = "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: wiki}\nspec: {sources: [{chart: wiki}]}\n";
    let documents = [&tunnel, &door, secret, RELEASE, application];
    let report = check("", &documents);
    assert_eq!(report.codes(), NONE);
    assert_eq!(
        report.unchecked(),
        [
            "unknown-variable REGION",
            "unknown-namespace Gateway/<namespace>/door",
            "unknown-namespace TowonelTunnel/<namespace>/to-${REGION}",
            "unrendered-chart Application/wiki",
            "unrendered-chart HelmRelease/recipes",
        ]
    );
    assert_mentions(&pipe("plan -", &documents).stdout, &["Cannot tell what is public", "HelmRelease/recipes"]);
}

#[test]
fn game_servers_share_a_port_name_and_need_no_hostname() {
    let server = |name: &str, port: u16| {
        let annotations = ["tunnel: enabled", "play.udp: 'true'", &format!("play.public-port: '{port}'")];
        let ports = format!("ports: [{{name: play, port: {port}, protocol: UDP}}, {{name: admin, port: 9000}}]");
        object(&format!("Service/games/{name}"), &annotations, &ports)
    };
    let report = check("", &[TUNNEL, &server("mine", 19132), &server("farm", 24642)]);
    assert_eq!(report.codes(), NONE);
    assert_eq!(report.routes(), ["udp 19132 mine.games.svc:19132", "udp 24642 farm.games.svc:24642"]);
}

#[test]
fn a_wildcard_covers_one_label_of_its_gateways_routes() {
    // The agent is named like its tunnel.
    let wildcard = agent("services: [{hostname: '*.example.org', origin: 'door:443'}]").replace("relay", "edge");
    let routes = route("wiki", &[], "wiki.example.org") + &route("deep", &[], "a.b.example.org");
    let policy = object("ClientTrafficPolicy/net/clients", &[], "targetRefs: [{kind: Gateway, name: door}]");
    let report = check("", &[TUNNEL, &wildcard, &gateway(&[]), &routes, &policy]);
    assert_eq!(report.routes(), ["https *.example.org door:443"]);
    assert_eq!(
        report.0["routes"][0]["covers"],
        json!([{"hostname": "wiki.example.org", "source": "HTTPRoute/web/wiki"}])
    );
    assert_eq!(report.codes(), ["warning proxy-protocol-mismatch", "warning hostname-not-covered"]);
}

#[test]
fn a_reference_to_a_tunnel_that_moved_never_falls_back() {
    let shop = service("shop", &["tunnel: 'true'", "hostname: shop.example.org", "tunnel-ref: net/edge"]);
    let report = check("", &[&TUNNEL.replace("net", "uplink"), &shop]);
    assert_eq!(report.codes(), ["error tunnel-not-found"]);
    assert_mentions(&report.advice(), &["did you mean uplink/edge?"]);
    assert_eq!(report.routes(), NONE);
}
