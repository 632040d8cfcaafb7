//! Answers admission reviews from the latest plan, with no call to the remote side or the API server.

mod mutate;
mod request;
mod response;
mod validate;

use std::{cell::RefCell, collections::BTreeMap, sync::Arc};

use metrics::Counter;
use request::ReviewRequest;
use response::Response;

use super::{BadReview, Phase, Reviewer};
use crate::{
    api::{Kind, NamespacedName},
    cluster::Mirror,
    finding::{Fault, Overrides},
    plan::Plan,
};

pub struct Admission {
    pub mirror: Arc<Mirror>,
    pub overrides: Overrides,
}

impl Reviewer for Admission {
    fn review(&self, phase: Phase, body: &[u8]) -> Result<Vec<u8>, BadReview> {
        let plan = self.mirror.plan();
        let request = ReviewRequest::parse(body, plan.backends)?;
        let mut response = Response::allow(&request.uid);
        if let Some(kind) = request.kind {
            self.mirror.saw(kind);
            self.answer(&plan, phase, kind, &request, &mut response);
        }
        let (webhook, kind, verdict) = (phase.name(), request.kind.map_or("other", Kind::as_str), response.verdict());
        count(webhook, kind, verdict);
        let (uid, namespace, name) = (&*request.uid, &*request.namespace, &*request.name);
        tracing::debug!(uid, webhook, kind, namespace, name, verdict, "reviewed");
        response.to_json()
    }
}

/// Finding a counter in the registry takes longer than most checks.
fn count(webhook: &'static str, kind: &'static str, verdict: &'static str) {
    thread_local! {
        static KNOWN: RefCell<BTreeMap<[&'static str; 3], Counter>> = RefCell::default();
    }
    let register = || metrics::counter!("towonel_operator_reviews_total", "webhook" => webhook, "kind" => kind, "verdict" => verdict);
    KNOWN.with_borrow_mut(|known| known.entry([webhook, kind, verdict]).or_insert_with(register).increment(1));
}

impl Admission {
    fn answer(&self, plan: &Plan, phase: Phase, kind: Kind, request: &ReviewRequest, response: &mut Response) {
        let old = || request.old_object();
        let Some(decoded) = &request.object else {
            if let (Phase::Validate, Some(Ok(object))) = (phase, old()) {
                validate::judge_deletion(plan, &object, &self.overrides, response);
            }
            return;
        };
        match (decoded, phase) {
            (Ok(object), _) if object.meta().deleting => {}
            (Ok(object), Phase::Validate) => validate::judge(plan, object, || old()?.ok(), &self.overrides, response),
            (Ok(object), Phase::Mutate) => {
                let old = old().and_then(Result::ok);
                response.patch(&mutate::patch(plan, object, old.as_ref()));
            }
            (Err(_), Phase::Mutate) => {}
            (Err(error), Phase::Validate) => {
                let id = NamespacedName::new(&*request.namespace, &*request.name);
                let finding = Fault::from(error).at(&id.of_kind(kind), &error.field);
                if kind.is_ours() && old().is_none_or(|old| old.is_ok()) {
                    response.deny(&finding.object, &[&finding]);
                } else {
                    response.warnings.push(finding.to_string());
                }
            }
        }
    }
}
