//! A tunnel's configuration, as cloudflared checks and reads it.

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value};

const NUMBERS: [&str; 6] =
    ["connectTimeout", "tlsTimeout", "tcpKeepAlive", "keepAliveTimeout", "keepAliveConnections", "proxyPort"];
const TEXTS: [&str; 4] = ["httpHostHeader", "originServerName", "proxyAddress", "proxyType"];
const SWITCHES: [&str; 6] =
    ["noTLSVerify", "http2Origin", "matchSNItoHost", "noHappyEyeballs", "disableChunkedEncoding", "bastionMode"];
const BUILT_IN_SERVICES: [&str; 4] = ["hello_world", "hello-world", "socks-proxy", "bastion"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    ingress: Vec<Rule>,
    origin_request: Option<OriginRequest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    hostname: Option<String>,
    path: Option<String>,
    pub service: String,
    origin_request: Option<OriginRequest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OriginRequest {
    ca_pool: Option<String>,
    access: Option<Access>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Access {
    required: bool,
    pub team_name: String,
    pub aud_tag: Vec<String>,
}

impl Config {
    pub fn parse(json: &Value) -> Result<Self> {
        let config = Self::deserialize(json)?;
        ensure!(!config.ingress.is_empty(), "there are no ingress rules");
        config.origin_request.iter().try_for_each(OriginRequest::check)?;
        for (number, rule) in (1..).zip(&config.ingress) {
            rule.check(number == config.ingress.len()).with_context(|| format!("rule {number}"))?;
        }
        Ok(config)
    }

    /// For one that has passed [`Config::parse`], without compiling every path again.
    pub fn reread(json: &Value) -> Option<Self> {
        Self::deserialize(json).ok()
    }

    pub fn rule_for(&self, hostname: &str, path: &str) -> Option<&Rule> {
        self.ingress.iter().find(|rule| rule.matches(hostname, path))
    }

    /// The files that cloudflared reads when it takes this configuration.
    pub fn ca_pools(&self) -> impl Iterator<Item = &str> {
        let proxied = self.ingress.iter().filter(|rule| rule.status().is_none());
        let pools = proxied.filter_map(|rule| {
            [&rule.origin_request, &self.origin_request].into_iter().flatten().find_map(|it| it.ca_pool.as_deref())
        });
        pools.filter(|path| !path.is_empty())
    }
}

impl Rule {
    pub fn status(&self) -> Option<u16> {
        self.service.strip_prefix("http_status:")?.parse().ok().filter(|code| (100..1000).contains(code))
    }

    /// cloudflared enforces only a rule's own `access`, never the tunnel's.
    pub fn required_access(&self) -> Option<&Access> {
        self.origin_request.as_ref()?.access.as_ref().filter(|access| access.required)
    }

    fn hostname(&self) -> Option<&str> {
        self.hostname.as_deref().filter(|hostname| !["", "*"].contains(hostname))
    }

    fn path(&self) -> Option<&str> {
        self.path.as_deref().filter(|path| !path.is_empty())
    }

    fn matches(&self, hostname: &str, path: &str) -> bool {
        let covers = |own: &str| own == hostname || own.starts_with("*.") && hostname.ends_with(&own[1..]);
        self.hostname().is_none_or(covers)
            && self.path().is_none_or(|own| Regex::new(own).is_ok_and(|own| own.is_match(path)))
    }

    fn check(&self, is_last: bool) -> Result<()> {
        self.check_service()?;
        self.origin_request.iter().try_for_each(OriginRequest::check)?;
        if let Some(access) = self.required_access() {
            ensure!(access.aud_tag.is_empty() || !access.team_name.is_empty(), "access has tags but no teamName");
        }
        let hostname = self.hostname().unwrap_or_default();
        ensure!(!hostname.contains(':'), "the hostname has a port");
        ensure!(hostname.rfind('*').is_none_or(|at| at == 0), "a wildcard may only begin the hostname");
        self.path().map(Regex::new).transpose().context("the path is no regular expression")?;
        match (is_last, self.hostname().or(self.path())) {
            (true, Some(_)) => bail!("the last rule must match every request"),
            (false, None) => bail!("only the last rule may match every request"),
            _ => Ok(()),
        }
    }

    fn check_service(&self) -> Result<()> {
        let service = self.service.as_str();
        match service.split_once(':') {
            Some(("unix" | "unix+tls", _)) => {}
            Some(("http_status", code)) => ensure!(self.status().is_some(), "{code} is no HTTP status"),
            _ if BUILT_IN_SERVICES.contains(&service) => {}
            _ => {
                let has_host = reqwest::Url::parse(service).is_ok_and(|url| url.has_host());
                let address = service.split_once("://").filter(|_| has_host);
                let (_, address) = address.with_context(|| format!("{service} needs a scheme and a host"))?;
                ensure!(!address.contains('/'), "{service} has a path");
            }
        }
        Ok(())
    }
}

impl OriginRequest {
    fn check(&self) -> Result<()> {
        for (key, value) in self.rest.iter().filter(|(_, value)| !value.is_null()) {
            let is_among = |keys: &[&str]| keys.contains(&key.as_str());
            ensure!(!is_among(&NUMBERS) || value.is_i64(), "{key} must be a whole number");
            ensure!(!is_among(&TEXTS) || value.is_string(), "{key} must be a string");
            ensure!(!is_among(&SWITCHES) || value.is_boolean(), "{key} must be true or false");
        }
        Ok(())
    }
}
