//! Reads an application credential from a `clouds.yaml`. No message quotes the file, since any part may be the secret.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::{finding::quote, model::server_url};

#[derive(Clone, PartialEq)]
pub struct Credential {
    /// Keystone's, with no version.
    pub(super) url: Url,
    pub(super) secret: String,
    name: CredentialName,
    pub(super) region: String,
    pub(super) interface: String,
}

#[derive(Clone, PartialEq)]
enum CredentialName {
    Id(String),
    OfUser { name: String, user: Value },
}

#[derive(Deserialize)]
struct File {
    clouds: BTreeMap<String, Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    auth: Auth,
    region_name: Option<String>,
    interface: Option<String>,
    endpoint_type: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Auth {
    auth_url: Option<String>,
    application_credential_id: Option<String>,
    application_credential_name: Option<String>,
    application_credential_secret: Option<String>,
    user_id: Option<String>,
    username: Option<String>,
    user_domain_id: Option<String>,
    user_domain_name: Option<String>,
}

impl Credential {
    /// `cloud` and `region` are the spec's, and may be empty.
    pub fn read(yaml: &str, cloud: &str, region: &str, allows_loopback: bool) -> Result<Credential, String> {
        let File { mut clouds } = serde_saphyr::from_str(yaml).map_err(|error: serde_saphyr::Error| {
            let place = error.location().map(|it| format!(" (line {})", it.line())).unwrap_or_default();
            format!("it is not a clouds.yaml{place}; use the file that comes with a new application credential")
        })?;
        let entry = match cloud {
            "" if clouds.len() > 1 => return Err("it has several clouds; name one in spec.cloud".into()),
            "" => clouds.into_values().next().ok_or("it has no entry under clouds; add one")?,
            _ => clouds.remove(cloud).ok_or_else(|| format!("it has no cloud {}; correct spec.cloud", quote(cloud)))?,
        };
        let Entry { auth, region_name, interface, endpoint_type } = entry;
        let url = server_url::parse(auth.auth_url.as_deref().unwrap_or_default(), allows_loopback);
        let url = url.map_err(|fault| format!("its auth.auth_url cannot be used; {}", fault.help))?;
        let secret = auth.application_credential_secret.clone().filter(|secret| !secret.is_empty());
        let (Some(secret), Some(name)) = (secret, auth.name()) else {
            return Err("it has no auth.application_credential_id and application_credential_secret; \
                 make them with `openstack application credential create`, since a password is not taken"
                .into());
        };
        let interface = interface.or(endpoint_type).unwrap_or("public".into()).trim_end_matches("URL").into();
        let region = if region.is_empty() { region_name.unwrap_or_default() } else { region.into() };
        Ok(Credential { url: without_version(url), secret, name, region, interface })
    }

    /// The body of a request for a token.
    pub(super) fn login(&self) -> Value {
        let credential = match &self.name {
            CredentialName::Id(id) => json!({"id": id, "secret": self.secret}),
            CredentialName::OfUser { name, user } => json!({"name": name, "user": user, "secret": self.secret}),
        };
        json!({"auth": {"identity": {"methods": ["application_credential"], "application_credential": credential}}})
    }
}

impl Auth {
    fn name(self) -> Option<CredentialName> {
        if let Some(id) = self.application_credential_id {
            return Some(CredentialName::Id(id));
        }
        let user = match (self.user_id, self.user_domain_id) {
            (Some(id), _) => json!({"id": id}),
            (None, Some(domain)) => json!({"name": self.username?, "domain": {"id": domain}}),
            (None, None) => json!({"name": self.username?, "domain": {"name": self.user_domain_name?}}),
        };
        Some(CredentialName::OfUser { name: self.application_credential_name?, user })
    }
}

/// Clouds differ in whether an endpoint's URL ends with its version.
pub(super) fn without_version(mut url: Url) -> Url {
    let path = url.path().trim_end_matches('/').to_owned();
    url.set_path(["/v3", "/v2.0", "/v2"].iter().find_map(|version| path.strip_suffix(version)).unwrap_or(&path));
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    const HORIZON: &str = "# A comment\r\nclouds:\r\n  openstack:\r\n    auth:\r\n      auth_url: https://cloud.example.com/identity/v3/\r\n      application_credential_id: 0123\r\n      application_credential_secret: \"s3cret\"\r\n    region_name: \"RegionOne\"\r\n    interface: \"public\"\r\n    identity_api_version: 3\r\n    auth_type: \"v3applicationcredential\"\r\n";

    #[test]
    fn a_file_as_it_is_downloaded_gives_its_credential() {
        let read = Credential::read(HORIZON, "", "", false).unwrap();
        assert_eq!((read.url.as_str(), &*read.region), ("https://cloud.example.com/identity", "RegionOne"));
        assert_eq!(
            read.login()["auth"]["identity"]["application_credential"],
            json!({"id": "0123", "secret": "s3cret"})
        );

        let by_name = "clouds: {a: {endpoint_type: internalURL, auth: {auth_url: 'https://c.example.com:5000', \
             application_credential_name: k8s, application_credential_secret: s, username: me, user_domain_name: Default}}}";
        let read = Credential::read(by_name, "a", "two", false).unwrap();
        assert_eq!((&*read.interface, &*read.region), ("internal", "two"));
        let user = &read.login()["auth"]["identity"]["application_credential"]["user"];
        assert_eq!(*user, json!({"name": "me", "domain": {"name": "Default"}}));
    }

    #[test]
    fn a_faulty_file_gets_the_fix_and_is_never_quoted() {
        let two = format!("{HORIZON}  other: {{}}\n");
        let cases = [
            ("s3cret", "", "it is not a clouds.yaml"),
            ("clouds:\n  a:\n    auth: [s3cret", "", "it is not a clouds.yaml (line 3)"),
            ("clouds: {}", "", "no entry under clouds"),
            (&two, "", "name one in spec.cloud"),
            (HORIZON, "prod", "no cloud \"prod\"; correct spec.cloud"),
            (
                "clouds: {a: {auth: {auth_url: 'https://c.example.com', password: s3cret}}}",
                "",
                "a password is not taken",
            ),
            ("clouds: {a: {auth: {auth_url: $s3cret}}}", "", "auth.auth_url cannot be used"),
            ("clouds: {a: {auth: {auth_url: 'http://127.0.0.1'}}}", "", "needs --allow-loopback-servers"),
        ];
        for (yaml, cloud, expected) in cases {
            let told = Credential::read(yaml, cloud, "", false).err().unwrap();
            assert!(told.contains(expected) && !told.contains("s3cret"), "{told}");
        }
    }
}
