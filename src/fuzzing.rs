//! What must hold for any input to a parser of ours. `fuzz/` feeds these, and `cargo test` replays its corpus.

use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use crate::{
    api::Kind,
    backend,
    cluster::{GatewayApi, Mirror},
    lint::variables::{Piece, Variables},
    model::{Hostname, Origin},
    plan::{Plan, Settings, Snapshot, plan},
    webhook::{Admission, Phase, Reviewer},
};

pub fn hostname(input: &[u8]) {
    match Hostname::parse(&String::from_utf8_lossy(input)) {
        Ok(hostname) => {
            let text = hostname.as_str();
            assert!(text.len() <= 253 && text.contains('.') && !text.contains(".."));
            assert!(
                text.trim_start_matches("*.").bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'))
            );
            assert_eq!(Hostname::parse(text), Ok(hostname.clone()));
        }
        Err(fault) => assert!(!fault.to_string().contains(char::is_control)),
    }
}

pub fn origin(input: &[u8]) {
    let Ok(origin) = Origin::parse_any(&String::from_utf8_lossy(input)) else { return };
    let text = origin.to_string();
    assert!(text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.:[]".contains(&b)));
    assert_eq!(Origin::parse_any(&text), Ok(origin.clone()));
    if let Ok(address) = text.parse::<std::net::SocketAddr>() {
        let ip = address.ip().to_canonical();
        assert!(!(ip.is_loopback() || ip.is_unspecified()) || origin.not_local().is_err());
    }
}

/// The input is lines of `key=value`, which become `towonel.io/` annotations on one object of each kind.
pub fn annotations(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    let annotations: Value = pairs.map(|(key, value)| (format!("towonel.io/{key}"), json!(value))).collect();
    let object = json!({
        "metadata": {"namespace": "web", "name": "shop", "annotations": annotations},
        "spec": {
            "ports": [{"name": "a", "port": 443}, {"name": "b", "port": 7777, "protocol": "UDP"}],
            "listeners": [{"name": "https", "protocol": "HTTPS", "port": 443, "hostname": "*.example.com"}],
            "hostnames": ["shop.example.com"],
            "parentRefs": [{"name": "shop"}],
        },
    });
    let kinds = [Kind::Service, Kind::Gateway, Kind::HttpRoute, Kind::IngressClass, tunnel_kind()];
    let plan = plan_of(kinds.map(|kind| (kind, object.clone())));
    assert!(plan.findings().all(|finding| !finding.to_string().contains(char::is_control)));
    for route in plan.tunnels.values().flat_map(|tunnel| tunnel.table.routes.values()) {
        assert!(route.origin().not_local().is_ok());
        assert!(route.sources().all(|source| !plan.outcomes[source].request.report.is_invalid()));
    }
}

pub fn review(input: &[u8]) {
    static ADMISSION: LazyLock<Admission> = LazyLock::new(|| {
        admission(plan_of([(tunnel_kind(), json!({"metadata": {"namespace": "net", "name": "edge"}}))]))
    });
    for phase in [Phase::Validate, Phase::Mutate] {
        if let Ok(answer) = ADMISSION.review(phase, input) {
            let response = &serde_json::from_slice::<Value>(&answer).expect("an answer is JSON")["response"];
            assert!(response["uid"].is_string());
            assert!(if phase == Phase::Mutate { response["allowed"] == true } else { response["patch"].is_null() });
        }
    }
}

/// The first line is the value of `A`, and the rest is the text to expand.
pub fn variables(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let (value, text) = input.split_once('\n').unwrap_or(("", &input));
    let mut variables = Variables::default();
    variables.set("A", value);
    let pieces = variables.expand(text);
    assert!(text.contains('$') || pieces == [Piece::Known(text.into())]);
    assert!(
        pieces.iter().all(|piece| !matches!(piece, Piece::Unknown { expression, .. } if !text.contains(expression)))
    );
}

fn tunnel_kind() -> Kind {
    Kind::Tunnel(backend::rules().of(None).carries().kind)
}

fn plan_of(objects: impl IntoIterator<Item = (Kind, Value)>) -> Plan {
    let mut snapshot = Snapshot::default();
    for (kind, object) in objects {
        snapshot.insert(backend::rules().decode(kind, &object.to_string()).expect("the object is well formed"));
    }
    plan(&snapshot, &Settings::default(), backend::rules())
}

pub(crate) fn admission(plan: Plan) -> Admission {
    Admission { mirror: Arc::new(Mirror::holding(plan, GatewayApi::Off)), overrides: Default::default() }
}

#[test]
fn the_corpus_passes() {
    let targets = [
        ("hostname", hostname as fn(&[u8])),
        ("origin", origin),
        ("annotations", annotations),
        ("review", review),
        ("variables", variables),
    ];
    for (name, target) in targets {
        let folder = std::fs::read_dir(format!("{}/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let replayed = folder.map(|file| target(&std::fs::read(file.unwrap().path()).unwrap())).count();
        assert!(replayed > 0, "{name} has no seeds");
    }
}
