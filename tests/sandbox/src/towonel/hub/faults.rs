//! The log of user requests, and the faults that a test can put in their way.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{self, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use serde_json::Value;

use super::api::Refusal;
use super::{Shared, agents};
use crate::{hex, lock, random};

#[derive(Clone, Debug)]
pub enum Fault {
    /// An error envelope with this status. The hub does not act.
    Status(u16),
    /// A plain-text 429 that asks for this many seconds.
    RateLimited(u64),
    /// A proxy's error page with this status.
    Html(u16),
    /// The empty 404 of an older hub that lacks the route.
    NoRoute,
    /// Closes the connection without acting.
    Disconnect,
    /// Waits, then acts and answers.
    Delay(Duration),
    /// Acts, then closes the connection without an answer.
    LoseAnswer,
    /// Acts, then keeps the caller waiting for ever.
    WithholdAnswer,
    /// Acts, then sends half of the JSON.
    CutOff,
}

pub struct Rule {
    pub pattern: String,
    pub fault: Fault,
    pub remaining: usize,
}

/// A call to the user API.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// Without the query.
    pub path: String,
    pub body: Value,
    /// None until it is answered.
    pub status: Option<u16>,
    pub at: Instant,
}

impl Request {
    /// A pattern is `*`, or a method and a path in which `*` stands for one part: `POST /v1/invites/*/hostnames`.
    pub fn matches(&self, pattern: &str) -> bool {
        let Some((method, path)) = pattern.split_once(' ') else {
            return pattern == "*";
        };
        let (wanted, actual) = (path.split('/'), self.path.split('/'));
        let fits = |wanted, actual| wanted == "*" || wanted == actual;
        fits(method, self.method.as_str())
            && wanted.clone().count() == actual.clone().count()
            && wanted.zip(actual).all(|(wanted, actual)| fits(wanted, actual))
    }
}

/// Answers one request. An error closes the connection.
pub async fn intercept(hub: Shared, router: Router, request: http::Request<Body>) -> Result<Response> {
    let router = TowerToHyperService::new(router);
    if [agents::BOOTSTRAP, agents::ENTRIES].contains(&request.uri().path()) {
        return Ok(router.call(request).await?);
    }
    let (parts, body) = request.into_parts();
    let body = to_bytes(body, 16 << 20).await?;
    let logged = Request {
        method: parts.method.to_string(),
        path: parts.uri.path().into(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
        status: None,
        at: Instant::now(),
    };
    let (index, fault) = {
        let mut state = lock(&hub);
        let rule = state.rules.iter_mut().find(|rule| rule.remaining > 0 && logged.matches(&rule.pattern));
        let fault = rule.map(|rule| {
            rule.remaining -= 1;
            rule.fault.clone()
        });
        state.requests.push(logged);
        (state.requests.len() - 1, fault)
    };
    let act = async { Ok(router.call(http::Request::from_parts(parts, Body::from(body))).await?) };
    let mut response = match fault {
        Some(fault) => fault.apply(act).await?,
        None => act.await?,
    };
    response.headers_mut().insert("x-request-id", hex(&random::<8>()).parse()?);
    lock(&hub).requests[index].status = Some(response.status().as_u16());
    Ok(response)
}

impl Fault {
    async fn apply(self, act: impl Future<Output = Result<Response>>) -> Result<Response> {
        Ok(match self {
            Self::Status(status) => {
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
            }
            Self::RateLimited(seconds) => {
                let headers = ["retry-after", "x-ratelimit-after"].map(|name| (name, seconds.to_string()));
                (StatusCode::TOO_MANY_REQUESTS, headers, format!("Too Many Requests! Wait for {seconds}s"))
                    .into_response()
            }
            Self::Html(status) => {
                (StatusCode::from_u16(status)?, Html("<html>\n<body><h1>Back soon</h1></body>\n</html>\n"))
                    .into_response()
            }
            Self::NoRoute => StatusCode::NOT_FOUND.into_response(),
            Self::Disconnect => bail!("disconnected"),
            Self::Delay(delay) => {
                tokio::time::sleep(delay).await;
                act.await?
            }
            Self::LoseAnswer => {
                act.await?;
                bail!("the answer is lost")
            }
            Self::WithholdAnswer => {
                act.await?;
                std::future::pending().await
            }
            Self::CutOff => {
                let (mut parts, body) = act.await?.into_parts();
                let body = to_bytes(body, usize::MAX).await?;
                parts.headers.remove(http::header::CONTENT_LENGTH);
                Response::from_parts(parts, body.slice(..body.len() / 2).into())
            }
        })
    }
}
