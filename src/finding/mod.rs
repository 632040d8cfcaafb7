//! Findings: what is wrong, where, and the fix. Admission, the reconciler and `lint` all report these.

mod code;
mod overrides;
mod wording;

use std::fmt;

pub use code::{Class, Code};
pub use overrides::{Override, Overrides};
pub use wording::{list, nearest, one_line, quote};

use crate::api::ObjectRef;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Finding {
    pub object: ObjectRef,
    /// Like `metadata.annotations[towonel.io/hostname]` or `spec.services[0].origin`.
    pub field: String,
    pub code: Code,
    pub message: String,
    pub help: String,
}

impl Finding {
    pub fn fault(&self) -> Fault {
        Fault::new(self.code, &self.message, &self.help)
    }

    /// What is wrong and the fix, on one line.
    pub fn advice(&self) -> String {
        one_line(&format!("{}; {}", self.message, self.help))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} [{}]", one_line(&self.field), self.advice(), self.code)
    }
}

/// A finding that does not yet know its object and field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub code: Code,
    pub message: String,
    pub help: String,
}

impl Fault {
    pub fn new(code: Code, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault { code, message: message.into(), help: help.into() }
    }

    pub fn at(self, object: &ObjectRef, field: impl Into<String>) -> Finding {
        Finding { object: object.clone(), field: field.into(), code: self.code, message: self.message, help: self.help }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.help)
    }
}

/// The findings on one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub object: ObjectRef,
    pub findings: Vec<Finding>,
}

impl Report {
    pub fn new(object: ObjectRef) -> Report {
        Report { object, findings: Vec::new() }
    }

    pub fn add(&mut self, field: impl fmt::Display, fault: Fault) {
        self.push(fault.at(&self.object, field.to_string()));
    }

    pub(crate) fn push(&mut self, finding: Finding) {
        // Most objects have one finding at most, and a first push would make room for four.
        self.findings.reserve_exact(usize::from(self.findings.is_empty()));
        self.findings.push(finding);
    }

    /// The value, or nothing once its fault is recorded.
    pub fn check<T>(&mut self, field: impl fmt::Display, parsed: Result<T, Fault>) -> Option<T> {
        parsed.map_err(|fault| self.add(field, fault)).ok()
    }

    pub fn first_invalid(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.code.class() == Class::Invalid)
    }

    pub fn is_invalid(&self) -> bool {
        self.first_invalid().is_some()
    }
}
