//! How much a finding weighs, with `--deny` and `--allow`. They change the report, never what is published.

use serde::Serialize;

use super::{Class, Code};

#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub deny: Vec<Code>,
    /// Holds no code of the class [`Class::Invalid`].
    pub allow: Vec<Code>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// Which classes are errors by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// None, for what may well turn out to be no fault.
    Suspicion,
    /// Faults in the object itself, when other objects may be yet to come.
    ObjectAlone,
    /// Those that depend on other objects too, when all of them are known.
    WholeCluster,
}

impl Overrides {
    /// Nothing for a code that is allowed. One that is given to both flags is denied.
    pub fn severity(&self, code: Code, strictness: Strictness) -> Option<Severity> {
        match (code.class(), strictness) {
            _ if self.deny.contains(&code) => Some(Severity::Error),
            _ if self.allow.contains(&code) => None,
            (_, Strictness::Suspicion) => Some(Severity::Warning),
            (Class::Invalid, _) | (Class::Dependent, Strictness::WholeCluster) => Some(Severity::Error),
            (Class::Dependent | Class::Advice, _) => Some(Severity::Warning),
        }
    }
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}
