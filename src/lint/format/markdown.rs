//! The table of what is public, for a pull request or a job summary.

use std::io::{self, Write};

use super::table::{PRIVATE, Row, port_80_note, rows, when_empty};
use super::text::UNAPPLIED;
use super::{count, printable};
use crate::finding::Severity;
use crate::lint::changes::ExposureChange;
use crate::lint::report::CheckReport;
use crate::lint::unchecked::{first_few, summarize};

pub fn write(out: &mut impl Write, report: &CheckReport, changes: Option<&[ExposureChange]>) -> io::Result<()> {
    writeln!(out, "### {}\n", if changes.is_some() { "Changes to what is public" } else { "What is public" })?;
    let (public, private) = rows(report, changes);
    if public.is_empty() {
        writeln!(out, "{}", when_empty(report, changes.is_some()))?;
    }
    write_rows(out, &public)?;
    if let Some(note) = port_80_note(report, changes) {
        writeln!(out, "\n{note}")?;
    }
    if !private.is_empty() {
        writeln!(out, "\n{PRIVATE}\n")?;
    }
    write_rows(out, &private)?;
    if report.has_errors() {
        let errors = count(report.count(Severity::Error), "error");
        writeln!(out, "\n**`towonel-operator lint` finds {errors}.** The list may differ once the files are fixed.")?;
    }
    if !report.unapplied.is_empty() {
        writeln!(out, "\n{UNAPPLIED}: {}", code(&first_few(report.unapplied.iter().map(String::as_str))))?;
    }
    if !report.unchecked.is_empty() {
        writeln!(out, "\nCould not be checked:\n")?;
    }
    summarize(&report.unchecked).try_for_each(|(first, subjects)| {
        writeln!(out, "- {}: {} ({})", first.reason.headline(), code(&subjects), first.help)
    })
}

fn write_rows(out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    let Some(first) = rows.first() else { return Ok(()) };
    let is_comparison = !first.change.is_empty();
    let headings: Vec<_> = is_comparison.then_some("Change").into_iter().chain(first.headings()).collect();
    writeln!(out, "| {} |\n|{}", headings.join(" | "), "---|".repeat(headings.len()))?;
    rows.iter().try_for_each(|row| {
        let cells = row.cells().map(|cell| code(cell).replace('|', "\\|"));
        let cells: Vec<_> = is_comparison.then(|| format!("**{}**", row.change)).into_iter().chain(cells).collect();
        writeln!(out, "| {} |", cells.join(" | "))
    })
}

/// A code span, in which nothing is a link, a mention or markup.
fn code(text: &str) -> String {
    let text = printable(text);
    match text.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}
