//! One line of what `doctor` says.

use std::fmt;

use serde::Serialize;

use crate::cluster::in_words;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Ok,
    /// Worth knowing, or could not be checked. It does not change the exit code.
    Warning,
    Failed,
}

#[derive(Serialize)]
pub struct Check {
    pub outcome: Grade,
    subject: String,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
}

impl Check {
    pub(super) fn new(outcome: Grade, subject: &str, message: impl Into<String>) -> Self {
        Self { outcome, subject: subject.into(), message: message.into(), help: None }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(super) fn ok(subject: &str, message: impl Into<String>) -> Self {
        Self::new(Grade::Ok, subject, message)
    }

    pub(super) fn failed(subject: &str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(Grade::Failed, subject, message).help(help)
    }

    pub(super) fn skipped(subject: &str, why: impl fmt::Display) -> Self {
        Self::new(Grade::Warning, subject, format!("not checked: {why}"))
    }

    /// A call that failed says nothing about the installation.
    pub(super) fn unchecked(subject: &str, error: &kube::Error) -> Self {
        Self::skipped(subject, in_words(error))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Messages come from the cluster, and must not steer the terminal.
        let plain = |text: &str| text.replace(char::is_control, " ");
        let mark = match self.outcome {
            Grade::Ok => "ok",
            Grade::Warning => "warn",
            Grade::Failed => "FAIL",
        };
        write!(f, "{mark:4}  {}: {}", self.subject, plain(&self.message))?;
        self.help.iter().try_for_each(|help| write!(f, "\n      fix: {}", plain(help)))
    }
}
