//! HTTPS for `/validate` and `/mutate`, with a limit on everything that a client controls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::State;
use axum::http::header::{CONNECTION, CONTENT_TYPE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use futures::StreamExt;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use rustls::server::ResolvesServerCert;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::{BadReview, Phase, Reviewer};
use crate::listen::{Connections, LastUse};

/// Two objects of the largest size that the API server takes, and the envelope.
const MAX_BODY: usize = 7 << 20;
/// Shared by all bodies being read.
const BODY_BUDGET: usize = 2 * MAX_BODY;
/// This much of each body is outside the budget, so large reviews cannot starve ordinary ones.
const FREE_BODY: usize = 32 << 10;
/// Also the limit on a request's headers.
const READ_BUFFER: usize = 32 << 10;
const MAX_CONNECTIONS: usize = 512;
/// For each of the handshake, the first request's headers and any body.
const STALL_DEADLINE: Duration = Duration::from_secs(5);
/// Longer than the API server's own 90 s. It does not retry a review that crosses our close.
const IDLE_DEADLINE: Duration = Duration::from_secs(120);

struct Shared {
    reviewer: Arc<dyn Reviewer>,
    budget: Semaphore,
    stopping: AtomicBool,
    validate_seconds: metrics::Histogram,
    mutate_seconds: metrics::Histogram,
}

pub fn acceptor(certificates: Arc<dyn ResolvesServerCert>) -> Result<TlsAcceptor, rustls::Error> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let mut tls = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(certificates);
    tls.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(TlsAcceptor::from(Arc::new(tls)))
}

pub async fn serve(
    listener: TcpListener,
    tls: TlsAcceptor,
    reviewer: Arc<dyn Reviewer>,
    stop: CancellationToken,
    delay: Duration,
) {
    Refusal::ALL_REASONS.into_iter().for_each(|reason| refusals(reason).increment(0));
    let seconds =
        |phase: Phase| metrics::histogram!("towonel_operator_review_duration_seconds", "webhook" => phase.name());
    let shared = Arc::new(Shared {
        reviewer,
        budget: Semaphore::new(BODY_BUDGET),
        stopping: AtomicBool::new(false),
        validate_seconds: seconds(Phase::Validate),
        mutate_seconds: seconds(Phase::Mutate),
    });
    let routes = Router::new()
        .route("/validate", post(|shared, body| answer(shared, Phase::Validate, body)))
        .route("/mutate", post(|shared, body| answer(shared, Phase::Mutate, body)))
        .with_state(shared.clone());

    let graceful = GracefulShutdown::new();
    let mut connections = Connections::new(listener, MAX_CONNECTIONS);
    let accepting = async {
        loop {
            let serve = |tcp, used| connection(tcp, used, tls.clone(), routes.clone(), graceful.watcher());
            connections.accept(serve).await;
        }
    };
    let draining = async {
        stop.cancelled().await;
        shared.stopping.store(true, Relaxed);
        sleep(delay).await;
    };
    tokio::select! {
        () = accepting => {}
        () = draining => {}
    }
    drop(connections);
    let _ = timeout(STALL_DEADLINE, graceful.shutdown()).await;
}

async fn connection(tcp: TcpStream, last_use: LastUse, tls: TlsAcceptor, routes: Router, graceful: Watcher) {
    let stream = match timeout(STALL_DEADLINE, tls.accept(tcp)).await {
        Ok(Ok(stream)) => stream,
        failed => {
            tracing::debug!(error = ?failed.map(Result::err), "a TLS handshake failed");
            return refusals("handshake").increment(1);
        }
    };
    let asked = AtomicBool::new(false);
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|request| {
        asked.store(true, Relaxed);
        last_use.touch();
        routes.call(request)
    });
    let http = hyper::server::conn::http1::Builder::new()
        .header_read_timeout(None)
        .max_buf_size(READ_BUFFER)
        .auto_date_header(false)
        .serve_connection(TokioIo::new(stream), service);
    let mut http = std::pin::pin!(graceful.watch(http));
    // One timer for the connection costs less than hyper's one for each request.
    let mut wait = STALL_DEADLINE;
    while timeout(wait, &mut http).await.is_err() && asked.load(Relaxed) {
        let Some(left) = IDLE_DEADLINE.checked_sub(last_use.elapsed()) else { return };
        wait = left;
    }
}

