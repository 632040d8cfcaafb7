//! What one object asks for, and what became of it.

use std::sync::Arc;

use crate::{
    api::{NamespacedName, ObjectRef, TunnelId, TunnelKind, names},
    finding::{Code, Fault, Finding, Report, list},
    model::{Claim, Record, RouteKey},
};

/// What an object asks for, once the objects that it refers to have been looked up.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub report: Report,
    /// Whether it asks to be published, itself or through auto-routes, and so is owed a status.
    pub is_source: bool,
    /// The tunnel that it names or falls to, which may not exist.
    pub tunnel: Option<TunnelId>,
    /// Whether it names no tunnel, and has had routes on this one.
    pub stays_on_tunnel: bool,
    /// Whether it is private or was, and has not asked for a public kind since.
    pub stays_private: bool,
    pub needs_generated_agent: bool,
    /// The Gateway whose auto-routes selects it.
    pub selected_by: Option<NamespacedName>,
    /// Its kind of tunnel, if it can be a source.
    pub kind: Option<TunnelKind>,
    /// The claims that go on to the table, or that wait for a missing tunnel.
    pub(super) claims: Vec<Claim>,
    /// Those that do not, for the tunnel's status.
    pub(super) refused: Vec<Record>,
    pub(super) created: Arc<str>,
    pub(super) waits_for_unreadable: bool,
}

/// What a tunnel's table made of one request.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Award {
    /// Absent when every claim stands as it was made.
    pub claims: Option<Vec<Claim>>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub request: Arc<Request>,
    pub(super) award: Award,
    /// What only the finished tables show.
    pub(super) advice: Vec<Finding>,
}

impl Request {
    pub(super) fn new(object: ObjectRef) -> Request {
        Request {
            report: Report::new(object),
            is_source: false,
            tunnel: None,
            stays_on_tunnel: false,
            stays_private: false,
            needs_generated_agent: false,
            selected_by: None,
            kind: None,
            claims: Vec::new(),
            refused: Vec::new(),
            created: Arc::default(),
            waits_for_unreadable: false,
        }
    }

    pub(super) fn says_something(&self) -> bool {
        self.is_source || self.stays_private || !self.report.findings.is_empty()
    }

    pub(super) fn refuse_all(&mut self, fault: &Fault) {
        let source = &self.report.object;
        self.refused.extend(self.claims.drain(..).map(|claim| Record::of(&claim.entry).refused(source, fault)));
    }

    /// For routes that never got as far as an origin.
    pub(super) fn refuse_keys(&mut self, keys: impl Iterator<Item = RouteKey>, fault: &Fault) {
        self.refused.extend(keys.map(|key| Record::new(key).refused(&self.report.object, fault)));
    }

    /// The tunnel whose table or status it would enter.
    pub(super) fn contests(&self) -> Option<&TunnelId> {
        self.tunnel.as_ref().filter(|_| !self.claims.is_empty() || !self.refused.is_empty())
    }
}

impl Outcome {
    /// Of an object that asks for nothing.
    pub fn new(object: ObjectRef) -> Outcome {
        Outcome { request: Request::new(object).into(), award: Award::default(), advice: Vec::new() }
    }

    pub fn object(&self) -> &ObjectRef {
        &self.request.report.object
    }

    /// The claims that stand, under the names that the table gave them, or that wait for a missing tunnel.
    pub fn claims(&self) -> &[Claim] {
        self.award.claims.as_ref().unwrap_or(&self.request.claims)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.request.report.findings.iter().chain(&self.award.findings).chain(&self.advice)
    }

    pub fn add(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.advice.extend(findings);
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.request.says_something() && self.findings().next().is_none()
    }

    /// Tells of the claims that auto-routes makes, apart from those in `before`.
    pub fn auto_published(&self, before: &[Claim]) -> Option<Finding> {
        let gateway = self.request.selected_by.as_ref()?;
        let is_new = |claim: &&Claim| before.iter().all(|old| old.entry.key != claim.entry.key);
        let added = || self.claims().iter().filter(is_new);
        let keys = || added().map(|claim| &claim.entry.key);
        let message = format!("auto-routes on Gateway {gateway} makes {} public", list(keys()));
        let help = format!("set {} to \"false\" to keep it private", names::SWITCH);
        Some(Fault::new(Code::AutoPublished, message, help).about_all(keys()).at(self.object(), &added().next()?.field))
    }
}
