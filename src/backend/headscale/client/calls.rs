//! The calls that we make.

use std::cell::OnceCell;

use reqwest::{Method, RequestBuilder, Url};
use secrecy::SecretString;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::json;

use super::{
    Directory, Id, Key, KeyRequest, Node, User,
    error::{Refusal, release},
};
use crate::{
    model::server_url,
    reconcile::Stop,
    remote::{Answer, Failure, Peer, Remote},
};

pub static PEER: Peer = Peer {
    name: "Headscale server",
    ca_setting: "spec.caSecretRef",
    key_header: Some(("authorization", "Bearer ")),
    is_in_cluster: false,
    requests_metric: "towonel_operator_headscale_requests_total",
    duration_metric: "towonel_operator_headscale_request_duration_seconds",
    wait_in_body: |_| None,
};

/// For one look at the server.
pub struct Server {
    remote: Remote,
    url: Url,
    api_key: SecretString,
    /// Why a call got no answer. The rest then fail at once, or a tunnel with many users would wait for each.
    silence: OnceCell<String>,
}

impl Server {
    pub fn new(remote: Remote, url: Url, api_key: SecretString) -> Server {
        Server { remote, url, api_key, silence: OnceCell::new() }
    }

    /// Fails for one that is too old.
    pub async fn version(&self) -> Result<String, Stop> {
        let request = self.remote.request(Method::GET, self.at("version"));
        let read = |answer: Answer| Ok(release(answer.status, &answer.body));
        let told = self.remote.call("get_version", &self.api_key, request, read).await;
        told.map_err(|failure| self.stop("get_version", failure))?
    }

    /// Keys come before nodes, so a key that is listed as used has its node listed too.
    pub async fn directory(&self) -> Result<Directory, Stop> {
        #[derive(Deserialize)]
        struct Users {
            users: Vec<User>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Keys {
            pre_auth_keys: Vec<Key>,
        }
        #[derive(Deserialize)]
        struct Nodes {
            nodes: Vec<Node>,
        }
        let Users { users } = self.call("list_users", self.request(Method::GET, "user")).await?;
        let Keys { pre_auth_keys: keys } = self.call("list_keys", self.request(Method::GET, "preauthkey")).await?;
        let Nodes { nodes } = self.call("list_nodes", self.request(Method::GET, "node")).await?;
        Ok(Directory { users, keys, nodes })
    }

    pub async fn create_user(&self, name: &str, display_name: &str) -> Result<User, Stop> {
        #[derive(Deserialize)]
        struct Made {
            user: User,
        }
        let request = self.request(Method::POST, "user").json(&json!({"name": name, "displayName": display_name}));
        self.call("create_user", request).await.map(|Made { user }| user)
    }

    pub async fn create_key(&self, key: &KeyRequest<'_>) -> Result<Key, Stop> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Made {
            pre_auth_key: Key,
        }
        let request = self.request(Method::POST, "preauthkey").json(key);
        self.call("create_key", request).await.map(|made: Made| made.pre_auth_key)
    }

    pub async fn expire_key(&self, id: Id) -> Result<(), Stop> {
        self.end("expire_key", self.request(Method::POST, "preauthkey/expire").json(&json!({"id": id}))).await
    }

    pub async fn delete_key(&self, id: Id) -> Result<(), Stop> {
        let mut url = self.at("api/v1/preauthkey");
        url.query_pairs_mut().append_pair("id", &id.to_string());
        self.end("delete_key", self.remote.request(Method::DELETE, url)).await
    }

    pub async fn delete_user(&self, id: Id) -> Result<(), Stop> {
        self.end("delete_user", self.request(Method::DELETE, &format!("user/{id}"))).await
    }

    pub async fn delete_node(&self, id: Id) -> Result<(), Stop> {
        self.end("delete_node", self.request(Method::DELETE, &format!("node/{id}"))).await
    }

    /// What is gone already needs no ending.
    async fn end(&self, operation: &'static str, request: RequestBuilder) -> Result<(), Stop> {
        match self.exchange::<IgnoredAny>(operation, request).await {
            Ok(_) | Err(Failure::Refused(Refusal::NotFound)) => Ok(()),
            Err(failure) => Err(self.stop(operation, failure)),
        }
    }

    async fn call<T: DeserializeOwned>(&self, operation: &'static str, request: RequestBuilder) -> Result<T, Stop> {
        self.exchange(operation, request).await.map_err(|failure| self.stop(operation, failure))
    }

    async fn exchange<T: DeserializeOwned>(
        &self,
        operation: &'static str,
        request: RequestBuilder,
    ) -> Result<T, Failure<Refusal>> {
        if let Some(why) = self.silence.get() {
            return Err(Failure::Failed(why.clone()));
        }
        let read = |Answer { status, body, .. }: Answer| match status.is_success() {
            true => serde_json::from_slice(&body).map_err(|_| Failure::Refused(Refusal::Foreign(status))),
            false => Err(Failure::Refused(Refusal::read(status, &body))),
        };
        self.remote.call(operation, &self.api_key, request, read).await
    }

    fn stop(&self, operation: &str, failure: Failure<Refusal>) -> Stop {
        match failure {
            Failure::Refused(refusal) => {
                Stop::Failed(format!("Headscale does not {}: {}", operation.replace('_', " "), refusal.why()))
            }
            Failure::Unauthorized => {
                let help = "make one with `headscale apikeys create`, and put it in the Secret of spec.apiKeySecretRef";
                Stop::Blocked("Unauthorized", format!("the server refuses the API key, which may have expired; {help}"))
            }
            Failure::RateLimited(wait) => Stop::RateLimited(wait),
            Failure::Failed(why) => {
                Stop::Failed(format!("cannot reach the Headscale server: {}", self.silence.get_or_init(|| why)))
            }
        }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.remote.request(method, self.at(&format!("api/v1/{path}")))
    }

    fn at(&self, path: &str) -> Url {
        server_url::join(&self.url, path)
    }
}
