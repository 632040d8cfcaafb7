//! The request in an AdmissionReview. An object that cannot be read never costs us the uid.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    api::{DecodeError, Kind, Service, Text},
    model::Object,
    plan::Backends,
    webhook::BadReview,
};

pub const API_VERSION: &str = "admission.k8s.io/v1";
pub const KIND: &str = "AdmissionReview";

/// A value of three bytes can take a few hundred once it is decoded and judged. A full tunnel has about half as many.
const MAX_VALUES: usize = 100_000;

pub struct ReviewRequest<'a> {
    pub uid: Cow<'a, str>,
    /// Nothing for a kind or a subresource that is none of our business.
    pub kind: Option<Kind>,
    pub namespace: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub object: Option<Result<Object, DecodeError>>,
    old_object: Option<&'a RawValue>,
    backends: &'a Backends,
}

impl<'a> ReviewRequest<'a> {
    pub fn parse(body: &'a [u8], backends: &'a Backends) -> Result<ReviewRequest<'a>, BadReview> {
        let text = str::from_utf8(body).map_err(not_a_review)?;
        // Most reviews are of a sound Service, which one pass can read. For another kind this stops at its name.
        if text.len() <= MAX_VALUES
            && let Ok(fields) = Fields::<ServiceOnly, Service>::parse(text)
        {
            return Ok(fields.into_request(Kind::Service.as_str(), backends, |_, service| Ok(service.into())));
        }
        let fields = Fields::<Cow<str>, &RawValue>::parse(text)?;
        let kind = fields.kind.kind.clone();
        Ok(fields.into_request(&kind, backends, |kind, raw| decode(backends, kind, raw)))
    }

    /// Decoded only on demand, since most verdicts do without it.
    pub fn old_object(&self) -> Option<Result<Object, DecodeError>> {
        Some(decode(self.backends, self.kind?, self.old_object?))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review<'a, K, O> {
    #[serde(borrow)]
    api_version: Cow<'a, str>,
    #[serde(borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    request: Fields<'a, K, O>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields<'a, K, O> {
    #[serde(borrow)]
    uid: Cow<'a, str>,
    #[serde(borrow)]
    kind: GroupKind<'a, K>,
    #[serde(borrow)]
    namespace: Option<Text<'a>>,
    #[serde(borrow)]
    name: Option<Text<'a>>,
    #[serde(borrow)]
    sub_resource: Option<Text<'a>>,
    object: Option<O>,
    #[serde(borrow)]
    old_object: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct GroupKind<'a, K> {
    #[serde(borrow, default)]
    group: Cow<'a, str>,
    kind: K,
}

#[derive(Deserialize)]
enum ServiceOnly {
    Service,
}

impl<'a, K: Deserialize<'a>, O: Deserialize<'a>> Fields<'a, K, O> {
    fn parse(text: &'a str) -> Result<Self, BadReview> {
        let review: Review<K, O> = serde_json::from_str(text).map_err(not_a_review)?;
        if review.api_version != API_VERSION || review.kind != KIND {
            return Err(not_a_review("its apiVersion or kind is another"));
        }
        Ok(review.request)
    }

    fn into_request(
        self,
        kind: &str,
        backends: &'a Backends,
        decode: impl FnOnce(Kind, O) -> Result<Object, DecodeError>,
    ) -> ReviewRequest<'a> {
        let kind = Kind::in_group(&self.kind.group, kind, &backends.kinds)
            .filter(|_| self.sub_resource.is_none_or(|it| it.0.is_empty()));
        ReviewRequest {
            uid: self.uid,
            kind,
            namespace: self.namespace.unwrap_or_default().0,
            name: self.name.unwrap_or_default().0,
            object: kind.zip(self.object).map(|(kind, object)| decode(kind, object)),
            old_object: self.old_object,
            backends,
        }
    }
}

fn not_a_review(why: impl std::fmt::Display) -> BadReview {
    BadReview(format!("the body is not an {KIND} of {API_VERSION}: {why}"))
}

/// Counting commas overstates the values, but needs no memory.
fn decode(backends: &Backends, kind: Kind, raw: &RawValue) -> Result<Object, DecodeError> {
    let json = raw.get();
    if json.len() > MAX_VALUES && json.bytes().filter(|byte| *byte == b',').count() > MAX_VALUES {
        let message = format!("it has more than {MAX_VALUES} fields and list items");
        return Err(DecodeError { field: "spec".into(), message });
    }
    backends.decode(kind, json)
}
