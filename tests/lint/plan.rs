//! The list of what is public, and the difference between two lists.

use crate::support::*;

fn wildcard() -> String {
    [TUNNEL, &gateway(&[]), &agent("services: [{hostname: '*.example.org', origin: 'door:443'}]")].concat()
}

#[test]
fn the_list_is_sorted_whatever_the_order_of_the_input() {
    let tunnel = object("TowonelTunnel/net/edge", &[], "extraHostnames: [spare.example.net]");
    let entries = agent(
        "services: [{hostname: '*.example.org', origin: 'door:443', proxyProtocol: none}], \
         tcp: [{name: git, origin: 'git.dev.svc:22'}], udp: [{name: turn, origin: turn.dev.svc, portRange: {start: 50000, end: 50009}}]",
    );
    let mut documents =
        [&*tunnel, &entries, &gateway(&[]), &route("wiki", &[], "wiki.example.org"), &site("shop", "shop.example.net")];
    let expected = "\
PROTOCOL  PUBLIC  TUNNEL  ORIGIN  PROXY  SOURCE
https  *.example.org  net/edge  door:443  none  TowonelAgent/net/relay
https  wiki.example.org  net/edge  (through *.example.org)  -  HTTPRoute/web/wiki
https  shop.example.net  net/edge  shop.web.svc:443  v2  Service/web/shop
https  spare.example.net  net/edge  (authorized only)  -  TowonelTunnel/net/edge
tcp  auto (git)  net/edge  git.dev.svc:22  none  TowonelAgent/net/relay
udp  50000-50009 (turn)  net/edge  turn.dev.svc  none  TowonelAgent/net/relay
";
    assert_eq!(pipe("plan -", &documents).stdout, expected);
    documents.reverse();
    assert_eq!(pipe("plan -", &documents).stdout, expected);
}

#[test]
fn routes_are_printed_beside_errors() {
    let documents = [TUNNEL, &site("blog", "blog"), &site("shop", "shop.example.org")];
    let run = pipe("plan -", &documents);
    assert_eq!(run.code, Some(1));
    assert_mentions(&run.stdout, &["shop.example.org"]);
    assert_mentions(&run.stderr, &["error[invalid-hostname]"]);
    let route = json!({
        "tunnel": "net/edge", "protocol": "https", "hostname": "shop.example.org", "origin": "shop.web.svc:443",
        "proxyProtocol": "v2", "sources": ["Service/web/shop"], "tunnelKind": "towonel", "reach": "public",
    });
    assert_eq!(pipe("plan - --format json", &documents).report().0["routes"], json!([route]));
}

#[test]
fn it_says_that_nothing_is_public_only_when_it_can_tell() {
    assert_eq!(pipe("plan -", &[TUNNEL]).stdout, "Nothing is public.\n");
    for (documents, reason) in [
        (String::new(), "no Kubernetes objects were found"),
        (route("app", &[], "app.example.org"), "Gateway/net/door"),
        (site("shop", "[shop"), "broken documents"),
        (service("shop", &["tunnel: ${PUBLIC}", "hostname: a.example.org"]), "PUBLIC"),
    ] {
        assert_mentions(&pipe("plan -", &[&documents]).stdout, &["Cannot tell what is public", reason]);
    }
}

