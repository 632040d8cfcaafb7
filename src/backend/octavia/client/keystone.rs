//! Logging in: a token, its project, and where Octavia and Neutron are.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use reqwest::Method;
use secrecy::SecretString;
use serde::Deserialize;
use url::Url;

use super::{Credential, Id, clouds_file::without_version};
use crate::{
    api::conditions::INVALID_CONFIG,
    finding::quote,
    model::server_url,
    reconcile::Stop,
    remote::{Answer, Failure, Peer, Remote},
};

pub(super) static SERVICE: Peer = Peer {
    name: "cloud",
    ca_setting: "spec.caSecretRef",
    key_header: Some(("x-auth-token", "")),
    is_in_cluster: false,
    requests_metric: "towonel_operator_openstack_requests_total",
    duration_metric: "towonel_operator_openstack_request_duration_seconds",
    wait_in_body: |_| None,
};
static KEYSTONE: Peer = Peer { key_header: None, ..SERVICE };

/// All that is needed to log in.
#[derive(Clone, PartialEq)]
pub struct Access {
    pub credential: Credential,
    /// Empty when the system's roots will do.
    pub ca: String,
    pub allows_loopback: bool,
}

pub(super) struct Endpoint {
    pub remote: Remote,
    url: Url,
}

pub struct Login {
    pub token: SecretString,
    pub renew_at: Instant,
    pub project: Id,
    catalog: Vec<CatalogEntry>,
}

#[derive(Deserialize)]
struct Issued {
    token: Token,
}

#[derive(Deserialize)]
struct Token {
    issued_at: Time,
    expires_at: Time,
    project: Project,
    #[serde(default)]
    catalog: Vec<CatalogEntry>,
}

#[derive(Deserialize)]
struct Project {
    id: Id,
}

#[derive(Deserialize)]
struct CatalogEntry {
    #[serde(rename = "type")]
    service: String,
    endpoints: Vec<Listing>,
}

#[derive(Deserialize)]
struct Listing {
    interface: String,
    region_id: Option<String>,
    url: String,
}

impl Login {
    /// `began` is when the token was asked for.
    pub fn read(token: &str, body: &[u8], began: Instant) -> Option<Login> {
        let Issued { token: told } = serde_json::from_slice(body).ok()?;
        // By Keystone's clock alone, which may differ from ours.
        let lifetime = Duration::try_from(told.expires_at.0.duration_since(told.issued_at.0)).unwrap_or_default();
        let renew_at = began + (lifetime * 2 / 3).min(Duration::from_hours(24));
        Some(Login { token: token.into(), renew_at, project: told.project.id, catalog: told.catalog })
    }
}

impl Access {
    pub(super) fn keystone(&self) -> Result<Endpoint, Stop> {
        self.endpoint(&KEYSTONE, self.credential.url.clone())
    }

    fn endpoint(&self, peer: &'static Peer, url: Url) -> Result<Endpoint, Stop> {
        let authorities = (!self.ca.is_empty()).then_some(self.ca.as_bytes());
        let remote = Remote::for_tenant(peer, &url, authorities, self.allows_loopback);
        Ok(Endpoint { remote: remote.map_err(|error| Stop::Blocked(INVALID_CONFIG, error.to_string()))?, url })
    }

    pub(super) async fn log_in(&self, keystone: &Endpoint) -> Result<Login, Stop> {
        let request = keystone.remote.request(Method::POST, keystone.at("v3/auth/tokens"));
        let (secret, began) = (self.credential.secret.as_str().into(), Instant::now());
        let read = |Answer { status, headers, body, .. }: Answer| {
            let token = headers.get("x-subject-token").and_then(|token| token.to_str().ok());
            token.and_then(|token| Login::read(token, &body, began)).ok_or(Failure::Refused(status))
        };
        let unauthorized = || {
            let help = "make one with `openstack application credential create`, and put it in the clouds.yaml";
            Stop::Blocked("Unauthorized", format!("Keystone refuses the credential, which may have expired; {help}"))
        };
        let called = keystone.remote.call("log_in", &secret, request.json(&self.credential.login()), read).await;
        called.map_err(|failure| match failure {
            Failure::Unauthorized => unauthorized(),
            Failure::Refused(status) => Stop::Failed(format!(
                "Keystone gives no token (status {}); check that the credential exists, and auth_url in the clouds.yaml",
                status.as_u16()
            )),
            Failure::RateLimited(wait) => Stop::RateLimited(wait),
            Failure::Failed(why) => Stop::Failed(format!("cannot reach Keystone: {why}")),
        })
    }

    /// The one that was asked for, or else the only one with Octavia. Empty in a cloud with no regions.
    pub fn region(&self, login: &Login) -> Result<String, Stop> {
        let offered = self.listings(login, "load-balancer").map(|it| it.region_id.as_deref().unwrap_or_default());
        match Vec::from_iter(BTreeSet::from_iter(offered))[..] {
            _ if !self.credential.region.is_empty() => Ok(self.credential.region.clone()),
            [] => Ok(String::new()),
            [only] => Ok(format!("{only:.255}")),
            _ => Err(Stop::Blocked(INVALID_CONFIG, "the cloud has several regions; name one in spec.region".into())),
        }
    }

    pub(super) fn find(&self, login: &Login, service: &str, region: &str) -> Result<Endpoint, Stop> {
        self.endpoint(&SERVICE, self.locate(login, service, region)?)
    }

    pub fn locate(&self, login: &Login, service: &str, region: &str) -> Result<Url, Stop> {
        let blocked = |message| Stop::Blocked(INVALID_CONFIG, message);
        let found = self.listings(login, service).find(|it| it.region_id.as_deref().unwrap_or_default() == region);
        let found = found.ok_or_else(|| {
            let help =
                "`openstack catalog list` shows what there is; correct spec.region, or interface in the clouds.yaml";
            blocked(format!("the cloud's catalog has no {service} endpoint in region {}; {help}", quote(region)))
        })?;
        let url = server_url::parse(&found.url, self.allows_loopback)
            .map_err(|fault| blocked(format!("the catalog's {service} endpoint cannot be used; {}", fault.help)))?;
        Ok(without_version(url))
    }

    fn listings<'a>(&'a self, login: &'a Login, service: &'a str) -> impl Iterator<Item = &'a Listing> {
        let all = login.catalog.iter().filter(move |entry| entry.service == service).flat_map(|it| &it.endpoints);
        all.filter(|listing| listing.interface == self.credential.interface)
    }
}

impl Endpoint {
    pub fn at(&self, path: &str) -> Url {
        server_url::join(&self.url, path)
    }
}
