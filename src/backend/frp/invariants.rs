//! What must hold for any input.

use serde_json::{Value, json};

use super::{
    admin::read_statuses,
    api::{FRP, SERVER, ServerBody, ServerEntry, TunnelBody, VISITOR, VisitorBody},
    render::{ClientConfig, FRPS_PROGRAM, Login, needs, proxies_of, server_objects, visitor_objects},
    rules::resolve,
};
use crate::{
    backend::invariants::{Invariants, SECRET},
    finding::Class,
    plan::Plan,
    remote::Answer,
    render::{Files, Owner},
};

pub const INVARIANTS: Invariants = Invariants { rendered, answer, secret };

/// What a user's Secret might hold, to have frp print another.
const TEMPLATE: &str = "\"{{ .Envs.TOKEN }}\n[common]";

fn rendered(plan: &Plan) {
    for (id, planned) in plan.tunnels.iter().filter(|(id, _)| id.kind == FRP) {
        let body = plan.snapshot().tunnel(id).expect("a planned tunnel exists").body::<TunnelBody>();
        for entry in &body.spec.servers {
            let login = login(&resolve(entry, &id.namespace, &plan.lookup()), TEMPLATE);
            let routes = planned.table.routes.values().filter(|route| route.servers.contains(&entry.name));
            let proxies = routes.flat_map(|it| proxies_of(&it.entry, &it.origin(), it.ports, Some(TEMPLATE), &login));
            assert_stays_text(&ClientConfig::new(&login, &Vec::from_iter(proxies)).text);
        }
    }
    for companion in plan.snapshot().companions() {
        let (kind, meta) = (companion.kind, &companion.meta);
        let owner = Owner { kind, meta, program: &FRPS_PROGRAM, workload: meta.id.name.to_string() };
        let is_sound = plan.findings_of(&meta.id.of_kind(kind)).all(|it| it.code.class() != Class::Invalid);
        let (objects, file) = if kind == SERVER && is_sound {
            (server_objects(&owner, &companion.body::<ServerBody>().spec, &Files::default()), "frps.json")
        } else if kind == VISITOR {
            let login = login(&ServerEntry::default(), TEMPLATE);
            (visitor_objects(&owner, &companion.body::<VisitorBody>().spec, &login, TEMPLATE), "frpc.json")
        } else {
            continue;
        };
        assert_stays_text(Files::of(&objects.secrets[0]).get(file));
    }
}

fn answer(answer: &Answer) {
    match read_statuses(&answer.body) {
        Ok(statuses) => assert!(statuses.iter().all(|(name, proxy)| *name == proxy.name)),
        Err(why) => assert!(!why.contains(SECRET)),
    }
}

fn secret(text: &str) {
    let files = Files(["login.json", "frpc.json", "admin-password"].map(|name| (name.into(), text.into())).into());
    ClientConfig::stored_keys(&files);
    let (secret, url) = (json!({"name": "a"}), "https://id.example.com");
    let oidc =
        json!({"name": "main", "oidc": {"clientIdSecretRef": secret, "clientSecretRef": secret, "tokenUrl": url}});
    let entry = serde_json::from_value(oidc).expect("the entry is well formed");
    for login in Login::stored(&files).into_iter().chain([login(&entry, text)]) {
        let config = ClientConfig::new(&login, []);
        assert_stays_text(&config.text);
        let again = Login::stored(&config.files(&login)).expect("a login can be read back");
        assert_eq!(ClientConfig::new(&again, []).text, config.text);
    }
}

/// Every Secret that the entry names holds `value`.
fn login(entry: &ServerEntry, value: &str) -> Login {
    let values = Files(needs(entry).iter().map(|need| (need.file.into(), value.into())).collect());
    Login::new(entry, Default::default(), &values, "password")
}

fn assert_stays_text(config: &str) {
    serde_json::from_str::<Value>(config).expect("the configuration is JSON");
    let rest = config.replace("\"{{ .Envs.POD_NAME }}", "").replace("\"{{ .Envs.POD_IP }}", "");
    assert!(!rest.contains("{{") && !rest.contains('\n'), "{config}");
}
