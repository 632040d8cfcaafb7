//! Which files are read, in which spellings, and what is passed over.

use crate::support::*;

#[test]
fn a_file_gives_the_same_report_however_it_was_saved() {
    let clean = format!("# café\n{}{TUNNEL}{}", site("shop", "shop_1.example.org"), site("blog", "blog.example.org"));
    let windows = clean.replace('\n', "\r\n");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let repository = Repository::with(&[("app.yaml", &clean)]);
    let expected = repository.check(".");
    assert_eq!(expected.places(), ["invalid-hostname app.yaml 10"]);
    assert_eq!(expected.routes(), ["https blog.example.org blog.web.svc:443"]);
    for (saved, bytes) in [
        ("with a byte-order mark", format!("\u{FEFF}{clean}").into_bytes()),
        ("with CRLF", windows.clone().into_bytes()),
        ("with CR", clean.replace('\n', "\r").into_bytes()),
        ("by PowerShell", utf16(&format!("\u{FEFF}{windows}"), u16::to_le_bytes)),
        ("as UTF-16BE", utf16(&format!("\u{FEFF}{clean}"), u16::to_be_bytes)),
        ("with no final newline", clean.trim_end().into()),
        ("with empty documents", format!("{clean}---\n---\n# nothing\n...\n").into_bytes()),
        ("by joining files", clean.replace("---", "\u{FEFF}--- # next").into_bytes()),
    ] {
        repository.write("app.yaml", bytes);
        assert_eq!(repository.check(".").0, expected.0, "{saved}");
    }
}

#[test]
fn an_encoding_that_kubectl_refuses_is_an_error() {
    let text = site("shop", "shop.example.org");
    let unmarked: Vec<_> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let utf32 = format!("\u{FEFF}{text}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    for bytes in [unmarked, utf32] {
        let repository = Repository::with(&[]);
        repository.write("app.yaml", bytes);
        let report = repository.check(".");
        assert_eq!(report.codes(), ["error unreadable-file"]);
        assert_mentions(&report.advice(), &["save it as UTF-8"]);
    }
}

#[test]
fn a_merge_that_kubectl_and_kustomize_read_differently_is_a_duplicate() {
    let with = |lines: &str| {
        check("", &[TUNNEL, &site("shop", "shop.example.org").replace("    towonel.io/tunnel: \"true\"\n", lines)])
    };
    let report = with("    towonel.io/tunnel: 'false'\n    <<: {towonel.io/tunnel: 'true'}\n");
    assert_eq!(report.places(), ["duplicate-key <stdin> 13"]);
    assert_mentions(&report.advice(), &["first on line 12", "put `<<` first"]);
    assert_eq!(report.routes(), ["https shop.example.org shop.web.svc:443"]);
    for agreed in [
        "    <<: {towonel.io/tunnel: 'false'}\n    towonel.io/tunnel: 'true'\n",
        "    towonel.io/tunnel: 'true'\n    <<: {towonel.io/tunnel: 'true'}\n",
        "    <<: [{towonel.io/tunnel: 'true'}, {towonel.io/tunnel: 'false'}]\n",
    ] {
        assert_eq!((with(agreed).codes(), with(agreed).routes().len()), (vec![], 1), "{agreed}");
    }
}

#[test]
fn a_folder_is_searched_as_git_sees_it() {
    let bad = |name| site(name, "bad");
    let repository = Repository::with(&[
        (".gitignore", "build/\n"),
        ("build/a.yaml", &bad("a")),
        (".deploy/b.yml", &bad("b")),
        ("my apps/C.YAML", &bad("c")),
        ("notes.txt", &bad("d")),
        (".git/e.yaml", &bad("e")),
    ]);
    let found = ["invalid-hostname .deploy/b.yml 9", "invalid-hostname my apps/C.YAML 9"];
    assert_eq!(repository.check(".").places(), found);
    assert_eq!(repository.check(". .deploy/b.yml").places(), found);
    assert_eq!(repository.check(". --exclude .deploy").places(), found[1..]);
    assert_eq!(repository.check("build/a.yaml notes.txt").codes().len(), 2);
}

#[test]
fn a_missing_path_is_not_a_clean_run() {
    let run = Repository::with(&[]).run("lint absent.yaml");
    assert_eq!(run.code, Some(2));
    assert_mentions(&run.stderr, &["cannot read absent.yaml"]);
}

#[test]
fn json_lists_and_streams_are_read() {
    let service = |name: &str| {
        json!({
            "apiVersion": "v1", "kind": "Service", "spec": {"ports": [{"port": 443}]},
            "metadata": {"name": name, "namespace": "web", "annotations": {
                "note": "\u{1F680}", "towonel.io/tunnel": "true", "towonel.io/hostname": format!("{name}.example.org"),
            }},
        })
    };
    let (a, b) = (service("a"), service("b"));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [a, b]});
    for text in [
        list.to_string(),
        format!("{list:#}").replace("  ", "\t"),
        list.to_string().replace('\u{1F680}', "\\ud83d\\ude80").replace('/', "\\/"),
        format!("{a}\n{b}\n"),
        format!("{a:#}{b:#}"),
        format!("[{a}, {b}]"),
        format!("{a}\n---\n{b}"),
    ] {
        let routes = ["https a.example.org a.web.svc:443", "https b.example.org b.web.svc:443"];
        assert_eq!(check("", &[&text]).routes(), routes, "{text}");
    }
}

