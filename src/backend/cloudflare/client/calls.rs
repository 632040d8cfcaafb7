//! One method for each call to Cloudflare's API.

use reqwest::{Method, RequestBuilder};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    error::{ApiError, Operation, unless_missing},
    exchange::Session,
    types::*,
};
use crate::backend::cloudflare::{api::record_mark, render::TunnelConfig};

const TUNNELS: &str = "Account / Cloudflare Tunnel / Edit";
const ZONES: &str = "Zone / Zone / Read";
const DNS: &str = "Zone / DNS / Edit";
const APPLICATIONS: &str = "Account / Access: Apps and Policies / Edit";
const ORGANIZATION: &str = "Account / Access: Organizations, Identity Providers, and Groups / Read";

const fn needs(name: &'static str, right: &'static str) -> Operation {
    Operation { name, right }
}

/// An account, as one token sees it.
pub struct Account<'a> {
    pub id: &'a str,
    pub session: Session<'a>,
}

impl Account<'_> {
    /// Nothing when it is deleted.
    pub async fn tunnel(&self, id: &str) -> Result<Option<RemoteTunnel>, ApiError> {
        let found =
            self.session.result::<RemoteTunnel>(needs("get_tunnel", TUNNELS), self.on_tunnel(Method::GET, &[id])).await;
        Ok(unless_missing(found)?.filter(|tunnel| !tunnel.is_deleted()))
    }

    pub async fn tunnel_named(&self, name: &str) -> Result<Option<RemoteTunnel>, ApiError> {
        let (path, filters) = (["accounts", self.id, "cfd_tunnel"], [("name", name), ("is_deleted", "false")]);
        let found: Vec<RemoteTunnel> = self.session.list(needs("list_tunnels", TUNNELS), &path, &filters, 100).await?;
        Ok(found.into_iter().find(|tunnel| tunnel.name == name && !tunnel.is_deleted()))
    }

    pub async fn create_tunnel(&self, name: &str) -> Result<RemoteTunnel, ApiError> {
        let request = self.on_tunnel(Method::POST, &[]).json(&json!({"name": name, "config_src": "cloudflare"}));
        self.session.result(needs("create_tunnel", TUNNELS), request).await
    }

    /// Connections stay listed for some minutes after their pod has gone, and would keep the tunnel.
    pub async fn delete_tunnel(&self, id: &str) -> Result<(), ApiError> {
        self.delete(needs("delete_connections", TUNNELS), self.on_tunnel(Method::DELETE, &[id, "connections"])).await?;
        self.delete(needs("delete_tunnel", TUNNELS), self.on_tunnel(Method::DELETE, &[id])).await
    }

    pub async fn tunnel_token(&self, id: &str) -> Result<SecretString, ApiError> {
        self.session
            .result::<String>(needs("get_token", TUNNELS), self.on_tunnel(Method::GET, &[id, "token"]))
            .await
            .map(Into::into)
    }

    /// For a tunnel that was never configured, Cloudflare answers with a null or with a 404.
    pub async fn config(&self, id: &str) -> Result<VersionedConfig, ApiError> {
        let request = self.on_tunnel(Method::GET, &[id, "configurations"]);
        Ok(unless_missing(self.session.result(needs("get_config", TUNNELS), request).await)?.unwrap_or_default())
    }

    /// It replaces whatever is there: the API compares no version.
    pub async fn put_config(&self, id: &str, config: TunnelConfig) -> Result<VersionedConfig, ApiError> {
        let request = self.on_tunnel(Method::PUT, &[id, "configurations"]).json(&json!({"config": config}));
        Ok(VersionedConfig { config, ..self.session.result(needs("put_config", TUNNELS), request).await? })
    }

    pub async fn zones(&self) -> Result<Vec<Zone>, ApiError> {
        self.session.list(needs("list_zones", ZONES), &["zones"], &[("account.id", self.id)], 50).await
    }

    pub async fn records(&self, zone: &Zone, only_marked: bool) -> Result<Vec<ZoneRecord>, ApiError> {
        let any_mark = record_mark("");
        let filters = Vec::from_iter(only_marked.then_some(("comment.startswith", &*any_mark)));
        self.session.list(needs("list_records", DNS), &["zones", &zone.id, "dns_records"], &filters, 5000).await
    }

    /// All or nothing.
    pub async fn change_records(&self, zone: &Zone, changes: &[RecordChange]) -> Result<(), ApiError> {
        #[derive(Serialize)]
        struct ById<'a> {
            id: &'a str,
        }
        #[derive(Default, Serialize)]
        struct Batch<'a> {
            deletes: Vec<ById<'a>>,
            patches: Vec<&'a ZoneRecord>,
            posts: Vec<&'a ZoneRecord>,
        }
        let mut batch = Batch::default();
        for change in changes {
            match change {
                RecordChange::Delete(record) => batch.deletes.push(ById { id: &record.id }),
                RecordChange::Put(record) if record.id.is_empty() => batch.posts.push(record),
                RecordChange::Put(record) => batch.patches.push(record),
            }
        }
        let request = self.session.request(Method::POST, &["zones", &zone.id, "dns_records", "batch"], &[]);
        self.session.done(needs("change_records", DNS), request.json(&batch)).await
    }

    pub async fn applications(&self) -> Result<Vec<AccessApplication>, ApiError> {
        self.session
            .list(needs("list_applications", APPLICATIONS), &["accounts", self.id, "access", "apps"], &[], 100)
            .await
    }

    /// Creates one that has no id, and replaces one that has.
    pub async fn put_application(&self, wanted: &AccessApplication) -> Result<AccessApplication, ApiError> {
        let AccessApplication { id, name, domain, policies, .. } = wanted;
        let (operation, request) = match id.as_str() {
            "" => ("create_application", self.on_access(Method::POST, &["apps"])),
            id => ("put_application", self.on_access(Method::PUT, &["apps", id])),
        };
        let body = json!({"type": "self_hosted", "name": name, "domain": domain, "policies": policies});
        self.session.result(needs(operation, APPLICATIONS), request.json(&body)).await
    }

    pub async fn delete_application(&self, id: &str) -> Result<(), ApiError> {
        self.delete(needs("delete_application", APPLICATIONS), self.on_access(Method::DELETE, &["apps", id])).await
    }

    pub async fn policies(&self) -> Result<Vec<AccessPolicy>, ApiError> {
        self.session
            .list(needs("list_policies", APPLICATIONS), &["accounts", self.id, "access", "policies"], &[], 100)
            .await
    }

    /// What stands before `.cloudflareaccess.com`.
    pub async fn team_name(&self) -> Result<String, ApiError> {
        #[derive(Deserialize)]
        struct Organization {
            auth_domain: String,
        }
        let request = self.on_access(Method::GET, &["organizations"]);
        let Organization { auth_domain } =
            self.session.result(needs("get_organization", ORGANIZATION), request).await?;
        Ok(auth_domain.split('.').next().unwrap_or_default().into())
    }

    /// What is already gone counts as deleted.
    async fn delete(&self, operation: Operation, request: RequestBuilder) -> Result<(), ApiError> {
        unless_missing(self.session.done(operation, request).await).map(drop)
    }

    fn on_tunnel(&self, method: Method, path: &[&str]) -> RequestBuilder {
        self.session.request(method, &[&["accounts", self.id, "cfd_tunnel"], path].concat(), &[])
    }

    fn on_access(&self, method: Method, path: &[&str]) -> RequestBuilder {
        self.session.request(method, &[&["accounts", self.id, "access"], path].concat(), &[])
    }
}
