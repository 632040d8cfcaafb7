//! The report for programs. Keys may be added, but never renamed or removed.

use std::io::{self, Write};

use serde::Serialize;

use crate::lint::changes::Change;
use crate::lint::exposure::Exposure;
use crate::lint::report::{Diagnostic, Report};
use crate::lint::unchecked::Unchecked;

#[derive(Serialize)]
struct Output<'a> {
    findings: &'a [Diagnostic],
    routes: Vec<&'a Exposure>,
    authorized: Vec<&'a Exposure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<&'a [Change<'a>]>,
    unchecked: &'a [Unchecked],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    clusters: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unapplied: &'a [String],
}

pub fn write(out: &mut impl Write, report: &Report, changes: Option<&[Change]>) -> io::Result<()> {
    let (routes, authorized) = report.exposures.iter().partition(|exposure| exposure.origin.is_some());
    let Report { findings, unchecked, clusters, unapplied, .. } = report;
    let output = Output { findings, routes, authorized, changes, unchecked, clusters, unapplied };
    serde_json::to_writer_pretty(&mut *out, &output)?;
    writeln!(out)
}
