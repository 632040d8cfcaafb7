//! The hub's routes, its key check and its error envelope.

use std::sync::MutexGuard;

use axum::extract::{DefaultBodyLimit, FromRequestParts};
use axum::http::{StatusCode, header, request::Parts};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::state::State;
use super::{Shared, agents, invites, ports};
use crate::faults::Dialect;
use crate::lock;

pub const NODE_ID: &str = "5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5";

pub fn router(state: Shared) -> Router {
    let health = json!({"status": "ok", "node_id": NODE_ID, "version": "1.13.7", "protocol_version": 1});
    Router::new()
        .route("/v1/health", get(Json(health)))
        .route("/v1/readyz", get(Json(json!({"status": "ok"}))))
        .route("/v1/invites", get(invites::list).post(invites::create))
        .route("/v1/invites/{id}", get(invites::read).delete(invites::delete))
        .route("/v1/invites/{id}/status", get(invites::status))
        .route("/v1/invites/{id}/hostnames", post(invites::add_hostnames))
        .route("/v1/invites/{id}/hostnames/{hostname}", delete(invites::remove_hostname))
        .route("/v1/tenants/{id}/ports", get(ports::list).post(ports::reserve))
        .route("/v1/tenants/{id}/ports/{protocol}/{port}", delete(ports::release))
        .route("/v1/ports/available", get(ports::available))
        .route(agents::BOOTSTRAP, post(agents::bootstrap))
        .route(agents::ENTRIES, post(agents::append).layer(DefaultBodyLimit::disable()))
        .layer(DefaultBodyLimit::max(64 * 1024))
        .with_state(state)
}

pub const DIALECT: Dialect = Dialect {
    prefix: "",
    refuse: |status| {
        let code = match status {
            400 => "invalid_request",
            401 => "unauthorized",
            403 => "forbidden",
            404 => "not_found",
            429 => "rate_limited",
            503 => "not_ready",
            _ => "internal",
        };
        Refusal::new(status, code, "a simulated fault").into_response()
    },
    throttle: |seconds| {
        let headers = ["retry-after", "x-ratelimit-after"].map(|name| (name, seconds.to_string()));
        (StatusCode::TOO_MANY_REQUESTS, headers, format!("Too Many Requests! Wait for {seconds}s")).into_response()
    },
};

pub type Answer<T = Json<Value>> = Result<T, Refusal>;

#[derive(Debug)]
pub struct Refusal {
    status: u16,
    code: &'static str,
    message: String,
}

impl Refusal {
    pub fn new(status: u16, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(400, "invalid_request", message)
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(404, "not_found", format!("{what} not found"))
    }

    pub fn unauthorized() -> Self {
        Self::new(401, "unauthorized", "missing or invalid credentials")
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
        (status, Json(json!({"error": {"code": self.code, "message": self.message}}))).into_response()
    }
}

/// Fails with `invalid_request` unless the condition holds.
pub fn require(condition: bool, message: impl Into<String>) -> Answer<()> {
    condition.then_some(()).ok_or_else(|| Refusal::invalid(message))
}

/// Someone with a valid key.
pub struct Caller {
    pub key: String,
    pub hub: Shared,
}

impl Caller {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.hub)
    }
}

impl FromRequestParts<Shared> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, hub: &Shared) -> Answer<Self> {
        let header = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let key = header.and_then(|value| value.strip_prefix("Bearer "));
        let key = key.filter(|key| lock(hub).settings.keys.contains(*key));
        Ok(Self { key: key.ok_or_else(Refusal::unauthorized)?.into(), hub: hub.clone() })
    }
}

#[derive(Deserialize)]
pub struct Page {
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Page {
    pub fn of(&self, key: &str, all: Vec<Value>) -> Response {
        let total = [("x-total-count", all.len().to_string())];
        let page = all.into_iter().skip(self.offset.unwrap_or(0)).take(self.limit.unwrap_or(usize::MAX));
        (total, Json(json!({key: page.collect::<Vec<_>>()}))).into_response()
    }
}