#[test]
fn anchors_and_merge_keys_are_followed_to_their_lines() {
    let list = "\
apiVersion: v1
kind: List
items:
  - &first
    apiVersion: v1
    kind: Service
    metadata:
      name: a
      namespace: web
      annotations: &shared
        towonel.io/tunnel: 'true'
        towonel.io/hostname: a.example.org
    spec: {ports: [{port: 443}]}
  - <<: *first
    metadata:
      name: b
      namespace: web
      annotations:
        <<: [*shared]
        towonel.io/hostname: b..example.org
";
    let report = check("", &[list, TUNNEL]);
    assert_eq!(report.places(), ["invalid-hostname <stdin> 20"]);
    assert_eq!(report.routes(), ["https a.example.org a.web.svc:443"]);
}

#[test]
fn a_broken_document_of_ours_hides_no_other() {
    let broken = site("shop", "*.example.org") + &site("blog", "blog");
    let repository = Repository::with(&[("a.yaml", &broken), ("b.yaml", &site("wiki", "wiki"))]);
    let report = repository.check(".");
    assert_eq!(
        report.places(),
        ["unreadable-file a.yaml 9", "invalid-hostname a.yaml 19", "invalid-hostname b.yaml 9"]
    );
    assert_mentions(&report.advice(), &["quotes around a value that begins with `*`"]);

    for (bytes, says) in [
        (&b"# caf\xE9\n"[..], "not UTF-8"),
        (b"\0", "NUL"),
        (b"```\n", "Markdown fence"),
        (b"x:\xC2\xA0y\n", "no-break"),
        (b"\tx: y\n", "indent with spaces"),
    ] {
        repository.write("a.yaml", [site("shop", "shop.example.org").as_bytes(), bytes].concat());
        let report = repository.check("a.yaml");
        assert_eq!(report.places(), ["unreadable-file a.yaml 11"]);
        assert_mentions(&report.advice(), &[says]);
    }
}

#[test]
fn what_is_not_ours_is_passed_over_in_silence() {
    let repository = Repository::with(&[
        ("tunnel.yaml", TUNNEL),
        ("empty.yaml", ""),
        ("broken.yaml", "a: [1,\nb: }"),
        ("tsconfig.json", "{ // comment\n \"strict\": true, }"),
        ("playbook.yml", "- hosts: all\n  hosts: none\n  vars: {key: !vault abc}"),
        (
            "knative.yaml",
            "apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {annotations: {example.org/x: 1}}",
        ),
        (
            "plain.yaml",
            "apiVersion: v1\nkind: Service\nmetadata: {name: a, annotations: {b: 1, b: 2}}\nspec: {ports: 5}",
        ),
        ("chart/values.yaml", "service:\n  annotations:\n    example.org/public: true"),
        ("chart/templates/pod.yaml", "kind: Pod\n{{- if .Values.on }}\nspec: {{ toYaml .Values.spec }}\n{{- end }}"),
    ]);
    assert_eq!(repository.run("lint .").stdout, "Checked 2 objects in 9 files: 0 errors, 0 warnings.\n");
}

#[test]
fn a_template_of_ours_is_unchecked_not_wrong() {
    for hostname in
        ["{{ .Values.host }}", "'{{ .Values.host }}'", "\"{{ include \"host\" . }}\"", "a.{{ .Values.zone }}"]
    {
        let report = check("", &[TUNNEL, &site("shop", hostname)]);
        assert_eq!((report.codes(), report.unchecked()), (vec![], vec!["template <stdin>".to_owned()]), "{hostname}");
    }
    let with_a_foreign_template =
        site("shop", "[shop").replace("annotations:", "annotations:\n    alert: '{{ .Name }}'");
    assert_eq!(check("", &[&with_a_foreign_template]).codes(), ["error unreadable-file"]);
}

#[test]
fn no_secret_value_is_printed() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: key, annotations: {towonel.io/invite-id: a}}\nstringData:\n";
    let minified = json!({"apiVersion": "v1", "kind": "List", "items": [
        {"kind": "Secret", "data": {"k": "hunter2"}},
        {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a", "annotations": {"towonel.io/x": ""}}},
    ]});
    let repository = Repository::with(&[
        ("broken.yaml", &format!("{secret}  token: hunter2: x\n")),
        ("joined.yaml", &format!("{}{secret}  token: *hunter2\n", site("shop", "shop.example.org"))),
        ("minified.json", &minified.to_string()),
        ("unseparated.yaml", &format!("{secret}  a: b\n  a: hunter2\n{}", &site("blog", "blog.example.org")[4..])),
        ("values.env", "hunter2\n"),
    ]);
    assert_eq!(
        repository.check(".").codes()[..3],
        ["error unreadable-file", "error unreadable-file", "error unknown-annotation"]
    );
    for arguments in
        ["lint .", "lint . --format json", "lint . --format sarif", "plan .", "lint . --env-file values.env"]
    {
        let Run { stdout, stderr, .. } = repository.run(arguments);
        assert!(!format!("{stdout}{stderr}").contains("hunter2"), "{stdout}{stderr}");
    }
}

#[test]
fn an_encrypted_object_of_ours_is_unchecked() {
    let encrypted = site("shop", "ENC[AES256_GCM,data:Zm9v,type:str]") + "sops:\n  mac: ENC[AES256_GCM,data:YmFy]\n";
    let report = check("", &[&encrypted]);
    assert_eq!(report.codes(), NONE);
    assert_eq!(report.unchecked(), ["encrypted <stdin>"]);
}
