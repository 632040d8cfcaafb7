//! Each report format, `explain` and completions.

use crate::support::*;

fn repository() -> Repository {
    Repository::with(&[("web, 50%/shop.yaml", &(site("shop", "https://shop.example.org") + TUNNEL))])
}

#[test]
fn text_underlines_the_source_and_gives_the_fix() {
    let expected = r#"error[invalid-hostname]: "https://shop.example.org" is not a hostname: it holds ':'
 --> web, 50%/shop.yaml:9:5
  |
9 |     towonel.io/hostname: https://shop.example.org
  |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ Service/web/shop
  |
  = help: did you mean "shop.example.org"?

Checked 2 objects in 1 file: 1 error, 0 warnings.
To see why a rule exists, run `towonel-operator explain invalid-hostname`.
"#;
    let repository = repository();
    assert_eq!(repository.run("lint .").stdout, expected);
    let mut coloured = repository.command("lint .");
    coloured.env("CLICOLOR_FORCE", "1");
    assert_mentions(&Run::of(coloured, "").stdout, &["\x1b["]);
}

#[test]
fn json_gives_every_part_of_a_finding() {
    let finding = json!({
        "code": "invalid-hostname", "severity": "error", "object": "Service/web/shop",
        "field": "metadata.annotations[towonel.io/hostname]",
        "message": "\"https://shop.example.org\" is not a hostname: it holds ':'",
        "help": "did you mean \"shop.example.org\"?", "file": "web, 50%/shop.yaml", "line": 9, "column": 5,
    });
    assert_eq!(
        repository().check(".").0,
        json!({"findings": [finding], "routes": [], "authorized": [], "unchecked": []})
    );
}

#[test]
fn sarif_gives_each_result_a_rule_and_a_place() {
    let repository = repository();
    repository.write("blog.yaml", site("blog", "blog.${ZONE}"));
    let log: Value = repository.run("lint . --format sarif").stdout.parse().unwrap();
    assert_eq!(log["version"], "2.1.0");
    let run = &log["runs"][0];
    let (result, driver) = (&run["results"][0], &run["tool"]["driver"]);
    assert_eq!(driver["name"], "towonel-operator");
    assert_eq!([&driver["rules"][0]["id"], &result["ruleId"]], ["invalid-hostname"; 2]);
    assert_eq!(result["level"], "error");
    assert_mentions(result["message"]["text"].as_str().unwrap(), &["Service/web/shop", "did you mean"]);
    let place = json!({
        "artifactLocation": {"uri": "web%2C%2050%25/shop.yaml"}, "region": {"startLine": 9, "startColumn": 5, "endLine": 9, "endColumn": 50},
    });
    assert_eq!(result["locations"], json!([{"physicalLocation": place}]));
    assert_eq!(
        run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"],
        "variables have no value: ZONE"
    );
}

#[test]
fn sarif_has_what_code_scanning_requires_and_a_fingerprint_outlives_an_edit_above() {
    let repository = repository();
    let run = || repository.run("lint . --format sarif").stdout.parse::<Value>().unwrap()["runs"][0].clone();
    let fingerprint =
        |run: &Value, index: usize| run["results"][index]["partialFingerprints"]["primaryLocationLineHash"].clone();
    let before = run();
    for field in ["shortDescription", "fullDescription", "help"] {
        assert_mentions(before["tool"]["driver"]["rules"][0][field]["text"].as_str().unwrap(), &["two or more labels"]);
    }
    let faulty = site("shop", "https://shop.example.org");
    repository.write("web, 50%/shop.yaml", format!("{TUNNEL}{faulty}{}", faulty.replace("name: shop", "name: twin")));
    assert_eq!(fingerprint(&run(), 0).as_str(), Some(fingerprint(&before, 0).as_str().unwrap()));
    assert_ne!(fingerprint(&run(), 1), fingerprint(&before, 0));
}

#[test]
fn github_gets_one_escaped_command_for_each_finding() {
    let run = repository().run("lint . --format github");
    assert_eq!(run.code, Some(1));
    let command = "::error file=web%2C 50%25/shop.yaml,line=9,col=5,title=invalid-hostname::Service/web/shop: ";
    assert!(run.stdout.starts_with(command), "{}", run.stdout);
    assert_mentions(run.stdout.lines().next().unwrap(), &["%0Ahelp: did you mean"]);
}

#[test]
fn text_from_a_file_starts_no_line_and_steers_no_terminal() {
    let odd = site("\"a\\n::error::b\\e[2J\"", "shop") + "# \x1b[2J\n";
    for arguments in ["lint -", "lint - --format github", "plan -", "plan - --format markdown"] {
        let Run { stdout, stderr, .. } = pipe(arguments, &[&odd, &odd.replace("shop", "shop.example.org")]);
        let output = stdout + &stderr;
        assert!(!output.contains('\x1b') && !output.contains("\n::error::b"), "{output}");
    }
}

#[test]
fn every_listed_code_is_explained() {
    let repository = Repository::with(&[]);
    let list = repository.run("explain").stdout;
    assert_mentions(&list, &["  duplicate-key\n", "  tunnel-not-found\n", "  proxy-protocol-mismatch\n"]);
    for code in list.lines().filter_map(|line| line.strip_prefix("  ")) {
        assert_eq!(repository.run(&format!("explain {code}")).stdout.split("\n\n").count(), 3, "{code}");
    }
    assert_mentions(&repository.run("explain reserved-port").stdout, &["51820", "always an error"]);
    let run = repository.run("explain reserved-prot");
    assert_eq!(run.code, Some(2));
    assert_mentions(&run.stderr, &["did you mean reserved-port?"]);
}

#[test]
fn completions_offer_flags_and_codes() {
    for shell in ["bash", "fish", "zsh"] {
        assert_mentions(&pipe(&format!("completions {shell}"), &[]).stdout, &["env-file", "privileged-port"]);
    }
}
