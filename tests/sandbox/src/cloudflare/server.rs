//! Serves the API. Each call is counted, answered and checked against the invariants under one lock.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::sync::watch;

use super::limit::Limit;
use super::{Request, Shared, State, envelope, routes};
use crate::faults::Interceptor;
use crate::lock;

type Invariant = Box<dyn Fn(&State) -> Result<()> + Send>;

#[derive(Default)]
pub struct Simulation {
    pub state: State,
    pub invariants: Vec<Invariant>,
    pub violations: Vec<String>,
    pub changes: watch::Sender<()>,
    limit: Limit,
}

impl Simulation {
    /// Makes a change, and lets connectors and pods follow it.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut self.state);
        self.state.push_configs();
        self.changes.send_replace(());
        outcome
    }

    pub fn check_invariants(&mut self, cause: &str) {
        let errors = self.invariants.iter().filter_map(|invariant| invariant(&self.state).err());
        self.violations.extend(errors.map(|error| format!("after {cause}: {error:#}")));
    }

    fn answer(&mut self, request: &hyper::Request<Bytes>, logged: &Request) -> Response {
        if let Err(seconds) = self.limit.admit(&self.state.settings, Instant::now()) {
            return envelope::throttle(seconds);
        }
        if logged.method == "GET" {
            return routes::dispatch(&mut self.state, request, logged).into_response();
        }
        let answer = self.change(|state| routes::dispatch(state, request, logged));
        if answer.is_ok() {
            self.check_invariants(&format!("{} {}", logged.method, logged.path));
        }
        answer.into_response()
    }
}

pub async fn serve(stream: TcpStream, simulation: Shared, calls: Arc<Interceptor>) -> Result<()> {
    let service = hyper::service::service_fn(|request: hyper::Request<_>| async {
        let answer = |request, logged| std::future::ready(Ok(lock(&simulation).answer(&request, &logged)));
        let mut response = calls.intercept(request.map(Body::new), answer).await?;
        let simulation = lock(&simulation);
        simulation.limit.describe(&simulation.state.settings, Instant::now(), response.headers_mut())?;
        anyhow::Ok(response)
    });
    Ok(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
}
