//! A call has a deadline and a limit on size, follows no redirect, is counted, and never shows its key.

use std::{
    error::Error,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use reqwest::{
    Certificate, ClientBuilder, Method, RequestBuilder, StatusCode, Url,
    header::{HeaderMap, HeaderValue},
};
use secrecy::{ExposeSecret, SecretString};

use super::{pause::Pauses, resolver::WaryResolver};
use crate::finding::one_line;

const CONNECT_DEADLINE: Duration = Duration::from_secs(5);
const CALL_DEADLINE: Duration = Duration::from_secs(20);
const MAX_ANSWER_BYTES: usize = 16 << 20;
const MAX_SHOWN_CHARS: usize = 160;

/// What differs from one kind of remote side to the next.
pub struct Peer {
    /// As messages call it.
    pub name: &'static str,
    /// Where a user gives its private CA.
    pub ca_setting: &'static str,
    /// The header that carries the key, and what stands before the key there. Nothing when the body does.
    pub key_header: Option<(&'static str, &'static str)>,
    /// A pod of ours is never called through the proxy that the environment names.
    pub is_in_cluster: bool,
    pub requests_metric: &'static str,
    pub duration_metric: &'static str,
    /// The seconds that a 429 asks for, when it has no `Retry-After`.
    pub wait_in_body: fn(&str) -> Option<&str>,
}

#[derive(Clone)]
pub struct Remote {
    peer: &'static Peer,
    http: reqwest::Client,
    pauses: Pauses,
    /// Its scheme, host and port, for messages.
    pub server: String,
}

/// Any answer but a 401 or a 429.
pub struct Answer<'a> {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    key: &'a SecretString,
}

/// The ways a call fails, told apart by what should happen next.
pub enum Failure<R> {
    /// It was understood, and will not be done.
    Refused(R),
    Unauthorized,
    RateLimited(Option<Duration>),
    /// For this reason. It may or may not have taken effect.
    Failed(String),
}

impl Remote {
    /// `authorities` is PEM, trusted beside the system's roots.
    pub fn new(peer: &'static Peer, url: &Url, authorities: Option<&[u8]>) -> anyhow::Result<Remote> {
        Remote::built(reqwest::Client::builder(), peer, url, authorities)
    }

    /// For a URL from a resource, whose name may lead anywhere. Never send it the operator's own key.
    pub fn for_tenant(
        peer: &'static Peer,
        url: &Url,
        authorities: Option<&[u8]>,
        allows_loopback: bool,
    ) -> anyhow::Result<Remote> {
        let resolver = WaryResolver { server: url.host_str().unwrap_or_default().into(), allows_loopback };
        Remote::built(reqwest::Client::builder().dns_resolver(resolver), peer, url, authorities)
    }

