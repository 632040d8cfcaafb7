//! The result of a check. Its field names are the JSON output, which is a stable interface.

use std::ops::Range;

use serde::{Serialize, Serializer};

use super::exposure::{self, Exposure};
use super::read::files::STDIN;
use super::unchecked::{Reason, Unchecked};
use super::unknown::Unknowns;
use crate::finding::{Class, Code, Fault, Finding, Override, Overrides};
use crate::plan::Plan;

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Diagnostic>,
    pub exposures: Vec<Exposure>,
    pub unchecked: Vec<Unchecked>,
    pub files: usize,
    pub objects: usize,
}

/// A finding as it is reported.
#[derive(Serialize)]
pub struct Diagnostic {
    #[serde(serialize_with = "by_name")]
    pub code: Code,
    pub severity: Severity,
    /// Null when the fault is in the file rather than in an object.
    pub object: Option<String>,
    pub field: Option<String>,
    pub message: String,
    pub help: String,
    #[serde(flatten)]
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Serialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

#[derive(Debug)]
pub struct Excerpt {
    pub line: String,
    pub underline: Range<usize>,
}

impl Report {
    /// For a plan of a live cluster, where nothing is unknown.
    pub fn of_cluster(plan: &Plan, overrides: &Overrides) -> Self {
        let none = Unknowns::default();
        let diagnose =
            |finding: &Finding| Some(Diagnostic::new(finding, Severity::of(finding.code, overrides, false)?, &none));
        let mut report = Self {
            findings: plan.findings().filter_map(diagnose).collect(),
            exposures: exposure::list(plan, &none),
            ..Self::default()
        };
        for object in &plan.snapshot.unreadable {
            report.could_not_check(Reason::Unreadable, object.to_string(), None);
        }
        report
    }

    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    pub(super) fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// What an earlier version leaves open leaves the difference open too. An empty one is a first commit.
    pub fn include_unchecked(&mut self, earlier: &mut Report) {
        self.unchecked.extend(earlier.unchecked.drain(..).filter(|entry| entry.reason != Reason::NoObjects));
        self.sort();
    }

    pub(super) fn add_to_file(&mut self, Fault { code, message, help }: Fault, location: Location) {
        let (severity, location) = (Severity::Error, Some(location));
        self.findings.push(Diagnostic { code, severity, object: None, field: None, message, help, location });
    }

    pub(super) fn could_not_check(&mut self, reason: Reason, subject: impl Into<String>, location: Option<Location>) {
        self.unchecked.push(Unchecked::new(reason, subject, location));
    }

    pub(super) fn sort(&mut self) {
        fn place(finding: &Diagnostic) -> Option<(&str, u32, u32)> {
            finding.location.as_ref().map(|location| (&*location.file, location.line, location.column))
        }
        self.findings.sort_by(|a, b| place(a).cmp(&place(b)));
        self.unchecked.sort_by(|a, b| (a.reason, &a.subject).cmp(&(b.reason, &b.subject)));
        self.unchecked.dedup_by(|a, b| (a.reason, &a.subject) == (b.reason, &b.subject));
    }
}

impl Diagnostic {
    pub(super) fn new(finding: &Finding, severity: Severity, unknowns: &Unknowns) -> Self {
        Self {
            code: finding.code,
            severity,
            object: Some(unknowns.restore(&finding.object.to_string())),
            field: Some(unknowns.restore(&finding.field)),
            message: unknowns.restore(&finding.message),
            help: unknowns.restore(&finding.help),
            location: None,
        }
    }

    /// The message, with the object that it is about.
    pub(super) fn sentence(&self) -> String {
        self.object.as_ref().map_or_else(|| self.message.clone(), |object| format!("{object}: {}", self.message))
    }
}

impl Severity {
    /// `None` for a code that is allowed.
    pub(super) fn of(code: Code, overrides: &Overrides, is_partial: bool) -> Option<Self> {
        match (overrides.of(code), code.class()) {
            (Some(Override::Deny), _) | (_, Class::Invalid) => Some(Self::Error),
            (Some(Override::Allow), _) => None,
            (None, Class::Dependent) if !is_partial => Some(Self::Error),
            (None, Class::Dependent | Class::Advice) => Some(Self::Warning),
        }
    }

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl Location {
    pub(super) fn is_in_file(&self) -> bool {
        self.file != STDIN
    }
}

fn by_name<S: Serializer>(code: &Code, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(code.as_str())
}
