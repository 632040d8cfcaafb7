//! A finding, the fault that it is made from, and the findings on one object.

use std::{borrow::Cow, fmt};

use super::{Class, Code, one_line};
use crate::api::{DecodeError, ObjectRef};

/// The fix. Most are constant, and a large plan has very many.
pub type Help = Cow<'static, str>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Finding {
    pub object: ObjectRef,
    /// Like `metadata.annotations[towonel.io/hostname]` or `spec.services[0].origin`.
    pub field: String,
    pub code: Code,
    pub message: String,
    pub help: Help,
    pub subjects: Vec<Subject>,
}

/// What a finding is about. Code goes by these and by the finding's code, so any message may be reworded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    /// A name or a value that someone wrote.
    Text(Box<str>),
    /// A name that the text was looked for among. It is no part of what is wrong.
    Candidate(Box<str>),
    /// An object that is referred to, and does not exist.
    Missing(Box<ObjectRef>),
}

impl Finding {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.subjects.iter().filter_map(|subject| match subject {
            Subject::Text(text) | Subject::Candidate(text) => Some(&**text),
            Subject::Missing(_) => None,
        })
    }

    pub fn missing(&self) -> Option<&ObjectRef> {
        self.subjects.iter().find_map(|it| if let Subject::Missing(object) = it { Some(&**object) } else { None })
    }

    pub fn fault(&self) -> Fault {
        Fault { subjects: self.subjects.clone(), ..Fault::new(self.code, &self.message, self.help.clone()) }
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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    pub code: Code,
    pub message: String,
    pub help: Help,
    pub subjects: Vec<Subject>,
}

impl Fault {
    pub fn new(code: Code, message: impl Into<String>, help: impl Into<Help>) -> Fault {
        Fault { code, message: message.into(), help: help.into(), subjects: Vec::new() }
    }

    /// For each name or value in the message that the fault depends on.
    pub fn about(self, text: impl fmt::Display) -> Fault {
        self.with(Subject::Text(text.to_string().into()))
    }

    pub fn about_all(self, texts: impl IntoIterator<Item = impl fmt::Display>) -> Fault {
        texts.into_iter().fold(self, Fault::about)
    }

    pub fn among<'a>(self, candidates: impl Iterator<Item = &'a str>) -> Fault {
        candidates.fold(self, |fault, name| fault.with(Subject::Candidate(name.into())))
    }

    pub fn missing(self, object: ObjectRef) -> Fault {
        self.with(Subject::Missing(object.into()))
    }

    fn with(mut self, subject: Subject) -> Fault {
        // Most faults have one subject, and a first push would make room for four.
        self.subjects.reserve_exact(usize::from(self.subjects.is_empty()));
        self.subjects.push(subject);
        self
    }

    pub fn at(self, object: &ObjectRef, field: impl Into<String>) -> Finding {
        let Fault { code, message, help, subjects } = self;
        Finding { object: object.clone(), field: field.into(), code, message, help, subjects }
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

    fn push(&mut self, finding: Finding) {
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

impl From<&DecodeError> for Fault {
    fn from(error: &DecodeError) -> Fault {
        let message = format!("the operator cannot read this: {:.200}", error.message);
        Fault::new(Code::UnreadableObject, message, "correct the field")
    }
}
