//! What every step of planning is given.

use super::{Backends, Lookup, Rules, Settings};
use crate::{
    api::{Meta, TunnelKind},
    finding::Report,
    source::Keys,
};

pub(super) struct PlanContext<'a> {
    pub lookup: Lookup<'a>,
    pub settings: &'a Settings,
    pub backends: &'a Backends,
}

impl PlanContext<'_> {
    /// By its `tunnel-kind`, else by what it stands behind, else by `--default-tunnel-kind`.
    pub fn rules_for(&self, meta: &Meta, inherited: Option<TunnelKind>) -> &'static dyn Rules {
        let named = self.backends.carriers.named_on(meta).map(|carrier| carrier.carries().kind);
        self.backends.of(named.or(inherited).or(self.settings.default_kind))
    }

    pub fn keys<'m>(&self, meta: &'m Meta, rules: &dyn Rules, report: &mut Report) -> Keys<'m> {
        Keys::read(meta, &self.backends.carriers, rules, report)
    }
}
