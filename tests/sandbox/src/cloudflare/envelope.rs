//! Cloudflare's envelope around results, pages and errors.

use std::ops::RangeInclusive;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::PREFIX;
use super::routes::Call;
use crate::faults::Dialect;

pub const DIALECT: Dialect = Dialect {
    prefix: PREFIX,
    refuse: |status| {
        let code = if [401, 403].contains(&status) { 10000 } else { 10001 };
        Refusal::new(status, code, "a simulated fault").into_response()
    },
    throttle,
};

pub type Answer<T = Response> = Result<T, Refusal>;

#[derive(Debug)]
pub struct Refusal {
    status: u16,
    code: u32,
    message: String,
}

impl Refusal {
    pub fn new(status: u16, code: u32, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(400, 1001, message)
    }

    pub fn unless(self, condition: bool) -> Answer<()> {
        condition.then_some(()).ok_or(self)
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}: {}", self.status, self.code, self.message)
    }
}

impl std::error::Error for Refusal {}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let errors = json!([{"code": self.code, "message": self.message}]);
        (status, Json(json!({"success": false, "errors": errors, "messages": [], "result": null}))).into_response()
    }
}

pub fn throttle(seconds: u64) -> Response {
    let headers = [("retry-after", seconds.to_string()), ("ratelimit", format!("\"default\";r=0;t={seconds}"))];
    (headers, Refusal::new(429, 971, "too many calls; wait and slow down")).into_response()
}

fn envelope(result: Value) -> Value {
    json!({"success": true, "errors": [], "messages": [], "result": result})
}

pub fn success(result: Value) -> Answer {
    success_with(StatusCode::OK, result)
}

pub fn success_with(status: StatusCode, result: Value) -> Answer {
    Ok((status, Json(envelope(result))).into_response())
}

/// What one list allows in its query.
pub struct Listing {
    pub filters: &'static [&'static str],
    pub sizes: RangeInclusive<usize>,
    pub default_size: usize,
}

impl Listing {
    pub fn page(&self, call: &Call, all: impl Iterator<Item = Value>) -> Answer {
        // To ignore a filter that Cloudflare obeys would give a wrong answer silently.
        for key in call.query.keys().filter(|key| !["page", "per_page"].contains(&key.as_str())) {
            Refusal::invalid(format!("the simulator has no filter {key}")).unless(self.filters.contains(&&**key))?;
        }
        let number = |key, range: &RangeInclusive<usize>, default| {
            let Some(text) = call.parameter(key) else { return Ok(default) };
            let number = text.parse().ok().filter(|number| range.contains(number));
            number.ok_or_else(|| Refusal::invalid(format!("{key} must be in {range:?}")))
        };
        let page = number("page", &(1..=usize::MAX), 1)?;
        let size = number("per_page", &self.sizes, self.default_size)?.min(call.page_size.unwrap_or(usize::MAX));
        let all: Vec<_> = all.collect();
        let items: Vec<_> = all.iter().skip((page - 1).saturating_mul(size)).take(size).collect();
        let mut body = envelope(json!(items));
        body["result_info"] = json!({"page": page, "per_page": size, "count": items.len(), "total_count": all.len()});
        Ok(Json(body).into_response())
    }
}
