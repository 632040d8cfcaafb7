//! What is public, or how that changes, with one line for each hostname or port.

use std::io::{self, Write};

use super::{printable, text};
use crate::api::Scheme;
use crate::lint::changes::ExposureChange;
use crate::lint::exposure::{CoveredRoute, Details, Exposure, Reach};
use crate::lint::report::CheckReport;

const HEADINGS: [&str; 6] = ["Protocol", "Public", "Tunnel", "Origin", "PROXY", "Source"];
pub(super) const PRIVATE: &str = "Private routes:";
const THROUGH: &str = "(through ";
const NONE: &str = "-";

type Cells = [String; HEADINGS.len()];

pub(super) struct Row {
    /// Empty unless two versions are compared.
    pub change: &'static str,
    /// Either every row of a table has one, or none does.
    cluster: Option<String>,
    cells: Cells,
    reach: Reach,
    /// It is reached through another route.
    is_covered: bool,
}

impl Row {
    fn new(change: &'static str, exposure: &Exposure, cells: Cells) -> Self {
        Self {
            change,
            cluster: exposure.cluster.clone(),
            reach: exposure.reach,
            is_covered: cells[3].starts_with(THROUGH),
            cells,
        }
    }

    fn is_about_the_same(&self, other: &Row) -> bool {
        (self.change, &self.cluster, &self.cells[1]) == (other.change, &other.cluster, &other.cells[1])
    }

    pub fn headings(&self) -> impl Iterator<Item = &'static str> {
        let mut headings = HEADINGS;
        if self.reach == Reach::Private {
            headings[1] = "Private";
        }
        self.cluster.as_ref().map(|_| "Cluster").into_iter().chain(headings)
    }

    pub fn cells(&self) -> impl Iterator<Item = &String> {
        self.cluster.iter().chain(&self.cells)
    }
}

/// `aligned` pads the columns. Without it, one long name does not change every line of a `diff`.
pub fn write(
    out: &mut impl Write,
    report: &CheckReport,
    changes: Option<&[ExposureChange]>,
    aligned: bool,
) -> io::Result<()> {
    let (public, private) = rows(report, changes);
    if public.is_empty() {
        writeln!(out, "{}", when_empty(report, changes.is_some()))?;
    }
    write_rows(out, &public, aligned)?;
    if !private.is_empty() {
        writeln!(out, "\n{PRIVATE}")?;
    }
    write_rows(out, &private, aligned)?;
    if text::has_caveats(report) {
        writeln!(out)?;
    }
    text::caveats(out, report)
}

fn write_rows(out: &mut impl Write, rows: &[Row], aligned: bool) -> io::Result<()> {
    let Some(first) = rows.first() else { return Ok(()) };
    let line = |change: &str, cells: Vec<String>| {
        (!first.change.is_empty()).then(|| change.to_owned()).into_iter().chain(cells).collect()
    };
    let heading = line("CHANGE", first.headings().map(str::to_uppercase).collect());
    let body = rows.iter().map(|row| line(row.change, row.cells().map(|cell| printable(cell)).collect()));
    let lines: Vec<Vec<String>> = std::iter::once(heading).chain(body).collect();
    let width =
        |column| lines.iter().filter_map(|line| line.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<_> = (0..HEADINGS.len() + 2).map(|column| width(column).filter(|_| aligned).unwrap_or(0)).collect();
    let pad = |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width.saturating_sub(cell.chars().count()));
    lines.iter().try_for_each(|line| {
        writeln!(out, "{}", line.iter().zip(&widths).map(pad).collect::<Vec<_>>().join("  ").trim_end())
    })
}

/// What the table cannot show of the hostnames that it lists as public.
pub fn port_80_note(report: &CheckReport, changes: Option<&[ExposureChange]>) -> Option<&'static str> {
    let is_routed_name = |exposure: &Exposure| exposure.hostname.is_some() && exposure.may_open_port_80;
    let is_opened = |change: &ExposureChange| match change {
        ExposureChange::Added { after } | ExposureChange::Changed { after, .. } => is_routed_name(after),
        ExposureChange::Withdrawn { .. } => false,
    };
    let applies = changes.map_or_else(|| report.exposures.iter().any(is_routed_name), |all| all.iter().any(is_opened));
    applies.then_some("For each hostname, an edge may also forward plain HTTP to port 80 of the origin's host.")
}

pub(super) fn when_empty(report: &CheckReport, is_comparison: bool) -> &'static str {
    match (is_comparison, report.unchecked.is_empty()) {
        (false, true) => "Nothing is public.",
        (false, false) => "Cannot tell what is public: no route was found in the part that could be checked.",
        (true, true) => "What is public does not change.",
        (true, false) => "Cannot tell whether what is public changes: the part that could be checked is the same.",
    }
}

/// The public ones, and the private ones.
pub(super) fn rows(report: &CheckReport, changes: Option<&[ExposureChange]>) -> (Vec<Row>, Vec<Row>) {
    let listed = || report.exposures.iter().flat_map(|exposure| with_covers(exposure, "")).collect();
    let mut rows: Vec<_> = changes.map_or_else(listed, changed_rows);
    // A lone cluster has no name, or only the top folder's, and may be on just one side of a comparison.
    let has_names = rows.iter().any(|row| row.cluster.as_ref().is_some_and(|name| name != "."));
    for row in &mut rows {
        row.cluster = has_names.then(|| row.cluster.take().unwrap_or_else(|| NONE.to_owned()));
    }
    let mut private: Vec<_> = rows.extract_if(.., |row| row.reach == Reach::Private).collect();
    // A private port may lead to a Gateway that also serves public names.
    private.retain(|row| !row.is_covered || !rows.iter().any(|public| public.is_about_the_same(row)));
    (rows, private)
}

