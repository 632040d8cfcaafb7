//! The files that `lint` and `import` read.

use std::{fs, sync::LazyLock};

use serde_json::{Value, json};

use crate::{
    api::Kind,
    backend::{self, Imported, ToImport, invariants::SECRET},
    lint::{
        self, Options, Schemas,
        format::{github, json, markdown, sarif, table, text},
        variables::{Piece, Variables},
    },
};

/// A line `=== NAME` begins one of these. Any other name means the first.
const FILES: [&str; 5] =
    ["objects.yaml", "kustomization.yaml", "app/kustomization.yaml", "app/app.yaml", "app/patch.yaml"];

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

/// The input is a repository's files. A Secret called `login` lies beside them.
pub fn lint(input: &[u8]) {
    thread_local! {
        static OPTIONS: Options = Options {
            exclude: Vec::new(),
            variables: Variables::default(),
            namespace: None,
            rendered: false,
            renderer: None,
            partial: false,
            backends: backend::rules(),
            schemas: Schemas::new(backend::rules()),
            settings: Default::default(),
            overrides: Default::default(),
        };
    }
    let mut files = FILES.map(|name| (name, Vec::new()));
    let mut current = 0;
    for line in input.split_inclusive(|byte| *byte == b'\n') {
        match line.strip_prefix(b"=== ") {
            Some(name) => current = FILES.iter().position(|it| it.as_bytes() == name.trim_ascii()).unwrap_or(0),
            None => files[current].1.extend(line),
        }
    }
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    // With `.git`, no path leads out of the folder.
    [".git", "app"].iter().try_for_each(|name| fs::create_dir(folder.path().join(name))).expect("it is writable");
    let files = files.into_iter().chain([("login.yaml", LOGIN.to_string().into_bytes())]);
    for (name, bytes) in files.filter(|(_, bytes)| !bytes.is_empty()) {
        fs::write(folder.path().join(name), bytes).expect("it is writable");
    }
    let Ok(report) = OPTIONS.with(|options| lint::check(&[folder.path().into()], &[], options)) else { return };

    let is_given = String::from_utf8_lossy(input).contains(SECRET);
    let printed = |write: &dyn Fn(&mut Vec<u8>) -> std::io::Result<()>| {
        let mut out = Vec::new();
        write(&mut out).expect("a report can be written");
        let out = String::from_utf8(out).expect("a report is UTF-8");
        assert!(is_given || !out.contains(SECRET), "{out}");
        out
    };
    let commands = printed(&|out| github::write(out, &report));
    assert!(commands.lines().all(|line| ["::error ", "::warning ", "::notice "].iter().any(|it| line.starts_with(it))));
    for out in [
        commands,
        printed(&|out| text::findings(out, &report.findings, false).and(text::summary(out, &report))),
        printed(&|out| table::write(out, &report, None, true)),
        printed(&|out| markdown::write(out, &report, None)),
    ] {
        assert!(!out.contains(|c: char| c.is_control() && c != '\n'), "{out:?}");
    }
    for out in [printed(&|out| json::write(out, &report, None)), printed(&|out| sarif::write(out, &report))] {
        serde_json::from_str::<Value>(&out).expect("the report is JSON");
    }
}

/// The input is other operators' resources, or cloudflared's file. A Secret called `login` lies beside them.
pub fn import(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Ok(mut documents) = lint::objects_in(&text) else { return };
    documents.push(LOGIN.clone());
    let input =
        ToImport { documents, namespace: Some("apps".into()), account_id: Some("0".repeat(32)), api_token: None };
    let Imported { manifests, notes, refusals } = backend::import(&input);
    assert!(text.contains(SECRET) || !json!([manifests, notes, refusals]).to_string().contains(SECRET));
    for manifest in manifests {
        let kind = manifest["kind"].as_str().and_then(|name| Kind::named(name, &backend::rules().kinds));
        backend::rules().decode(kind.expect("it is ours"), &manifest.to_string()).expect("it can be read");
        let yaml = serde_saphyr::to_string(&manifest).expect("it can be printed");
        assert_eq!(lint::objects_in(&yaml), Ok(vec![manifest]), "{yaml}");
    }
}

static LOGIN: LazyLock<Value> = LazyLock::new(|| {
    let metadata = json!({"namespace": "apps", "name": "login"});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"token": SECRET, "ZONE": SECRET}})
});
