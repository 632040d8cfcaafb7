//! SARIF 2.1.0, for code scanning services and editors.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::lint::report::{Location, Report};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let codes: BTreeMap<_, _> = report.findings.iter().map(|finding| (finding.code.as_str(), finding.code)).collect();
    let rules = codes.iter().map(|(id, code)| {
        json!({"id": id, "fullDescription": {"text": code.explanation()}, "help": {"text": code.explanation()}})
    });
    let results = report.findings.iter().map(|finding| {
        json!({
            "ruleId": finding.code.as_str(),
            "level": finding.severity.as_str(),
            "message": message(&format!("{}\nhelp: {}", finding.sentence(), finding.help)),
            "locations": locations(finding.location.as_ref()),
        })
    });
    let notifications = report.unchecked.iter().map(|entry| {
        json!({"level": "note", "message": message(entry.message()), "locations": locations(entry.location.as_ref())})
    });
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": Value::from_iter(notifications)}],
            "results": Value::from_iter(results),
        }],
    });
    writeln!(out, "{log:#}")
}

/// In a message, `[text](target)` would be a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn locations(location: Option<&Location>) -> Value {
    let physical = |location: &Location| {
        json!({"physicalLocation": {
            "artifactLocation": {"uri": uri(&location.file)},
            "region": {"startLine": location.line, "startColumn": location.column},
        }})
    };
    location.map(physical).into_iter().collect()
}

fn uri(file: &str) -> String {
    let scheme = if Path::new(file).has_root() { "file://" } else { "" };
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    format!("{scheme}{}", utf8_percent_encode(&path, NOT_IN_A_PATH))
}
