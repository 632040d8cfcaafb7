//! How one frpc logs in to its server: all of its configuration that only a restart can change.

use serde::{Deserialize, Serialize};
use url::Url;

use super::workload::mounted;
use crate::{
    api::LogLevel,
    api::is_default,
    backend::frp::api::{CA, CERTIFICATE, PRIVATE_KEY, ServerEntry, TOKEN, Wire, plain_name},
    model::naming::sha256_hex,
    render::{Files, Need},
};

const SYSTEM_CAS: &str = "/etc/ssl/certs/ca-certificates.crt";
const STORED: &str = "login.json";
const PASSWORD: &str = "admin-password";
/// The values that frpc reads from files. The rest go into its configuration.
const KEY_FILES: [&str; 4] = [TOKEN, CA, CERTIFICATE, PRIVATE_KEY];
const CLIENT_ID: &str = "client-id";
const CLIENT_SECRET: &str = "client-secret";
const PROXY_USER: &str = "proxy-user";
const PROXY_PASSWORD: &str = "proxy-password";

/// Its Secret keeps it, so that routes can be withdrawn while the spec or the user's Secrets are at fault.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    pub(super) settings: Settings,
    /// As messages show it.
    pub endpoint: String,
    pub subdomain_host: String,
    #[serde(skip)]
    files: Files,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Settings {
    server_addr: String,
    server_port: u16,
    user: String,
    #[serde(default, skip_serializing_if = "is_default")]
    nat_hole_stun_server: String,
    login_fail_exit: bool,
    log: Log,
    auth: Auth,
    transport: Dialling,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Log {
    level: LogLevel,
    disable_print_color: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub(super) enum Auth {
    Token { token_source: TokenSource },
    Oidc { oidc: OidcClient },
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum TokenSource {
    File { file: TokenFile },
}

#[derive(Serialize, Deserialize)]
pub(super) struct TokenFile {
    path: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OidcClient {
    #[serde(rename = "clientID")]
    client_id: String,
    client_secret: String,
    audience: String,
    scope: String,
    #[serde(rename = "tokenEndpointURL")]
    token_url: String,
    #[serde(rename = "proxyURL")]
    proxy_url: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dialling {
    protocol: Wire,
    #[serde(rename = "proxyURL")]
    proxy_url: String,
    pool_count: i32,
    tcp_mux: bool,
    tls: TlsFiles,
}

/// An empty one is as good as none to frp.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TlsFiles {
    pub cert_file: String,
    pub key_file: String,
    pub trusted_ca_file: String,
    pub server_name: String,
}

/// The user's Secrets that a login with this entry takes.
pub fn needs(entry: &ServerEntry) -> Vec<Need<'_>> {
    let (oidc, proxy) = (entry.oidc.as_ref(), entry.proxy.as_ref());
    let references = [
        (TOKEN, entry.token_secret_ref.as_ref(), TOKEN),
        (CA, entry.tls.ca_secret_ref.as_ref(), CA),
        (CLIENT_ID, oidc.map(|it| &it.client_id_secret_ref), TOKEN),
        (CLIENT_SECRET, oidc.map(|it| &it.client_secret_ref), TOKEN),
        (PROXY_USER, proxy.and_then(|it| it.username_secret_ref.as_ref()), TOKEN),
        (PROXY_PASSWORD, proxy.and_then(|it| it.password_secret_ref.as_ref()), TOKEN),
    ];
    let certificate = Some(&entry.tls.client_certificate_secret).filter(|name| !name.is_empty());
    let pair = certificate.into_iter().flat_map(|name| [CERTIFICATE, PRIVATE_KEY].map(|file| Need::entry(file, name)));
    references
        .into_iter()
        .filter_map(|(file, secret, usual)| Some(Need::of(file, secret?, usual)))
        .chain(pair)
        .collect()
}

impl Log {
    pub fn at(level: LogLevel) -> Log {
        Log { level, disable_print_color: true }
    }
}

impl Auth {
    /// By file, so that the token is in no text that is templated, pushed or shown by the admin API.
    pub fn token() -> Auth {
        Auth::Token { token_source: TokenSource::File { file: TokenFile { path: mounted(TOKEN) } } }
    }
}

impl Login {
    /// `values` has all that [`needs`] named. `password` is the admin API's.
    pub fn new(entry: &ServerEntry, log: LogLevel, values: &Files, password: &str) -> Login {
        let path = |file| if values.get(file).is_empty() { String::new() } else { mounted(file) };
        let proxy_url = entry.proxy.as_ref().map(|proxy| with_user(&proxy.url, values)).unwrap_or_default();
        let auth = entry.oidc.as_ref().map_or_else(Auth::token, |oidc| Auth::Oidc {
            oidc: OidcClient {
                client_id: values.get(CLIENT_ID).into(),
                client_secret: values.get(CLIENT_SECRET).into(),
                audience: oidc.audience.clone(),
                scope: oidc.scope.clone(),
                token_url: oidc.token_url.trim().into(),
                proxy_url: proxy_url.clone(),
            },
        });
        let tls = TlsFiles {
            cert_file: path(CERTIFICATE),
            key_file: path(PRIVATE_KEY),
            trusted_ca_file: if entry.tls.system_ca { SYSTEM_CAS.into() } else { path(CA) },
            server_name: entry.tls.server_name.trim().into(),
        };
        let (pool_count, tcp_mux) = (entry.pool_count.unwrap_or(1), entry.tcp_mux.unwrap_or(true));
        let settings = Settings {
            server_addr: entry.host.trim().into(),
            server_port: entry.port(),
            user: entry.user.clone(),
            nat_hole_stun_server: entry.stun_server.trim().into(),
            login_fail_exit: false,
            log: Log::at(log),
            auth,
            transport: Dialling { protocol: entry.protocol, proxy_url, pool_count, tcp_mux, tls },
        };
        let mut files = values.only(&KEY_FILES);
        files.set(PASSWORD, password);
        let subdomain_host = plain_name(&entry.subdomain_host);
        Login { settings, endpoint: entry.endpoint(), subdomain_host, files }
    }

    /// The one that a workload's Secret was last written with.
    pub fn stored(secret: &Files) -> Option<Login> {
        let mut files = secret.only(&KEY_FILES);
        files.set(PASSWORD, secret.0.get(PASSWORD).filter(|password| !password.is_empty())?);
        Some(Login { files, ..serde_json::from_str(secret.get(STORED)).ok()? })
    }

    pub fn password(&self) -> &str {
        self.files.get(PASSWORD)
    }

    /// What replicas share a route by. The server sees it, and must not learn the password from it.
    pub fn group_key(&self) -> String {
        let mut key = sha256_hex(&format!("group {}", self.password()));
        key.truncate(32);
        key
    }

    /// The entries of the Secret that a running pod does not read again.
    pub(super) fn files(&self) -> Files {
        let mut files = self.files.clone();
        files.set(STORED, serde_json::to_string(self).unwrap_or_default());
        files
    }
}

fn with_user(url: &str, values: &Files) -> String {
    let Ok(mut url) = Url::parse(url.trim()) else { return String::new() };
    // The setters take text in which a percent sign is already an escape.
    let [user, password] = [PROXY_USER, PROXY_PASSWORD].map(|file| values.get(file).replace('%', "%25"));
    // Both fail only for a URL with no host, which the rules refuse.
    let _ = (url.set_username(&user), url.set_password(Some(password.as_str()).filter(|it| !it.is_empty())));
    url.into()
}
