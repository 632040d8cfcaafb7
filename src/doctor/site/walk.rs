//! The checks of one site so far.

use super::{
    find::Site,
    standing::{self, Hop},
};
use crate::doctor::{Check, Grade};

pub(super) struct Trail<'a>(pub &'a mut Vec<Check>);

/// A step has failed, and the later ones would only repeat it.
pub(super) struct Broken;

impl Trail<'_> {
    pub fn pass(&mut self, check: Check) -> Result<(), Broken> {
        let has_failed = check.outcome == Grade::Failed;
        self.0.push(check);
        if has_failed { Err(Broken) } else { Ok(()) }
    }

    /// What the operator says is wrong at this step, if anything.
    pub fn heed(&mut self, site: &Site, step: Hop) -> Result<(), Broken> {
        standing::fault_at(site, step).map_or(Ok(()), |check| self.pass(check))
    }
}
