//! The value of `towonel.io/status`, as far as the plan alone can tell.

use std::{collections::BTreeSet, fmt};

use crate::{
    finding::{Class, Code, Finding, list},
    model::Record,
    plan::{Outcome, Plan, impact},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Pending,
    Ready,
    Stuck(Code, String),
}

impl Verdict {
    pub(super) fn planned(outcome: &Outcome) -> Verdict {
        let findings = || outcome.findings();
        let blocking = findings()
            .filter(|finding| finding.code.class() != Class::Advice)
            .min_by_key(|finding| finding.code.class());
        let why_empty = |finding: &&Finding| {
            outcome.claims().is_empty()
                && matches!(finding.code, Code::ObserveOnly | Code::PortLeftOut | Code::NotOptedIn)
        };
        match blocking.or_else(|| findings().find(why_empty)) {
            Some(finding) => Verdict::Stuck(finding.code, finding.advice()),
            None => Verdict::Pending,
        }
    }

    /// Nothing may read as private, or as done, while one of its former routes is public.
    pub(super) fn with_notice(self, outcome: &Outcome, notice: Option<String>) -> Verdict {
        match (self, notice) {
            (verdict, None) => verdict,
            (Verdict::Stuck(code, advice), Some(notice)) if outcome.request.is_source => {
                Verdict::Stuck(code, format!("{advice}; {notice}"))
            }
            (_, Some(notice)) => Verdict::Stuck(Code::StillPublic, notice),
        }
    }
}

/// For an object that is about to be stored.
pub fn verdict_at_admission(plan: &Plan, outcome: &Outcome) -> Verdict {
    if !plan.is_complete {
        return Verdict::Pending;
    }
    let given_up = impact::given_up(plan, outcome);
    let earlier = plan.withdrawing.values().flatten().filter(|route| route.sources.contains(outcome.object()));
    Verdict::planned(outcome).with_notice(outcome, notice(outcome, given_up.iter().chain(earlier)))
}

/// A route that only changes its origin or port needs none: its source is Pending meanwhile.
pub(super) fn notice<'a>(outcome: &Outcome, leaving: impl Iterator<Item = &'a Record>) -> Option<String> {
    let is_claimed = |route: &Record| {
        let mut entries = outcome.claims().iter().map(|claim| &claim.entry);
        entries.any(|it| it.key == route.key && it.options.private_network == route.options.private_network)
    };
    let leaving: Vec<&Record> = leaving.filter(|route| !is_claimed(route)).collect();
    let names: BTreeSet<String> = leaving.iter().map(|route| route.public_name()).collect();
    let end = leaving.first()?.withdrawal_end();
    Some(format!("{} until {end}: {}", Record::still(leaving), list(names)))
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Pending => f.write_str("Pending"),
            Verdict::Ready => f.write_str("Ready"),
            Verdict::Stuck(code, advice) => write!(f, "{code}: {advice}"),
        }
    }
}
