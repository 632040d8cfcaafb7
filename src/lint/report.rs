//! The result of a check. Its field names are the JSON output, which is a stable interface.

use serde::{Serialize, Serializer};

use super::Options;
use super::exposure::{self, Exposure};
use super::read::{Location, Span};
use super::unchecked::{self, Reason, Unchecked};
use super::unknown::Unknowns;
use crate::api::Kind;
use crate::finding::{Code, Fault, Finding, Overrides, Severity, Strictness};
use crate::plan::Plan;

#[derive(Default)]
pub struct CheckReport {
    #[expect(clippy::vec_box, reason = "each fits where a finding was freed, which one large array cannot")]
    pub findings: Vec<Box<Diagnostic>>,
    pub exposures: Vec<Exposure>,
    pub unchecked: Vec<Unchecked>,
    /// Empty unless there are several, or they were rendered.
    pub clusters: Vec<String>,
    /// The files that could publish something, but that nothing applies.
    pub unapplied: Vec<String>,
    /// The resources that leave in the cluster what is removed from the files.
    pub unpruned: Vec<Unchecked>,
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<String>,
    #[serde(flatten)]
    pub location: Option<Location>,
}

impl CheckReport {
    /// For a plan of a live cluster, where nothing is unknown.
    pub fn of_cluster(plan: &Plan, overrides: &Overrides) -> Self {
        let none = Unknowns::default();
        let diagnose = |finding: &Finding| {
            Some(Diagnostic::new(finding, overrides.severity(finding.code, Strictness::WholeCluster)?, &none).into())
        };
        let mut report = Self {
            findings: plan.findings().filter_map(diagnose).collect(),
            exposures: exposure::list(plan, &none, None, |_| None),
            ..Self::default()
        };
        report.exposures.extend(exposure::still_public(plan));
        report.exposures.sort();
        let snapshot = plan.snapshot();
        let is_gone = |tunnel| snapshot.tunnel(tunnel).is_none();
        for agent in snapshot.companions().filter(|it| it.is_deployed && it.tunnel.as_ref().is_some_and(is_gone)) {
            report
                .unchecked
                .push(Unchecked::new(Reason::AbandonedAgent, agent.meta.id.of_kind(agent.kind).to_string()));
        }
        for object in snapshot.unreadable() {
            report.unchecked.push(Unchecked::new(Reason::Unreadable, object.to_string()));
        }
        report
    }

    /// For a kind that the user may not list in a live cluster.
    pub fn add_unlisted(&mut self, kind: Kind) {
        self.unchecked.push(Unchecked::new(Reason::Forbidden, kind.as_str()));
    }

    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    pub(super) fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// What an earlier version leaves open leaves the difference open too. An empty one is a first commit.
    pub fn include_unchecked(&mut self, earlier: &mut CheckReport) {
        self.unchecked.extend(earlier.unchecked.drain(..).filter(|entry| entry.reason != Reason::NoObjects));
        self.sort();
    }

    /// For a comparison in which something is withdrawn.
    pub fn doubt_withdrawals(&mut self, earlier: &CheckReport) {
        self.unchecked.extend(self.unpruned.iter().chain(&earlier.unpruned).cloned());
        unchecked::sort(&mut self.unchecked);
    }

    pub(super) fn add_to_file(&mut self, fault: Fault, location: Location) {
        self.findings.push(Diagnostic::in_file(fault, Severity::Error, location).into());
    }

    pub(super) fn add_build_failure(&mut self, fault: Fault, span: &Span, cluster: &str, options: &Options) {
        let Some(severity) = options.overrides.severity(fault.code, strictness(options.partial)) else { return };
        let clusters = vec![cluster.to_owned()];
        self.findings.push(Diagnostic { clusters, ..Diagnostic::in_file(fault, severity, span.position()) }.into());
    }

    /// Also folds what several clusters, or a file and its rendered form, say of one line.
    pub(super) fn sort(&mut self) {
        fn place(finding: &Diagnostic) -> Option<(&str, u32, u32)> {
            finding.location.as_ref().map(|location| (&*location.file, location.line, location.column))
        }
        fn said(finding: &Diagnostic) -> impl Ord {
            (place(finding), finding.code, &finding.message, finding.severity == Severity::Warning)
        }
        self.findings.sort_by(|a, b| said(a).cmp(&said(b)));
        self.findings.dedup_by(|later, first| {
            let is_same = place(first).is_some() && said(later) == said(first);
            if is_same {
                // The later one has been through its cluster, and knows its object's full name.
                first.object = later.object.take().or(first.object.take());
                first.clusters.append(&mut later.clusters);
                first.clusters.sort();
                first.clusters.dedup();
            }
            is_same
        });
        self.exposures.sort();
        unchecked::sort(&mut self.unchecked);
    }
}

impl Diagnostic {
    pub(super) fn in_file(Fault { code, message, help, .. }: Fault, severity: Severity, location: Location) -> Self {
        Self {
            code,
            severity,
            object: None,
            field: None,
            message,
            help: help.into(),
            clusters: Vec::new(),
            location: Some(location),
        }
    }

    pub(super) fn new(finding: &Finding, severity: Severity, unknowns: &Unknowns) -> Self {
        Self {
            code: finding.code,
            severity,
            object: Some(unknowns.restore(&finding.object.to_string())),
            field: Some(unknowns.restore(&finding.field)),
            message: unknowns.restore(&finding.message),
            help: unknowns.restore(&finding.help),
            clusters: Vec::new(),
            location: None,
        }
    }

    /// The message, with the object that it is about.
    pub(super) fn sentence(&self) -> String {
        let object = self.object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
        let clusters = self.in_clusters().map(|clusters| format!(" ({clusters})")).unwrap_or_default();
        format!("{object}{}{clusters}", self.message)
    }

    pub(super) fn in_clusters(&self) -> Option<String> {
        match &self.clusters[..] {
            [] => None,
            [only] if only == "." => None,
            [only] => Some(format!("in cluster {only}")),
            several => Some(format!("in clusters {}", several.join(", "))),
        }
    }
}

/// In part of a cluster, what is missing may be elsewhere.
pub(super) fn strictness(is_partial: bool) -> Strictness {
    if is_partial { Strictness::ObjectAlone } else { Strictness::WholeCluster }
}

fn by_name<S: Serializer>(code: &Code, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(code.as_str())
}
