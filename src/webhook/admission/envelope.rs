//! The AdmissionReview envelope. The objects in it stay raw, so a bad one never costs us the uid.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    api::{Kind, ObjectRef},
    finding::{Finding, one_line},
    webhook::BadReview,
};

const API_VERSION: &str = "admission.k8s.io/v1";
const KIND: &str = "AdmissionReview";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review<'a> {
    #[serde(borrow)]
    api_version: Cow<'a, str>,
    #[serde(borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    request: Request<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a> {
    #[serde(borrow)]
    pub uid: Cow<'a, str>,
    #[serde(borrow)]
    kind: GroupKind<'a>,
    #[serde(borrow, default)]
    pub namespace: Option<Cow<'a, str>>,
    #[serde(borrow, default)]
    pub name: Option<Cow<'a, str>>,
    #[serde(borrow, default)]
    sub_resource: Option<Cow<'a, str>>,
    #[serde(borrow, default)]
    pub object: Option<&'a RawValue>,
    #[serde(borrow, default)]
    pub old_object: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct GroupKind<'a> {
    #[serde(borrow, default)]
    group: Cow<'a, str>,
    #[serde(borrow)]
    kind: Cow<'a, str>,
}

impl<'a> Request<'a> {
    pub fn parse(body: &'a [u8]) -> Result<Request<'a>, BadReview> {
        let not_a_review =
            |why: &dyn std::fmt::Display| BadReview(format!("the body is not an {KIND} of {API_VERSION}: {why}"));
        let text = str::from_utf8(body).map_err(|error| not_a_review(&error))?;
        let review: Review = serde_json::from_str(text).map_err(|error| not_a_review(&error))?;
        if review.api_version != API_VERSION || review.kind != KIND {
            return Err(not_a_review(&"its apiVersion or kind is another"));
        }
        Ok(review.request)
    }

    /// Nothing for a kind or a subresource that is none of our business.
    pub fn kind(&self) -> Option<Kind> {
        Kind::in_group(&self.kind.group, &self.kind.kind)
            .filter(|_| self.sub_resource.as_deref().is_none_or(str::is_empty))
    }
}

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
        serde_json::to_vec(&answer).map_err(|error| BadReview(error.to_string()))
    }
}
