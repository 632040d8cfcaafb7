//! SARIF 2.1.0, for code scanning services and editors.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::lint::read::Location;
use crate::lint::report::CheckReport;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn write(out: &mut impl Write, report: &CheckReport) -> io::Result<()> {
    let codes: BTreeMap<_, _> = report.findings.iter().map(|finding| (finding.code.as_str(), finding.code)).collect();
    let rules = codes.iter().map(|(id, code)| {
        let text = code.explanation();
        let summary = text.split_inclusive(". ").next().unwrap_or(text).trim_end();
        json!({"id": id, "shortDescription": {"text": summary}, "fullDescription": {"text": text}, "help": {"text": text}})
    });
    let mut occurrences = HashMap::new();
    let results = report.findings.iter().map(|finding| {
        // No line number goes into it, so that an alert outlives the edits above it.
        let file = finding.location.as_ref().map(|location| &location.file);
        let hash = Sha256::digest(json!([finding.code.as_str(), file, finding.field, finding.message]).to_string());
        let occurrence = occurrences.entry(hash).and_modify(|count| *count += 1).or_insert(1_usize);
        json!({
            "partialFingerprints": {"primaryLocationLineHash": format!("{hash:.16x}:{occurrence}")},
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
            "region": {
                "startLine": location.line,
                "startColumn": location.column,
                "endLine": location.line,
                "endColumn": location.end_column,
            },
        }})
    };
    location.map(physical).into_iter().collect()
}

fn uri(file: &str) -> String {
    let scheme = if Path::new(file).has_root() { "file://" } else { "" };
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    format!("{scheme}{}", utf8_percent_encode(&path, NOT_IN_A_PATH))
}