#[test]
fn a_comparison_prints_only_what_changes() {
    let kept = wildcard() + &site("kept", "kept.example.net");
    let before = [&*kept, &site("old", "old.example.net"), &site("shop", "shop.example.net")].concat();
    let after =
        [&*kept, &site("new", "new.example.net"), &site("shop", "shop.example.net").replace("443", "8443")].concat();
    let wiki = route("wiki", &[], "wiki.example.org");
    let repository = Repository::with(&[("base/all.yaml", &before), ("all.yaml", &after), ("wiki.yaml", &wiki)]);
    let expected = "\
CHANGE  PROTOCOL  PUBLIC  TUNNEL  ORIGIN  PROXY  SOURCE
added  https  wiki.example.org  net/edge  (through *.example.org)  -  HTTPRoute/web/wiki
added  https  new.example.net  net/edge  new.web.svc:443  v2  Service/web/new
withdrawn  https  old.example.net  net/edge  old.web.svc:443  v2  Service/web/old
changed  https  shop.example.net  net/edge  shop.web.svc:443 => shop.web.svc:8443  v2  Service/web/shop
";
    assert_eq!(repository.run("plan . --against base").stdout, expected);
    assert_mentions(
        &repository.run("plan . --against base --format markdown").stdout,
        &["|---|---|---|---|---|---|---|\n", "| **withdrawn** | `https` | `old.example.net` | `net/edge` |"],
    );
    let report = repository.run("plan . --against base --format json").report();
    let changes: Vec<_> = report.0["changes"].as_array().unwrap().iter().map(|change| &change["change"]).collect();
    assert_eq!(changes, ["changed", "added", "withdrawn", "changed"]);
    assert_eq!(repository.run("plan base --against base").stdout, "What is public does not change.\n");
}

#[test]
fn a_comparison_admits_what_either_side_leaves_open() {
    let repository = Repository::with(&[("new.yaml", TUNNEL), ("old.yaml", &(site("shop", "[shop") + TUNNEL))]);
    let run = repository.run("plan new.yaml --against old.yaml");
    assert_eq!(run.code, Some(0));
    assert_mentions(&run.stdout, &["Cannot tell whether what is public changes", "old.yaml"]);
    assert_mentions(&repository.run("plan - --against -").stderr, &["standard input can be read only once"]);
}

#[test]
fn a_name_cannot_break_out_of_its_markdown_cell() {
    let entry = agent("tcp: [{name: 'a`|@all', origin: 'a:1'}]");
    assert_mentions(&pipe("plan - --format markdown", &[TUNNEL, &entry]).stdout, &["| `` auto (a`\\|@all) `` |"]);
}

#[test]
fn the_newly_public_gate_stops_whatever_becomes_reachable() {
    let before = wildcard() + &site("shop", "shop.example.net");
    let quiet = before.replace("hostname: shop", "proxy-protocol: none\n    towonel.io/hostname: shop");
    for (after, code) in [
        (before.clone(), 0),
        (wildcard(), 0),
        (quiet, 0),
        (before.clone() + &site("blog", "blog.example.net"), 1),
        (before.clone() + &route("wiki", &[], "wiki.example.org"), 1),
        (wildcard() + &site("admin", "shop.example.net"), 1),
    ] {
        let repository = Repository::with(&[("old.yaml", &before), ("new.yaml", &after)]);
        let run = repository.run("plan new.yaml --against old.yaml --fail-on newly-public");
        assert_eq!(run.code, Some(code), "{}", run.stdout);
        assert_eq!(run.stderr.contains("--fail-on newly-public: 1 of the changes"), code == 1, "{}", run.stderr);
    }
    let run = pipe("plan - --fail-on newly-public", &[]);
    assert_eq!(run.code, Some(2));
    assert_mentions(&run.stderr, &["name it with --against"]);
}

#[test]
fn the_unchecked_gate_looks_at_the_earlier_version_only_beside_the_other_gate() {
    let (open, settled) = (site("shop", "shop.${ZONE}") + TUNNEL, site("shop", "shop.example.org") + TUNNEL);
    let repository = Repository::with(&[("open.yaml", &open), ("settled.yaml", &settled)]);
    for command in ["lint", "plan"] {
        let run = repository.run(&format!("{command} open.yaml --fail-on unchecked"));
        assert_eq!(run.code, Some(1));
        assert_mentions(&run.stderr, &["--fail-on unchecked: 1 of the input's parts could not be checked"]);
        assert_eq!(repository.run(&format!("{command} open.yaml")).code, Some(0));
    }
    assert_eq!(repository.run("plan settled.yaml --against open.yaml --fail-on unchecked").code, Some(0));
    let both = repository.run("plan settled.yaml --against open.yaml --fail-on unchecked,newly-public");
    assert_mentions(&both.stderr, &["--fail-on unchecked: 1 of"]);
}
