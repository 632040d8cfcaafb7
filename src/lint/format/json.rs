//! The report for programs. Keys may be added, but never renamed or removed.

use std::io::{self, Write};

use serde::Serialize;

use crate::lint::changes::ExposureChange;
use crate::lint::exposure::Exposure;
use crate::lint::report::{CheckReport, Diagnostic};
use crate::lint::unchecked::Unchecked;

#[derive(Serialize)]
struct Output<'a> {
    findings: &'a [Box<Diagnostic>],
    routes: Vec<&'a Exposure>,
    authorized: Vec<&'a Exposure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<&'a [ExposureChange<'a>]>,
    unchecked: &'a [Unchecked],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    clusters: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unapplied: &'a [String],
}

pub fn write(out: &mut impl Write, report: &CheckReport, changes: Option<&[ExposureChange]>) -> io::Result<()> {
    let (routes, authorized) = report.exposures.iter().partition(|exposure| exposure.origin.is_some());
    let CheckReport { findings, unchecked, clusters, unapplied, .. } = report;
    let output = Output { findings, routes, authorized, changes, unchecked, clusters, unapplied };
    serde_json::to_writer_pretty(&mut *out, &output)?;
    writeln!(out)
}
