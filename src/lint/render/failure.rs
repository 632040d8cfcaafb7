//! A build that did not succeed, as it is reported.

use std::path::Path;

use super::complaint;
use crate::finding::{Code, Fault};
use crate::lint::read::Span;
use crate::lint::repository::built::Built;
use crate::lint::repository::release::Release;
use crate::lint::unchecked::{Reason, Unchecked};

pub struct RenderFailure<'a> {
    pub label: &'a str,
    pub program: &'a str,
    pub place: Span,
    pub mentions_us: bool,
    /// Nothing was left out of it, so its controller would fail too.
    pub is_certain: bool,
}

impl<'a> RenderFailure<'a> {
    pub fn of_release(release: &'a Release, program: &'a str) -> Self {
        let (place, mentions_us) = (release.manifest.place(), release.mentions_us());
        Self { label: &release.label, program, place, mentions_us, is_certain: true }
    }

    /// Only a certain failure, of a build that mentions us, is ours to stop a commit for.
    pub fn report(self, errors: &str, temporary: &[&Path], built: &mut Built) {
        let (Self { label, program, place, .. }, complaint) = (&self, complaint::summarize(errors, temporary));
        let unchecked = Unchecked::new(Reason::BuildFailed, format!("{label} ({complaint})"));
        built.unchecked.push(unchecked.at(place).mentioning_us(self.mentions_us));
        if self.mentions_us && self.is_certain {
            let message = format!("{program} cannot build {label}: {complaint}");
            let fault = Fault::new(Code::BuildFailed, message, "repair it: nothing in it is applied until then");
            built.failure = Some((fault, place.clone()));
        }
    }
}