fn changed_rows(changes: &[ExposureChange]) -> Vec<Row> {
    let mut rows = Vec::new();
    for change in changes {
        match *change {
            ExposureChange::Added { after } => rows.extend(with_covers(after, "added")),
            ExposureChange::Withdrawn { before, opened_by } => {
                rows.extend(with_covers(before, "withdrawn"));
                let (hostname, source) = (before.address().unwrap_or_default(), before.sources.join(", "));
                // Otherwise it has a row among what that route covers.
                if let Some(opener) = opened_by.filter(|it| it.also_reaches().iter().all(|it| it.hostname != hostname))
                {
                    let opened = CoveredRoute { hostname, source, inferred: before.inferred };
                    rows.push(Row::new("added", opener, covered_cells(opener, &opened)));
                }
            }
            ExposureChange::Changed { before, after } => {
                let has_moved = before.details().server_addresses != after.details().server_addresses;
                let [old, mut cells] = [(before, after), (after, before)].map(|(side, other)| {
                    let mut cells = cells(side, has_moved);
                    // One table may show both sides.
                    if side.reach > other.reach && side.port.is_some() {
                        cells[1].insert_str(0, "private ");
                    }
                    cells
                });
                if old != cells {
                    for (old, new) in old.iter().zip(&mut cells).filter(|(old, new)| old != new) {
                        *new = format!("{old} => {new}");
                    }
                    // A move in either direction changes what is public.
                    rows.push(Row { reach: before.reach.min(after.reach), ..Row::new("changed", after, cells) });
                }
                for (change, with, without) in [("added", after, before), ("withdrawn", before, after)] {
                    let differing = with
                        .also_reaches()
                        .iter()
                        .filter(|covered| without.also_reaches().binary_search(covered).is_err());
                    rows.extend(differing.map(|covered| Row {
                        reach: with.reach,
                        ..Row::new(change, after, covered_cells(with, covered))
                    }));
                }
            }
        }
    }
    rows
}

fn with_covers(exposure: &Exposure, change: &'static str) -> impl Iterator<Item = Row> {
    let covers = exposure.also_reaches().iter().map(|covered| covered_cells(exposure, covered));
    std::iter::once(cells(exposure, false)).chain(covers).map(move |cells| Row::new(change, exposure, cells))
}

fn cells(exposure: &Exposure, with_addresses: bool) -> Cells {
    let Details { server_addresses, host_header, visitor_users, access, origin_scheme, .. } = exposure.details();
    let addresses = if with_addresses { server_addresses.join(",") } else { String::new() };
    let port = match (exposure.port, exposure.port_end, &exposure.port_variable) {
        (Some(first), Some(last), _) => format!("{first}-{last}"),
        (Some(port), None, _) => port.to_string(),
        (None, _, Some(variable)) => variable.clone(),
        (None, _, None) if exposure.reach == Reach::Private => "private".to_owned(),
        (None, _, None) => "auto".to_owned(),
    };
    let name = exposure.name.as_deref().unwrap_or_default();
    let public = exposure.address().unwrap_or_else(|| format!("{port} ({name})"));
    let public = with(public, "from", &exposure.details().source_ranges.join(","));
    let origin = match (&exposure.origin, origin_scheme) {
        (None, _) => "(authorized only)".to_owned(),
        (Some(origin), Scheme::Http) => origin.clone(),
        (Some(origin), scheme) => format!("{}://{origin}", scheme.as_str()),
    };
    [
        exposure.protocol.to_string(),
        with(with(public, "for", &visitor_users.join(",")), "behind", &access.join(",")),
        with(tunnel_cell(exposure), "at", &addresses),
        with(origin, "as", host_header),
        exposure.proxy_protocol.unwrap_or(NONE).to_owned(),
        match (marked(&exposure.sources.join(", "), exposure.inferred), exposure.withdrawing) {
            (sources, true) if exposure.reach == Reach::Private => format!("{sources} (being withdrawn)"),
            (sources, true) => format!("{sources} (still public, being withdrawn)").trim_start().to_owned(),
            (sources, false) => sources,
        },
    ]
}

fn covered_cells(through: &Exposure, covered: &CoveredRoute) -> Cells {
    [
        through.protocol.to_string(),
        with(covered.hostname.clone(), "behind", &through.details().access.join(",")),
        tunnel_cell(through),
        format!("{THROUGH}{})", through.address().or(through.name.clone()).unwrap_or_default()),
        NONE.to_owned(),
        marked(&covered.source, covered.inferred),
    ]
}

fn with(cell: String, word: &str, text: &str) -> String {
    if text.is_empty() { cell } else { format!("{cell} {word} {text}") }
}

fn tunnel_cell(exposure: &Exposure) -> String {
    let (tunnel, servers) = (&exposure.tunnel, &exposure.details().servers);
    if servers.is_empty() { tunnel.clone() } else { format!("{tunnel}@{}", servers.join(",")) }
}

fn marked(source: &str, is_inferred: bool) -> String {
    if is_inferred { format!("{source} (inferred)") } else { source.to_owned() }
}
