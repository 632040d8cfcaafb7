//! The client for a Towonel hub's user API.

mod error;
mod pause;
mod token;
mod types;

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
pub use error::HubError;
use reqwest::{Certificate, Method, Url, header::HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde::{Serialize, de::DeserializeOwned, de::IgnoredAny};
pub use token::Token;
pub use types::*;

use self::pause::Pauses;
use crate::{api::Protocol, source::Ports};

const CONNECT_DEADLINE: Duration = Duration::from_secs(5);
const CALL_DEADLINE: Duration = Duration::from_secs(20);
const MAX_ANSWER_BYTES: usize = 16 << 20;

/// Where the hub is, and the connections to it.
#[derive(Clone)]
pub struct Endpoint {
    http: reqwest::Client,
    url: Url,
    pauses: Pauses,
}

/// The hub, as one API key sees it.
#[derive(Clone)]
pub struct Hub {
    endpoint: Endpoint,
    key: SecretString,
}

impl Endpoint {
    /// `authorities` is PEM, trusted beside the system's roots.
    pub fn new(url: Url, authorities: Option<&[u8]>) -> anyhow::Result<Endpoint> {
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("towonel-operator/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_DEADLINE)
            .timeout(CALL_DEADLINE)
            // A redirect would turn a POST into a GET, and its answer would pass for success.
            .redirect(reqwest::redirect::Policy::none());
        if let Some(pem) = authorities {
            let certificates = Certificate::from_pem_bundle(pem).context("--towonel-ca-file is not PEM")?;
            ensure!(!certificates.is_empty(), "--towonel-ca-file holds no certificate; give it the hub's CA as PEM");
            builder = builder.tls_certs_merge(certificates);
        } else if url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
        Ok(Endpoint { http: builder.build().context("cannot set up TLS for the hub")?, url, pauses: Pauses::default() })
    }

    pub fn with_key(&self, key: SecretString) -> Hub {
        Hub { endpoint: self.clone(), key }
    }
}

impl Hub {
    pub async fn create_invite(&self, request: &NewInvite<'_>) -> Result<Token, HubError> {
        let created: CreatedInvite = self.call("create_invite", Method::POST, &["invites"], Some(request)).await?;
        Ok(Token::new(&created.token, created.invite_id))
    }

    pub async fn invites(&self) -> Result<Vec<Invite>, HubError> {
        Ok(self.get::<Invites>("list_invites", &["invites"]).await?.invites)
    }

    /// Nothing when the invite is deleted, revoked or another user's.
    pub async fn invite(&self, id: &str) -> Result<Option<Invite>, HubError> {
        let invite = found(self.get::<Invite>("get_invite", &["invites", id]).await)?;
        Ok(invite.filter(|invite| invite.status != InviteStatus::Revoked))
    }

    pub async fn delete_invite(&self, id: &str) -> Result<(), HubError> {
        self.delete("delete_invite", &["invites", id]).await
    }

    pub async fn regions(&self, id: &str) -> Result<Vec<Region>, HubError> {
        Ok(self.get::<Regions>("get_regions", &["invites", id, "status"]).await?.regions)
    }

    /// All or nothing.
    pub async fn add_hostnames(&self, id: &str, hostnames: &[&str]) -> Result<(), HubError> {
        let (path, body) = (["invites", id, "hostnames"], Hostnames { hostnames });
        self.call::<IgnoredAny>("add_hostnames", Method::POST, &path, Some(&body)).await.map(drop)
    }

    pub async fn remove_hostname(&self, id: &str, hostname: &str) -> Result<(), HubError> {
        self.delete("remove_hostname", &["invites", id, "hostnames", hostname]).await
    }

    pub async fn ports(&self, tenant: &str) -> Result<Vec<Reservation>, HubError> {
        Ok(self.get::<Reservations>("list_ports", &["tenants", tenant, "ports"]).await?.ports)
    }

    /// The lowest numbers that are reserved on no edge. It holds none of them.
    pub async fn available_ports(&self, protocol: Protocol) -> Result<Vec<u16>, HubError> {
        let mut url = self.url(&["ports", "available"]);
        url.query_pairs_mut().append_pair("protocol", protocol.as_str()).append_pair("count", "200");
        Ok(self.exchange::<AvailablePorts>("available_ports", self.endpoint.http.get(url)).await?.ports)
    }

    /// Not idempotent: asking twice for any port takes two.
    pub async fn reserve(&self, tenant: &str, request: &NewReservation<'_>) -> Result<Reservation, HubError> {
        self.call("reserve_port", Method::POST, &["tenants", tenant, "ports"], Some(request)).await
    }

    pub async fn release(&self, tenant: &str, protocol: Protocol, ports: Ports) -> Result<(), HubError> {
        self.delete("release_port", &["tenants", tenant, "ports", protocol.as_str(), &ports.first.to_string()]).await
    }

    async fn get<T: DeserializeOwned>(&self, operation: &'static str, path: &[&str]) -> Result<T, HubError> {
        self.call(operation, Method::GET, path, None::<&()>).await
    }

    /// What is already gone counts as deleted.
    async fn delete(&self, operation: &'static str, path: &[&str]) -> Result<(), HubError> {
        found(self.call::<IgnoredAny>(operation, Method::DELETE, path, None::<&()>).await).map(drop)
    }

    async fn call<T: DeserializeOwned>(
        &self,
        operation: &'static str,
        method: Method,
        path: &[&str],
        body: Option<&impl Serialize>,
    ) -> Result<T, HubError> {
        let request = self.endpoint.http.request(method, self.url(path));
        self.exchange(operation, if let Some(body) = body { request.json(body) } else { request }).await
    }

    fn url(&self, path: &[&str]) -> Url {
        let mut url = self.endpoint.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("v1").extend(path);
        }
        url
    }

    async fn exchange<T: DeserializeOwned>(
        &self,
        operation: &'static str,
        request: reqwest::RequestBuilder,
    ) -> Result<T, HubError> {
        if let Some(left) = self.endpoint.pauses.left(&self.key) {
            return Err(HubError::RateLimited(Some(left)));
        }
        let started = Instant::now();
        // The parser's message could quote the answer, and the answer could hold a token.
        let answer = self.send(operation, request).await.and_then(|body| {
            serde_json::from_slice(&body)
                .map_err(|_| HubError::failed(operation, "its answer is not the JSON of a Towonel hub"))
        });
        let outcome = answer.as_ref().map_or_else(HubError::outcome, |_| "ok");
        metrics::counter!("towonel_operator_hub_requests_total", "operation" => operation, "outcome" => outcome)
            .increment(1);
        metrics::histogram!("towonel_operator_hub_request_duration_seconds", "operation" => operation)
            .record(started.elapsed());
        tracing::debug!(operation, outcome, "called the hub");
        answer.map_err(|error| match error {
            HubError::RateLimited(asked) => HubError::RateLimited(self.endpoint.pauses.begin(&self.key, asked)),
            other => other,
        })
    }

    async fn send(&self, operation: &'static str, request: reqwest::RequestBuilder) -> Result<Vec<u8>, HubError> {
        let key = self.key.expose_secret();
        let mut bearer = HeaderValue::try_from(format!("Bearer {key}")).map_err(|_| HubError::Unauthorized)?;
        bearer.set_sensitive(true);
        let unreachable = |error| HubError::unreachable(operation, &error);
        let mut response = request.header("authorization", bearer).send().await.map_err(unreachable)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            if body.len() + chunk.len() > MAX_ANSWER_BYTES {
                return Err(HubError::failed(operation, "its answer is over 16 MiB"));
            }
            body.extend_from_slice(&chunk);
        }
        if response.status().is_success() {
            return Ok(body);
        }
        Err(HubError::answered(operation, &response, &String::from_utf8_lossy(&body), key))
    }
}

fn found<T>(answer: Result<T, HubError>) -> Result<Option<T>, HubError> {
    match answer {
        Err(HubError::Refused { code, .. }) if code == "not_found" => Ok(None),
        other => other.map(Some),
    }
}
