//! What the files alone cannot settle.

use serde::Serialize;

use super::report::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    NoObjects,
    UnrenderedChart,
    Template,
    Patch,
    Encrypted,
    Unreadable,
    UnknownVariable,
    DefaultedVariable,
    UnknownNamespace,
    DependsOnUnknown,
    NotInInput,
    RepeatedObject,
}

impl Reason {
    pub fn headline(self) -> &'static str {
        match self {
            Self::NoObjects => "no Kubernetes objects were found",
            Self::UnrenderedChart => "Helm charts are not rendered",
            Self::Template => "templates are not rendered",
            Self::Patch => "kustomize's changes are not applied",
            Self::Encrypted => "encrypted objects are not read",
            Self::Unreadable => "broken documents are not read",
            Self::UnknownVariable => "variables have no value",
            Self::DefaultedVariable => "variables took their defaults",
            Self::UnknownNamespace => "objects have no namespace",
            Self::DependsOnUnknown => "fields depend on something unknown",
            Self::NotInInput => "objects that others need are not in the input",
            Self::RepeatedObject => "only the last of several definitions is planned",
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::NoObjects => "check the path, or the command whose output was piped in",
            Self::UnrenderedChart | Self::Template => "pipe in the output of `helm template`",
            Self::Patch => "pipe in the output of `kustomize build`",
            Self::Encrypted => "pipe in the output of `sops decrypt`",
            Self::Unreadable => "repair them",
            Self::UnknownVariable | Self::DefaultedVariable => "pass --var NAME=VALUE or --env-file FILE",
            Self::UnknownNamespace => "pass --namespace, or pipe in the output of `kustomize build`",
            Self::DependsOnUnknown => "supply the variables and namespaces, or pipe in rendered output",
            Self::NotInInput => "add the files that define them",
            Self::RepeatedObject => "check each cluster's output by itself",
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Unchecked {
    pub reason: Reason,
    /// The variable, object or file concerned.
    pub subject: String,
    message: String,
    help: &'static str,
    #[serde(flatten)]
    pub location: Option<Location>,
}

impl Unchecked {
    pub fn new(reason: Reason, subject: impl Into<String>, location: Option<Location>) -> Self {
        let subject = subject.into();
        let message = format!("{}: {subject}", reason.headline());
        Self { reason, subject, message, help: reason.help(), location }
    }

    pub fn message(&self) -> &str {
        &self.message
    }
}

/// One line for each reason, naming the first few subjects. `all` is sorted by reason.
pub fn summarize(all: &[Unchecked]) -> impl Iterator<Item = (Reason, String)> {
    const NAMED: usize = 5;
    all.chunk_by(|a, b| a.reason == b.reason).filter_map(|group| {
        let named: Vec<_> = group.iter().take(NAMED).map(|entry| entry.subject.as_str()).collect();
        let subjects = match group.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        };
        Some((group.first()?.reason, subjects))
    })
}
