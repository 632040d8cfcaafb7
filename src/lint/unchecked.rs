//! What the files alone cannot settle.

use serde::Serialize;

use super::read::{Location, Manifest, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    NoObjects,
    BuildFailed,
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
    NotFollowed,
    Inferred,
    NotApplied,
    OtherRevision,
    NotPruned,
    AbandonedAgent,
    Forbidden,
}

impl Reason {
    pub fn headline(self) -> &'static str {
        match self {
            Self::NoObjects => "no Kubernetes objects were found",
            Self::BuildFailed => "folders or charts do not build",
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
            Self::NotFollowed => "plugins, generators and rare settings are not followed",
            Self::Inferred => "what other operators create is only inferred",
            Self::OtherRevision => "the files at hand stand in for another revision",
            Self::NotPruned => "what is withdrawn may stay public, because these do not remove it",
            Self::AbandonedAgent => "agents have lost their tunnel, and may still serve its routes",
            Self::Forbidden => "you may not list these kinds",
            Self::NotApplied => "nothing in the input applies these files",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::NoObjects => "check the path, or the command whose output was piped in",
            Self::BuildFailed | Self::Unreadable => "repair them",
            Self::UnrenderedChart | Self::Template => "pipe in the output of `helm template`",
            Self::Patch => "pipe in the output of `kustomize build`",
            Self::Encrypted => "pipe in the output of `sops decrypt`",
            Self::UnknownVariable | Self::DefaultedVariable => "pass --var NAME=VALUE or --env-file FILE",
            Self::UnknownNamespace => "pass --namespace, or pipe in the output of `kustomize build`",
            Self::DependsOnUnknown => "supply the variables and namespaces, or pipe in rendered output",
            Self::NotInInput => "add the files that define them",
            Self::RepeatedObject => "check each cluster's output by itself",
            Self::NotFollowed => "pipe in what they produce",
            Self::OtherRevision => "check that revision too",
            Self::NotPruned => "delete the objects by hand, or turn pruning on and resume them",
            Self::AbandonedAgent => "start the operator, which stops them, or delete them",
            Self::Forbidden => "ask for the right to list them in every namespace",
            Self::Inferred => "compare with `plan --cluster`",
            Self::NotApplied => "they are not counted; check them by themselves if they are applied, or pass --exclude",
        }
    }
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unchecked {
    pub reason: Reason,
    /// The variable, object or file concerned.
    pub subject: String,
    message: String,
    pub help: &'static str,
    pub mentions_us: bool,
    #[serde(flatten)]
    pub location: Option<Location>,
}

impl Unchecked {
    pub fn new(reason: Reason, subject: impl Into<String>) -> Self {
        let subject = subject.into();
        let message = format!("{}: {subject}", reason.headline());
        Self { reason, subject, message, help: reason.help(), mentions_us: false, location: None }
    }

    pub fn at(self, span: &Span) -> Self {
        Self { location: Some(span.position()), ..self }
    }

    pub fn mentioning_us(self, mentions_us: bool) -> Self {
        Self { mentions_us, ..self }
    }

    pub fn helped_by(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub fn settled_by_rendering(self) -> Self {
        self.helped_by("pass --render, which settles this with the real kustomize and Helm")
    }

    /// For what a patch or a replacement that was not applied may supply.
    pub fn perhaps_settled_by_rendering(self) -> Self {
        match self.reason {
            Reason::UnknownVariable | Reason::DefaultedVariable => {
                self.helped_by("try --render, which finds every value in the repository; pass others with --var")
            }
            Reason::UnknownNamespace | Reason::DependsOnUnknown | Reason::RepeatedObject | Reason::Patch => {
                self.helped_by("try --render, which applies patches and judges each cluster apart")
            }
            _ => self,
        }
    }

    pub fn message(&self) -> &str {
        &self.message
    }
}

/// Each subject once, with those that mention us first.
pub fn sort(all: &mut Vec<Unchecked>) {
    all.sort_by(|a, b| (a.reason, &a.subject, !a.mentions_us).cmp(&(b.reason, &b.subject, !b.mentions_us)));
    all.dedup_by(|a, b| (a.reason, &a.subject) == (b.reason, &b.subject));
    all.sort_by_key(|entry| (!entry.mentions_us, entry.reason, entry.help));
}

pub fn not_followed(what: &str, of: &Manifest, span: &Span) -> Unchecked {
    Unchecked::new(Reason::NotFollowed, format!("{what} of {}", of.label())).at(span).mentioning_us(of.mentions_us())
}

/// One line for each run of sorted entries with the same cure: the first of them, and the first few subjects.
pub fn summarize(all: &[Unchecked]) -> impl Iterator<Item = (&Unchecked, String)> {
    let groups = all.chunk_by(|a, b| (a.reason, a.help) == (b.reason, b.help));
    groups.filter_map(|group| Some((group.first()?, first_few(group.iter().map(|entry| &*entry.subject)))))
}

pub fn first_few<'a>(mut subjects: impl Iterator<Item = &'a str>) -> String {
    const NAMED: usize = 5;
    let named = subjects.by_ref().take(NAMED).collect::<Vec<_>>().join(", ");
    match subjects.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