async fn answer(State(shared): State<Arc<Shared>>, phase: Phase, body: Body) -> Response {
    let mut response = match review(&shared, phase, body).await {
        Ok(json) => {
            let mut response = Response::new(Body::from(json));
            response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            response
        }
        Err(refusal) => refusal.into_response(),
    };
    // The API server would otherwise keep this connection, and be using it when we exit.
    if shared.stopping.load(Relaxed) {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

async fn review(shared: &Shared, phase: Phase, body: Body) -> Result<Vec<u8>, Refusal> {
    let reading = timeout(STALL_DEADLINE, read(body, &shared.budget));
    let (body, _charge) = reading.await.map_err(|_| Refusal::Stalled)??;
    let started = Instant::now();
    let answer = shared.reviewer.review(phase, &body).map_err(Refusal::Malformed)?;
    match phase {
        Phase::Validate => shared.validate_seconds.record(started.elapsed()),
        Phase::Mutate => shared.mutate_seconds.record(started.elapsed()),
    }
    Ok(answer)
}

/// Bytes are charged as they arrive, so announcing a large body reserves nothing.
async fn read(body: Body, budget: &Semaphore) -> Result<(Bytes, SemaphorePermit<'_>), Refusal> {
    let announced = body.size_hint();
    if announced.lower() > MAX_BODY as u64 {
        return Err(Refusal::TooLarge);
    }
    let take = |bytes: usize| budget.try_acquire_many(bytes as u32).map_err(|_| Refusal::Busy);
    let mut charge = take(0)?;
    let mut whole = Vec::new();
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| Refusal::Malformed(BadReview("the body was cut off".into())))?;
        if announced.exact() == Some(chunk.len() as u64) {
            return Ok((chunk, charge));
        }
        let length = whole.len() + chunk.len();
        if length > MAX_BODY {
            return Err(Refusal::TooLarge);
        }
        charge.merge(take(length.saturating_sub(FREE_BODY + charge.num_permits()))?);
        whole.extend_from_slice(&chunk);
    }
    Ok((whole.into(), charge))
}

enum Refusal {
    Malformed(BadReview),
    TooLarge,
    Stalled,
    Busy,
}

impl Refusal {
    const ALL_REASONS: [&str; 5] = ["malformed", "too_large", "stalled", "busy", "handshake"];
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (reason, status, message) = match &self {
            Self::Malformed(BadReview(message)) => ("malformed", StatusCode::BAD_REQUEST, message.as_str()),
            Self::TooLarge => ("too_large", StatusCode::PAYLOAD_TOO_LARGE, "a review may be 7 MiB at most"),
            Self::Stalled => ("stalled", StatusCode::REQUEST_TIMEOUT, "the body did not arrive within 5 s"),
            Self::Busy => ("busy", StatusCode::TOO_MANY_REQUESTS, "too many large reviews at once; try again"),
        };
        refusals(reason).increment(1);
        tracing::debug!(reason, "refused a request");
        (status, format!("{message}\n")).into_response()
    }
}

fn refusals(reason: &'static str) -> metrics::Counter {
    metrics::counter!("towonel_operator_bad_requests_total", "reason" => reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_chunks(bytes: usize) -> Body {
        let chunks = (0..bytes / 1024).map(|_| Ok::<_, std::io::Error>(vec![0; 1024]));
        Body::from_stream(futures::stream::iter(chunks))
    }

    #[tokio::test]
    async fn large_bodies_share_a_budget_that_small_ones_do_not_need() {
        let budget = Semaphore::new(4096);
        let held = read(in_chunks(FREE_BODY + 4096), &budget).await;
        assert!(matches!(&held, Ok((body, _)) if body.len() == FREE_BODY + 4096));
        assert!(matches!(read(in_chunks(FREE_BODY + 1024), &budget).await, Err(Refusal::Busy)));
        assert!(read(in_chunks(FREE_BODY), &budget).await.is_ok());
        drop(held);
        assert_eq!(budget.available_permits(), 4096);
    }
}
