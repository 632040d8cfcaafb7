//! What is public, or how that changes, with one line for each hostname or port.

use std::io::{self, Write};

use super::{printable, text};
use crate::lint::changes::Change;
use crate::lint::exposure::{Covered, Exposure};
use crate::lint::report::Report;

pub(super) const HEADINGS: [&str; 6] = ["Protocol", "Public", "Tunnel", "Origin", "PROXY", "Source"];
const NONE: &str = "-";

type Cells = [String; HEADINGS.len()];

pub(super) struct Row {
    /// Empty unless two versions are compared.
    pub change: &'static str,
    pub cells: Cells,
}

/// `aligned` pads the columns. Without it, one long name does not change every line of a `diff`.
pub fn write(out: &mut impl Write, report: &Report, changes: Option<&[Change]>, aligned: bool) -> io::Result<()> {
    let rows = rows(report, changes);
    if rows.is_empty() {
        writeln!(out, "{}", when_empty(report, changes.is_some()))?;
    } else {
        let heading = Row { change: "CHANGE", cells: HEADINGS.map(str::to_uppercase) };
        let lines: Vec<Vec<String>> = (std::iter::once(&heading).chain(&rows))
            .map(|row| {
                let cells = row.cells.iter().map(|cell| printable(cell));
                changes.map(|_| row.change.to_owned()).into_iter().chain(cells).collect()
            })
            .collect();
        let width =
            |column| lines.iter().filter_map(|line| line.get(column)).map(|cell: &String| cell.chars().count()).max();
        let widths: Vec<_> =
            (0..=HEADINGS.len()).map(|column| width(column).filter(|_| aligned).unwrap_or(0)).collect();
        for line in &lines {
            let pad = |(cell, width): (&String, &usize)| {
                cell.clone() + &" ".repeat(width.saturating_sub(cell.chars().count()))
            };
            writeln!(out, "{}", line.iter().zip(&widths).map(pad).collect::<Vec<_>>().join("  ").trim_end())?;
        }
    }
    if !report.unchecked.is_empty() {
        writeln!(out)?;
    }
    text::unchecked(out, &report.unchecked)
}

pub(super) fn when_empty(report: &Report, is_comparison: bool) -> &'static str {
    match (is_comparison, report.unchecked.is_empty()) {
        (false, true) => "Nothing is public.",
        (false, false) => "Cannot tell what is public: no route was found in the part that could be checked.",
        (true, true) => "What is public does not change.",
        (true, false) => "Cannot tell whether what is public changes: the part that could be checked is the same.",
    }
}

pub(super) fn rows(report: &Report, changes: Option<&[Change]>) -> Vec<Row> {
    let Some(changes) = changes else {
        return report.exposures.iter().flat_map(|exposure| with_covers(exposure, "")).collect();
    };
    let mut rows = Vec::new();
    for change in changes {
        match *change {
            Change::Added { after } => rows.extend(with_covers(after, "added")),
            Change::Withdrawn { before } => rows.extend(with_covers(before, "withdrawn")),
            Change::Changed { before, after } => {
                let (old, mut cells) = (cells(before), cells(after));
                if old != cells {
                    for (old, new) in old.iter().zip(&mut cells).filter(|(old, new)| old != new) {
                        *new = format!("{old} => {new}");
                    }
                    rows.push(Row { change: "changed", cells });
                }
                for (change, with, without) in [("added", after, before), ("withdrawn", before, after)] {
                    let differing = with
                        .also_reaches()
                        .iter()
                        .filter(|covered| without.also_reaches().binary_search(covered).is_err());
                    rows.extend(differing.map(|covered| Row { change, cells: covered_cells(with, covered) }));
                }
            }
        }
    }
    rows
}

fn with_covers(exposure: &Exposure, change: &'static str) -> impl Iterator<Item = Row> {
    let covers = exposure.also_reaches().iter().map(|covered| covered_cells(exposure, covered));
    std::iter::once(cells(exposure)).chain(covers).map(move |cells| Row { change, cells })
}

fn cells(exposure: &Exposure) -> Cells {
    let port = match (exposure.port, exposure.port_end, &exposure.port_variable) {
        (Some(first), Some(last), _) => format!("{first}-{last}"),
        (Some(port), None, _) => port.to_string(),
        (None, _, Some(variable)) => variable.clone(),
        (None, _, None) => "auto".to_owned(),
    };
    let name = exposure.name.as_deref().unwrap_or_default();
    [
        exposure.protocol.to_string(),
        exposure.hostname.clone().unwrap_or_else(|| format!("{port} ({name})")),
        exposure.tunnel.clone(),
        exposure.origin.clone().unwrap_or_else(|| "(authorized only)".to_owned()),
        exposure.proxy_protocol.unwrap_or(NONE).to_owned(),
        exposure.sources.join(", "),
    ]
}

fn covered_cells(through: &Exposure, covered: &Covered) -> Cells {
    [
        through.protocol.to_string(),
        covered.hostname.clone(),
        through.tunnel.clone(),
        format!("(through {})", through.hostname.as_deref().unwrap_or_default()),
        NONE.to_owned(),
        covered.source.clone(),
    ]
}
