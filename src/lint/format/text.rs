//! Findings in the style of rustc.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{count, printable};
use crate::finding::Severity;
use crate::lint::report::{CheckReport, Diagnostic};
use crate::lint::unchecked::{first_few, summarize};

pub(super) const UNAPPLIED: &str = "Left out, because nothing applies them";

pub fn findings(out: &mut impl Write, findings: &[Box<Diagnostic>], colour: bool) -> io::Result<()> {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    findings.iter().try_for_each(|finding| writeln!(out, "{}\n", renderer.render(&[group(finding)])))
}

fn group(finding: &Diagnostic) -> Group<'_> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut group = Group::with_title(level.primary_title(printable(&finding.message)).id(finding.code.as_str()));
    let mut object = finding.object.as_deref().map(printable);
    if let Some(location) = &finding.location {
        let (file, line) = (printable(&location.file), location.line as usize);
        group = match &location.excerpt {
            Some(excerpt) => {
                let underline = AnnotationKind::Primary.span(excerpt.underline.clone()).label(object.take());
                group.element(Snippet::source(&*excerpt.line).path(file).line_start(line).annotation(underline))
            }
            None => group.element(Origin::path(file).line(line).char_column(location.column as usize)),
        };
    }
    let note = object.map(|object| match &finding.field {
        Some(field) => format!("in {object}, at {}", printable(field)),
        None => format!("in {object}"),
    });
    let notes = note.into_iter().chain(finding.in_clusters().as_deref().map(printable));
    group.elements(notes.map(|note| Level::NOTE.message(note))).element(Level::HELP.message(printable(&finding.help)))
}

/// Whether [`caveats`] has anything to say.
pub(super) fn has_caveats(report: &CheckReport) -> bool {
    !report.unchecked.is_empty() || !report.unapplied.is_empty()
}

pub(super) fn caveats(out: &mut impl Write, report: &CheckReport) -> io::Result<()> {
    if !report.unapplied.is_empty() {
        writeln!(out, "{UNAPPLIED}: {}", printable(&first_few(report.unapplied.iter().map(String::as_str))))?;
    }
    if !report.unchecked.is_empty() {
        writeln!(out, "Could not be checked:")?;
    }
    for (first, subjects) in summarize(&report.unchecked) {
        writeln!(out, "  - {}: {}", first.reason.headline(), printable(&subjects))?;
        writeln!(out, "    help: {}", first.help)?;
    }
    Ok(())
}

pub fn totals(out: &mut impl Write, report: &CheckReport) -> io::Result<()> {
    writeln!(
        out,
        "Checked {} in {}: {}, {}.",
        count(report.objects, "object"),
        count(report.files, "file"),
        count(report.count(Severity::Error), "error"),
        count(report.count(Severity::Warning), "warning"),
    )?;
    if !report.clusters.is_empty() {
        writeln!(
            out,
            "Judged {}: {}",
            count(report.clusters.len(), "cluster"),
            printable(&report.clusters.join(", "))
        )?;
    }
    match report.findings.first() {
        Some(first) => {
            writeln!(out, "To see why a rule exists, run `towonel-operator explain {}`.", first.code.as_str())
        }
        None => Ok(()),
    }
}

pub fn summary(out: &mut impl Write, report: &CheckReport) -> io::Result<()> {
    caveats(out, report)?;
    if has_caveats(report) {
        writeln!(out)?;
    }
    totals(out, report)
}
