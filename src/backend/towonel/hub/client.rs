//! One method for each call to a hub.

use reqwest::{Method, RequestBuilder, Url};
use secrecy::SecretString;
use serde::{Serialize, de::DeserializeOwned, de::IgnoredAny};

use super::{HubError, Token, types::*};
use crate::{
    api::Protocol,
    model::Ports,
    remote::{Answer, Failure, Peer, Remote},
};

static HUB: Peer = Peer {
    name: "hub",
    ca_setting: "--towonel-ca-file",
    key_header: Some(("authorization", "Bearer ")),
    is_in_cluster: false,
    requests_metric: "towonel_operator_hub_requests_total",
    duration_metric: "towonel_operator_hub_request_duration_seconds",
    wait_in_body: |body| body.split_once("Wait for ")?.1.split('s').next(),
};

/// Where the hub is, and the connections to it.
#[derive(Clone)]
pub struct Endpoint {
    remote: Remote,
    url: Url,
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
        Ok(Endpoint { remote: Remote::new(&HUB, &url, authorities)?, url })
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
        Ok(self
            .exchange::<AvailablePorts>("available_ports", self.endpoint.remote.request(Method::GET, url))
            .await?
            .ports)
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
        let request = self.endpoint.remote.request(method, self.url(path));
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
        request: RequestBuilder,
    ) -> Result<T, HubError> {
        let read = |answer: Answer| {
            if !answer.status.is_success() {
                return Err(HubError::in_answer(operation, &answer));
            }
            // The parser's message could quote the answer, and the answer could hold a token.
            serde_json::from_slice(&answer.body)
                .map_err(|_| Failure::Failed("its answer is not the JSON of a Towonel hub".into()))
        };
        let remote = &self.endpoint.remote;
        remote.call(operation, &self.key, request, read).await.map_err(|it| HubError::of(operation, &remote.server, it))
    }
}

fn found<T>(answer: Result<T, HubError>) -> Result<Option<T>, HubError> {
    match answer {
        Err(HubError::Refused { code, .. }) if code == "not_found" => Ok(None),
        other => other.map(Some),
    }
}
