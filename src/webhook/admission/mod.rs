//! Answers admission reviews from the latest plan, with no call to the hub or the API server.

mod envelope;
mod mutate;
mod validate;

use std::sync::Arc;

use envelope::{Request, Response};

use super::{BadReview, Phase, Reviewer};
use crate::{
    api::{DecodeError, Kind, NamespacedName, Object},
    cluster::Mirror,
    finding::{Code, Fault, Overrides},
    render::Defaults,
};

/// A value of three bytes can take a few hundred once it is decoded and judged. A full tunnel has about half as many.
const MAX_VALUES: usize = 100_000;

pub struct Admission {
    pub mirror: Arc<Mirror>,
    pub overrides: Overrides,
    pub defaults: Defaults,
}

impl Reviewer for Admission {
    fn review(&self, phase: Phase, body: &[u8]) -> Result<Vec<u8>, BadReview> {
        let request = Request::parse(body)?;
        let mut response = Response::allow(&request.uid);
        let kind = request.kind();
        if let Some(kind) = kind {
            self.mirror.saw(kind);
            self.answer(phase, kind, &request, &mut response);
        }
        let (webhook, kind, verdict) = (phase.name(), kind.map_or("other", Kind::as_str), response.verdict());
        metrics::counter!("towonel_operator_reviews_total", "webhook" => webhook, "kind" => kind, "verdict" => verdict)
            .increment(1);
        let (uid, namespace, name) = (&*request.uid, request.namespace.as_deref(), request.name.as_deref());
        tracing::debug!(uid, webhook, kind, namespace, name, verdict, "reviewed");
        response.to_json()
    }
}

impl Admission {
    fn answer(&self, phase: Phase, kind: Kind, request: &Request, response: &mut Response) {
        let Some(json) = request.object.map(|raw| raw.get()) else { return };
        let old = || request.old_object.map(|raw| decode(kind, raw.get()));
        match (decode(kind, json), phase) {
            (Ok(object), _) if object.meta().deleting => {}
            (Ok(object), Phase::Validate) => {
                validate::judge(&self.mirror.plan(), &object, || old()?.ok(), &self.overrides, response)
            }
            (Ok(object), Phase::Mutate) => {
                let old = old().and_then(Result::ok);
                response.patch(&mutate::patch(&self.mirror.plan(), &object, old.as_ref(), &self.defaults));
            }
            (Err(_), Phase::Mutate) => {}
            (Err(error), Phase::Validate) => {
                let id = NamespacedName::new(
                    request.namespace.as_deref().unwrap_or_default(),
                    request.name.as_deref().unwrap_or_default(),
                );
                let message = format!("the operator cannot read this: {:.200}", error.message);
                let finding =
                    Fault::new(Code::UnreadableObject, message, "correct the field").at(&id.of_kind(kind), error.field);
                if matches!(kind, Kind::Tunnel | Kind::Agent) && old().is_none_or(|old| old.is_ok()) {
                    response.deny(&finding.object, &[&finding]);
                } else {
                    response.warnings.push(finding.to_string());
                }
            }
        }
    }
}

/// Counting commas overstates the values, but needs no memory.
fn decode(kind: Kind, json: &str) -> Result<Object, DecodeError> {
    if json.len() > MAX_VALUES && json.bytes().filter(|byte| *byte == b',').count() > MAX_VALUES {
        let message = format!("it has more than {MAX_VALUES} fields and list items");
        return Err(DecodeError { field: "spec".into(), message });
    }
    Object::decode(kind, json)
}
