//! The answer to an AdmissionReview.

use serde::Serialize;

use super::request::{API_VERSION, KIND};
use crate::{
    api::ObjectRef,
    finding::{Finding, one_line},
    webhook::BadReview,
};

/// Room for most answers, so that the buffer need not grow.
const USUAL_BYTES: usize = 1000;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
}

/// In this shape kubectl prints one line for each cause, as it does for Kubernetes' own checks.
#[derive(Serialize)]
struct Status {
    status: &'static str,
    code: u16,
    reason: &'static str,
    message: String,
    details: Details,
}

#[derive(Serialize)]
struct Details {
    name: String,
    group: &'static str,
    kind: &'static str,
    causes: Vec<Cause>,
}

#[derive(Serialize)]
struct Cause {
    reason: &'static str,
    field: String,
    message: String,
}

impl<'a> Response<'a> {
    pub fn allow(uid: &'a str) -> Response<'a> {
        Response { uid, allowed: true, ..Response::default() }
    }

    pub fn deny(&mut self, object: &ObjectRef, faults: &[&Finding]) {
        let cause = |finding: &&Finding| Cause {
            reason: "FieldValueInvalid",
            field: one_line(&finding.field),
            message: format!("{} [{}]", finding.advice(), finding.code),
        };
        let causes: Vec<Cause> = faults.iter().map(cause).collect();
        // Flux, Argo CD and Helm show only the message.
        let message =
            causes.iter().map(|cause| format!("{}: {}", cause.field, cause.message)).collect::<Vec<_>>().join(" | ");
        let details =
            Details { name: object.name.to_string(), group: object.kind.group(), kind: object.kind.as_str(), causes };
        self.status = Some(Status { status: "Failure", code: 422, reason: "Invalid", message, details });
        self.allowed = false;
    }

    pub fn patch(&mut self, patch: &json_patch::Patch) {
        use base64::Engine;
        if let Some(json) = serde_json::to_vec(patch).ok().filter(|_| !patch.is_empty()) {
            (self.patch_type, self.patch) =
                (Some("JSONPatch"), Some(base64::engine::general_purpose::STANDARD.encode(json)));
        }
    }

    /// For logs and metrics.
    pub fn verdict(&self) -> &'static str {
        match (self.allowed, &self.patch, self.warnings.is_empty()) {
            (false, ..) => "denied",
            (true, Some(_), _) => "patched",
            (true, None, false) => "warned",
            (true, None, true) => "allowed",
        }
    }

    pub fn to_json(&self) -> Result<Vec<u8>, BadReview> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Answer<'a> {
            api_version: &'static str,
            kind: &'static str,
            response: &'a Response<'a>,
        }
        let answer = Answer { api_version: API_VERSION, kind: KIND, response: self };
        let mut json = Vec::with_capacity(USUAL_BYTES);
        serde_json::to_writer(&mut json, &answer).map_err(|error| BadReview(error.to_string()))?;
        Ok(json)
    }
}