    fn built(
        builder: ClientBuilder,
        peer: &'static Peer,
        url: &Url,
        authorities: Option<&[u8]>,
    ) -> anyhow::Result<Remote> {
        let Peer { name, ca_setting, .. } = peer;
        let mut builder = builder
            .user_agent(concat!("towonel-operator/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_DEADLINE)
            .timeout(CALL_DEADLINE)
            // A redirect would turn a POST into a GET, and its answer would pass for success.
            .redirect(reqwest::redirect::Policy::none());
        if peer.is_in_cluster {
            builder = builder.no_proxy();
        }
        if let Some(pem) = authorities {
            let certificates = Certificate::from_pem_bundle(pem).with_context(|| format!("{ca_setting} is not PEM"))?;
            ensure!(!certificates.is_empty(), "{ca_setting} holds no certificate; give it the {name}'s CA as PEM");
            builder = builder.tls_certs_merge(certificates);
        } else if url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
        let http = builder.build().with_context(|| format!("cannot set up TLS for the {name}"))?;
        Ok(Remote { peer, http, pauses: Pauses::default(), server: url.origin().ascii_serialization() })
    }

    pub fn request(&self, method: Method, url: Url) -> RequestBuilder {
        self.http.request(method, url)
    }

    /// For a remote side that tells of its limit before it is reached.
    pub fn pause(&self, key: &SecretString, wait: Duration) {
        self.pauses.begin(key, Some(wait));
    }

    /// Sends the request with `key`, unless that key has been told to wait.
    pub async fn call<T, R>(
        &self,
        operation: &'static str,
        key: &SecretString,
        request: RequestBuilder,
        read: impl FnOnce(Answer) -> Result<T, Failure<R>>,
    ) -> Result<T, Failure<R>> {
        if let Some(left) = self.pauses.left(key) {
            return Err(Failure::RateLimited(Some(left)));
        }
        let (peer, started) = (self.peer, Instant::now());
        let result = self.send(key, request).await.and_then(read).map_err(|failure| match failure {
            Failure::Failed(why) if !peer.is_in_cluster => Failure::Failed(format!("{why} ({})", self.server)),
            other => other,
        });
        let outcome = match &result {
            Ok(_) => "ok",
            Err(Failure::Refused(_)) => "refused",
            Err(Failure::Unauthorized) => "unauthorized",
            Err(Failure::RateLimited(_)) => "rate_limited",
            Err(Failure::Failed(_)) => "error",
        };
        metrics::counter!(peer.requests_metric, "operation" => operation, "outcome" => outcome).increment(1);
        metrics::histogram!(peer.duration_metric, "operation" => operation).record(started.elapsed());
        tracing::debug!(operation, outcome, "called the {}", peer.name);
        result
    }

    async fn send<'a, R>(&self, key: &'a SecretString, mut request: RequestBuilder) -> Result<Answer<'a>, Failure<R>> {
        if let Some((name, scheme)) = self.peer.key_header {
            let value = HeaderValue::try_from([scheme, key.expose_secret()].concat());
            let mut value = value.map_err(|_| Failure::Unauthorized)?;
            value.set_sensitive(true);
            request = request.header(name, value);
        }
        let unreachable = |error| Failure::Failed(self.why_unreachable(&error));
        let mut response = request.send().await.map_err(unreachable)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            if body.len() + chunk.len() > MAX_ANSWER_BYTES {
                return Err(Failure::Failed("its answer is over 16 MiB".into()));
            }
            body.extend_from_slice(&chunk);
        }
        match response.status() {
            StatusCode::UNAUTHORIZED => Err(Failure::Unauthorized),
            StatusCode::TOO_MANY_REQUESTS => {
                let (header, body) = (response.headers().get("retry-after"), String::from_utf8_lossy(&body));
                let mut asked =
                    header.and_then(|it| it.to_str().ok()).into_iter().chain((self.peer.wait_in_body)(&body));
                let wait = self.pauses.begin(key, asked.find_map(|it| it.trim().parse().ok()).map(Duration::from_secs));
                tracing::warn!(seconds = wait.map(|wait| wait.as_secs()), "the {} asks us to wait", self.peer.name);
                Err(Failure::RateLimited(wait))
            }
            status => Ok(Answer { status, headers: std::mem::take(response.headers_mut()), body, key }),
        }
    }

    fn why_unreachable(&self, error: &reqwest::Error) -> String {
        match why_failed(error) {
            (cause, true) => format!("{cause} (for a private CA, pass {})", self.peer.ca_setting),
            (cause, false) => cause,
        }
    }
}

/// The root cause, and whether that is a certificate which cannot be trusted.
pub fn why_failed(error: &reqwest::Error) -> (String, bool) {
    use rustls::{CertificateError as Flaw, Error::InvalidCertificate};
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    match root.and_then(tls_error) {
        _ if error.is_timeout() => ("it did not answer in time".into(), false),
        Some(InvalidCertificate(Flaw::UnknownIssuer)) => ("its certificate is from an unknown issuer".into(), true),
        Some(InvalidCertificate(Flaw::Other(_))) => ("its certificate cannot be verified".into(), true),
        Some(InvalidCertificate(flaw)) => (format!("its certificate is not valid: {flaw}"), true),
        Some(rustls::Error::InvalidMessage(_)) => ("it does not answer in TLS".into(), false),
        Some(rustls::Error::AlertReceived(_)) => ("it refuses the TLS handshake".into(), false),
        _ => (root.map_or("the connection failed".into(), ToString::to_string), false),
    }
}

/// An I/O error does not give what it wraps as its source.
fn tls_error<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a rustls::Error> {
    error.downcast_ref().or_else(|| tls_error(error.downcast_ref::<std::io::Error>()?.get_ref()?))
}

impl<'a> Answer<'a> {
    #[cfg(any(test, fuzzing))]
    pub fn to(key: &'a SecretString, status: StatusCode, body: &[u8]) -> Answer<'a> {
        Answer { status, headers: HeaderMap::new(), body: body.into(), key }
    }

    /// A part of the answer, made fit for a status or a log.
    pub fn shown(&self, text: &str) -> String {
        format!("{:.MAX_SHOWN_CHARS$}", one_line(&text.replace(self.key.expose_secret(), "<key>")))
    }
}

/// For a flag. `wanted` says what to write instead.
pub fn web_url(text: &str, wanted: &str) -> Result<Url, String> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| format!("write {wanted}"))
}
