//! Some charts copy a Service's annotations to a headless Service beside it, which their users cannot prevent.

use super::Lookup;
use crate::{
    api::{NamespacedName, Service},
    finding::{Class, Code, Fault, Report},
    source::Key,
};

/// What charts add to a Service's name for its twin.
const ENDINGS: [&str; 3] = ["-headless", "-hl", "-internal"];

/// Why the Service is left out, if it is such a twin. `report` has what was found in it so far.
pub(super) fn check(lookup: &Lookup, service: &Service, report: &Report) -> Option<Fault> {
    let meta = &service.meta;
    // A range belongs on the headless one.
    let may_be_twin = service.spec.headless && Key::UdpRange.value_on(meta).is_none();
    let stem = ENDINGS.iter().find_map(|ending| meta.id.name.strip_suffix(ending)).filter(|_| may_be_twin)?;
    let mut invalid = report.findings.iter().filter(|it| it.code.class() == Class::Invalid);
    invalid.clone().all(|it| it.code == Code::MissingOrigin).then_some(())?;
    let id = NamespacedName::new(meta.id.namespace.clone(), stem);
    let is_original = |it: &Service| !it.spec.headless && !it.meta.deleting && it.meta.annotations == meta.annotations;
    if lookup.service(&id).is_some_and(is_original) {
        let message =
            format!("it is left out, because it is the headless twin of Service {id}, with the same annotations");
        return Some(Fault::new(Code::HeadlessTwin, message, "nothing needs to change").about(id));
    }
    // Its original may be next in the same release, so it must not be denied.
    invalid.next().map(|it| Fault {
        code: Code::HeadlessTwin,
        message: format!("it is left out: {}", it.message),
        ..it.fault()
    })
}
