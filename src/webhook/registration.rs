//! The two webhook configurations: registering them, reading them and setting their `caBundle`.

use std::fmt;
use std::str::FromStr;

use anyhow::ensure;
use k8s_openapi::ByteString;
use k8s_openapi::api::admissionregistration::v1::{
    MatchCondition, MutatingWebhookConfiguration, ValidatingWebhookConfiguration, WebhookClientConfig,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, OwnerReference};
use kube::api::{ApiResource, DynamicObject, Patch, PatchParams};
use kube::{Api, Client};
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Phase;
use crate::cluster::{FIELD_MANAGER, in_time};

/// The name of both configurations.
pub const NAME: &str = "towonel-operator";
pub const PHASES: [Phase; 2] = [Phase::Validate, Phase::Mutate];

#[derive(Clone, Copy, serde::Serialize, clap::ValueEnum)]
#[value(rename_all = "PascalCase")]
pub enum FailurePolicy {
    Ignore,
    Fail,
}

/// `https://HOST:PORT`, with nothing after it.
#[derive(Clone, Debug)]
pub struct WebhookUrl(String);

impl FromStr for WebhookUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Url::parse(text)
            .ok()
            .map(|url| (url.origin().ascii_serialization(), url))
            .filter(|(origin, url)| url.scheme() == "https" && url.as_str() == format!("{origin}/"))
            .map(|(origin, _)| Self(origin))
            .ok_or("write https://HOST:PORT, as the API server reaches this process, with no path")
    }
}

impl fmt::Display for WebhookUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What we need of a stored configuration, of either kind.
pub struct Configuration {
    pub phase: Phase,
    pub entries: Vec<WebhookEntry>,
    uid: String,
    resource_version: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WebhookEntry {
    pub name: String,
    pub client_config: WebhookClientConfig,
    #[serde(default)]
    match_conditions: Vec<MatchCondition>,
    #[serde(default)]
    namespace_selector: LabelSelector,
}

impl WebhookEntry {
    pub fn skips(&self, user: &str) -> bool {
        self.match_conditions.contains(&unless_written_by(user))
    }

    pub fn selects_namespaces(&self) -> bool {
        self.namespace_selector != LabelSelector::default()
    }

    pub fn ca_bundle(&self) -> &[u8] {
        self.client_config.ca_bundle.as_ref().map_or(&[], |bundle| &bundle.0)
    }

    /// The name that the API server expects in the serving certificate.
    pub fn server_name(&self) -> Option<String> {
        if let Some(service) = &self.client_config.service {
            return Some(format!("{}.{}.svc", service.name, service.namespace));
        }
        let url = Url::parse(self.client_config.url.as_ref()?).ok()?;
        Some(url.host_str()?.trim_matches(['[', ']']).to_owned())
    }
}

pub fn resource(phase: Phase) -> ApiResource {
    match phase {
        Phase::Validate => ApiResource::erase::<ValidatingWebhookConfiguration>(&()),
        Phase::Mutate => ApiResource::erase::<MutatingWebhookConfiguration>(&()),
    }
}

pub fn api(client: &Client, phase: Phase) -> Api<DynamicObject> {
    Api::all_with(client.clone(), &resource(phase))
}

impl Configuration {
    pub async fn read(client: &Client, phase: Phase) -> kube::Result<Option<Self>> {
        let Some(stored) = in_time(api(client, phase).get_opt(NAME)).await? else {
            return Ok(None);
        };
        let entries = stored.data.get("webhooks").map(Vec::deserialize).transpose();
        Ok(Some(Self {
            phase,
            entries: entries.map_err(kube::Error::SerdeError)?.unwrap_or_default(),
            uid: stored.metadata.uid.unwrap_or_default(),
            resource_version: stored.metadata.resource_version.unwrap_or_default(),
        }))
    }

