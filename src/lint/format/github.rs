//! Workflow commands, which GitHub Actions shows on the lines of a pull request.

use std::io::{self, Write};

use super::printable;
use crate::lint::report::CheckReport;
use crate::lint::unchecked::summarize;

pub fn write(out: &mut impl Write, report: &CheckReport) -> io::Result<()> {
    for finding in &report.findings {
        write!(out, "::{} ", finding.severity.as_str())?;
        if let Some(location) = finding.location.as_ref().filter(|location| location.is_in_file()) {
            write!(out, "file={},line={},col={},", property(&location.file), location.line, location.column)?;
        }
        writeln!(
            out,
            "title={}::{}%0Ahelp: {}",
            finding.code.as_str(),
            data(&finding.sentence()),
            data(&finding.help)
        )?;
    }
    for (first, subjects) in summarize(&report.unchecked) {
        writeln!(
            out,
            "::notice title=Could not be checked::{}: {}%0Ahelp: {}",
            first.reason.headline(),
            data(&subjects),
            first.help
        )?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
