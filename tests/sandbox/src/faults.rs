//! The log of calls to a simulated API, and the faults that a test can put in their way.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use axum::body::{Body, Bytes, to_bytes};
use axum::http::{self, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use serde_json::Value;

use crate::lock;

#[derive(Clone, Debug)]
pub enum Fault {
    /// An error envelope with this status. The API does not act.
    Status(u16),
    /// A 429 that asks for this many seconds.
    RateLimited(u64),
    /// A proxy's error page with this status.
    Html(u16),
    /// The empty 404 of an older server that lacks the route.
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

struct Rule {
    pattern: String,
    fault: Fault,
    /// How many fitting calls pass before the first is spoiled.
    spared: usize,
    remaining: usize,
}

/// A call to a simulated API.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// Without the query.
    pub path: String,
    pub query: String,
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

/// What differs from one API to the next.
pub(crate) struct Dialect {
    /// Left out of logged paths, and so of patterns.
    pub prefix: &'static str,
    pub refuse: fn(status: u16) -> Response,
    pub throttle: fn(seconds: u64) -> Response,
}

pub(crate) struct Interceptor {
    dialect: Dialect,
    rules: Mutex<Vec<Rule>>,
    requests: Mutex<Vec<Request>>,
}

impl Interceptor {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, rules: Mutex::default(), requests: Mutex::default() }
    }

    pub fn fail(&self, pattern: &str, fault: Fault, spared: usize, remaining: usize) {
        lock(&self.rules).push(Rule { pattern: pattern.into(), fault, spared, remaining });
    }

    pub fn heal(&self) {
        lock(&self.rules).clear();
    }

    pub fn requests(&self, pattern: &str) -> Vec<Request> {
        lock(&self.requests).iter().filter(|request| request.matches(pattern)).cloned().collect()
    }

    pub fn writes(&self) -> Vec<String> {
        let writes = self.requests("*").into_iter().filter(|request| request.method != "GET");
        writes.map(|request| format!("{} {}", request.method, request.path)).collect()
    }

    /// Answers one request. An error closes the connection.
    pub async fn intercept<F: Future<Output = Result<Response>>>(
        &self,
        request: http::Request<Body>,
        answer: impl FnOnce(http::Request<Bytes>, Request) -> F,
    ) -> Result<Response> {
        let (parts, body) = request.into_parts();
        let (path, body) = (parts.uri.path(), to_bytes(body, 16 << 20).await?);
        let logged = Request {
            method: parts.method.to_string(),
            path: path.strip_prefix(self.dialect.prefix).unwrap_or(path).into(),
            query: parts.uri.query().unwrap_or_default().into(),
            body: serde_json::from_slice(&body).unwrap_or_default(),
            status: None,
            at: Instant::now(),
        };
        let index = {
            let mut requests = lock(&self.requests);
            requests.push(logged.clone());
            requests.len() - 1
        };
        let fault = self.fault_for(&logged);
        let act = async { answer(http::Request::from_parts(parts, body), logged).await };
        let response = match fault {
            Some(fault) => fault.apply(&self.dialect, act).await?,
            None => act.await?,
        };
        lock(&self.requests)[index].status = Some(response.status().as_u16());
        Ok(response)
    }

    fn fault_for(&self, request: &Request) -> Option<Fault> {
        let mut fault = None;
        for rule in lock(&self.rules).iter_mut().filter(|rule| request.matches(&rule.pattern)) {
            if rule.spared > 0 {
                rule.spared -= 1;
            } else if rule.remaining > 0 && fault.is_none() {
                rule.remaining -= 1;
                fault = Some(rule.fault.clone());
            }
        }
        fault
    }
}

impl Fault {
    async fn apply(self, dialect: &Dialect, act: impl Future<Output = Result<Response>>) -> Result<Response> {
        Ok(match self {
            Self::Status(status) => (dialect.refuse)(status),
            Self::RateLimited(seconds) => (dialect.throttle)(seconds),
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