    /// Fails with a conflict if the configuration has changed since it was read.
    pub async fn set_ca_bundle(&mut self, client: &Client, pem: &[u8]) -> kube::Result<()> {
        let bundle = ByteString(pem.to_vec());
        let entry = |entry: &WebhookEntry| json!({"name": entry.name, "clientConfig": {"caBundle": bundle}});
        let patch = Patch::Strategic(json!({
            "metadata": {"resourceVersion": self.resource_version},
            "webhooks": self.entries.iter().map(entry).collect::<Vec<_>>(),
        }));
        // Not the manager that registers, whose next apply would then remove the bundle.
        let params = PatchParams { field_manager: Some(format!("{FIELD_MANAGER}-ca")), ..Default::default() };
        in_time(api(client, self.phase).patch(NAME, &params, &patch)).await?;
        self.entries.iter_mut().for_each(|entry| entry.client_config.ca_bundle = Some(bundle.clone()));
        Ok(())
    }

    pub fn as_owner(&self) -> OwnerReference {
        let ApiResource { api_version, kind, .. } = resource(self.phase);
        OwnerReference { api_version, kind, name: NAME.into(), uid: self.uid.clone(), ..Default::default() }
    }
}

/// Points both configurations at `url`, unless they belong to an installation in the cluster.
pub async fn register(client: &Client, url: &WebhookUrl, policy: FailurePolicy, user: &str) -> anyhow::Result<()> {
    for phase in PHASES {
        let entries = Configuration::read(client, phase).await?.map(|stored| stored.entries);
        ensure!(
            entries.iter().flatten().all(|entry| entry.client_config.service.is_none()),
            "the {} {NAME} belongs to an operator that runs in the cluster; uninstall that one first",
            resource(phase).kind
        );
    }
    for phase in PHASES {
        let ApiResource { api_version, kind, .. } = resource(phase);
        let configuration = Patch::Apply(json!({
            "apiVersion": api_version,
            "kind": kind,
            "metadata": {"name": NAME, "labels": {"app.kubernetes.io/name": NAME}},
            "webhooks": entries(phase, url, policy, user)?,
        }));
        in_time(api(client, phase).patch(NAME, &PatchParams::apply(FIELD_MANAGER).force(), &configuration)).await?;
    }
    Ok(())
}

fn entries(phase: Phase, url: &WebhookUrl, policy: FailurePolicy, user: &str) -> anyhow::Result<Vec<Value>> {
    let mut all: Map<String, Value> = serde_saphyr::from_str(include_str!("entries.yaml"))?;
    let mut entries: Vec<Value> = serde_json::from_value(all.remove(phase.name()).unwrap_or_default())?;
    for entry in &mut entries {
        entry["clientConfig"] = json!({"url": format!("{url}/{}", phase.name())});
        if entry["failurePolicy"].is_null() {
            entry["failurePolicy"] = json!(policy);
        }
        if let Some(conditions) = entry["matchConditions"].as_array_mut() {
            conditions.push(json!(unless_written_by(user)));
        }
    }
    Ok(entries)
}

fn unless_written_by(user: &str) -> MatchCondition {
    MatchCondition {
        name: "not-the-operator".into(),
        // A JSON string is also a CEL string, whatever the name holds.
        expression: format!("request.userInfo.username != {}", json!(user)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_an_https_origin() {
        assert_eq!("https://[::1]:9443/".parse::<WebhookUrl>().unwrap().0, "https://[::1]:9443");
        for bad in ["http://a:1", "a:1", "https://a/validate", "https://u@a", "https://a?b"] {
            assert!(bad.parse::<WebhookUrl>().unwrap_err().starts_with("write https://HOST:PORT"), "{bad}");
        }
    }

    #[test]
    fn plain_routes_fail_open_under_any_policy_and_a_user_name_stays_text() {
        let url = "https://a:1".parse().unwrap();
        let entries = entries(Phase::Validate, &url, FailurePolicy::Fail, "o'b\"x").unwrap();
        let policies: Vec<_> = entries.iter().map(|entry| &entry["failurePolicy"]).collect();
        assert_eq!(policies, ["Fail", "Fail", "Ignore", "Ignore"]);
        assert_eq!(entries[0]["matchConditions"][2]["expression"], r#"request.userInfo.username != "o'b\"x""#);
    }
}
