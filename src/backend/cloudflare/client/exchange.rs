//! What every call to Cloudflare has: the envelope, pages and the rate limit.

use std::{cell::Cell, time::Duration};

use reqwest::{Method, RequestBuilder, StatusCode, Url};
use secrecy::SecretString;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::error::{ApiError, Operation};
use crate::{
    api::decode,
    finding::list_up_to,
    remote::{Answer, Failure, Peer, Remote},
};

/// Of the user's 1,200 calls in five minutes, so many are left to the dashboard and to other programs.
/// Passing the limit would lock them all out for five minutes.
const RESERVE: u64 = 200;
const MAX_PAGES: usize = 200;
/// Its 404 says nothing about the object that was asked for.
const NO_SUCH_ROUTE: u32 = 7003;

static CLOUDFLARE_API: Peer = Peer {
    name: "Cloudflare API",
    ca_setting: "SSL_CERT_FILE",
    key_header: Some(("authorization", "Bearer ")),
    is_in_cluster: false,
    requests_metric: "towonel_operator_cloudflare_requests_total",
    duration_metric: "towonel_operator_cloudflare_request_duration_seconds",
    wait_in_body: |_| None,
};

pub struct CloudflareApi {
    remote: Remote,
    url: Url,
}

/// The calls of one pass, with one token.
pub struct Session<'a> {
    api: &'a CloudflareApi,
    token: SecretString,
    fruitless: Cell<u32>,
}

#[derive(Deserialize)]
pub struct Reply<T> {
    success: bool,
    #[serde(default)]
    errors: Vec<Complaint>,
    pub result: Option<T>,
    #[serde(default)]
    result_info: PageInfo,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Complaint {
    code: u32,
    message: String,
}

#[derive(Default, Deserialize)]
struct PageInfo {
    per_page: Option<usize>,
    total_count: Option<usize>,
}

impl CloudflareApi {
    pub fn new(url: Url) -> anyhow::Result<CloudflareApi> {
        Ok(CloudflareApi { remote: Remote::new(&CLOUDFLARE_API, &url, None)?, url })
    }

    pub fn session(&self, token: SecretString) -> Session<'_> {
        Session { api: self, token, fruitless: Cell::new(0) }
    }
}

impl Session<'_> {
    /// The reads and the refused writes so far, which are what looking again would cost.
    pub fn fruitless_calls(&self) -> u32 {
        self.fruitless.get()
    }

    pub(super) fn request(&self, method: Method, path: &[&str], query: &[(&str, &str)]) -> RequestBuilder {
        self.fruitless.update(|count| count + u32::from(method == Method::GET));
        let mut url = self.api.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        self.api.remote.request(method, url)
    }

    pub(super) async fn result<T: DeserializeOwned>(
        &self,
        operation: Operation,
        request: RequestBuilder,
    ) -> Result<T, ApiError> {
        let reply = self.exchange(operation, request).await?;
        reply.result.ok_or_else(|| ApiError::Failed { operation, why: "its answer has no result".into() })
    }

    pub(super) async fn done(&self, operation: Operation, request: RequestBuilder) -> Result<(), ApiError> {
        self.exchange::<IgnoredAny>(operation, request).await.map(drop)
    }

    /// Every page of a list.
    pub(super) async fn list<T: DeserializeOwned>(
        &self,
        operation: Operation,
        path: &[&str],
        filters: &[(&str, &str)],
        per_page: usize,
    ) -> Result<Vec<T>, ApiError> {
        let mut all = Vec::new();
        for page in 1..=MAX_PAGES {
            let paging = [("page", &*page.to_string()), ("per_page", &*per_page.to_string())];
            let request = self.request(Method::GET, path, &[filters, &paging].concat());
            let Reply::<Vec<T>> { result, result_info, .. } = self.exchange(operation, request).await?;
            let items = result.unwrap_or_default();
            let is_short = items.len() < result_info.per_page.unwrap_or(per_page).max(1);
            all.extend(items);
            if is_short || result_info.total_count == Some(all.len()) {
                return Ok(all);
            }
        }
        Err(ApiError::Failed { operation, why: format!("its list has over {MAX_PAGES} pages") })
    }

    async fn exchange<T: DeserializeOwned>(
        &self,
        operation: Operation,
        request: RequestBuilder,
    ) -> Result<Reply<T>, ApiError> {
        let remote = &self.api.remote;
        let read = |answer: Answer| {
            let limit = answer.headers.get("ratelimit").and_then(|it| it.to_str().ok());
            limit.and_then(wait_for_limit).inspect(|wait| remote.pause(&self.token, *wait));
            read_reply(operation, &answer)
        };
        remote.call(operation.name, &self.token, request, read).await.map_err(|failure| match failure {
            Failure::Refused(error) => {
                self.fruitless.update(|count| count + 1);
                error
            }
            Failure::Unauthorized => ApiError::Denied(operation),
            Failure::RateLimited(wait) => ApiError::RateLimited(wait),
            Failure::Failed(why) => ApiError::Failed { operation, why },
        })
    }
}

pub fn read_reply<T: DeserializeOwned>(operation: Operation, answer: &Answer) -> Result<Reply<T>, Failure<ApiError>> {
    let (status, text) = (answer.status, String::from_utf8_lossy(&answer.body));
    // The parser's message could quote the answer, and the answer could hold a token.
    let foreign =
        || Failure::Failed(format!("its answer, with HTTP status {}, is not the API's JSON", status.as_u16()));
    if status.is_success()
        && let Ok(reply @ Reply { success: true, .. }) = decode(&text)
    {
        return Ok(reply);
    }
    let reply: Reply<IgnoredAny> = decode(&text).ok().filter(|it: &Reply<_>| !it.success).ok_or_else(foreign)?;
    let words =
        answer.shown(&list_up_to(2, reply.errors.iter().map(|it| format!("{} (code {})", it.message, it.code))));
    Err(match status {
        StatusCode::FORBIDDEN => Failure::Unauthorized,
        _ if status.is_client_error() && status != StatusCode::REQUEST_TIMEOUT => {
            let is_missing = status == StatusCode::NOT_FOUND && reply.errors.iter().all(|it| it.code != NO_SUCH_ROUTE);
            Failure::Refused(ApiError::Refused { operation, is_missing, words })
        }
        _ => Failure::Failed(format!("HTTP status {}: {words}", status.as_u16())),
    })
}

/// From `"default";r=<calls left>;t=<seconds until there are new ones>`. It counts the calls of all the user's tokens.
pub fn wait_for_limit(header: &str) -> Option<Duration> {
    let mut limits = header.split(',');
    let limit = limits.find(|limit| limit.trim_start().starts_with("\"default\""))?;
    let number = |name: &str| limit.split(';').find_map(|part| part.trim().strip_prefix(name)?.parse::<u64>().ok());
    (number("r=")? <= RESERVE).then_some(Duration::from_secs(number("t=")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_wait_only_when_the_reserve_is_reached() {
        let cases = [
            (r#""default";r=201;t=30"#, None),
            (r#""default";r=200;t=30"#, Some(30)),
            (r#""burst";r=1;t=1, "default"; r=0; t=7"#, Some(7)),
            (r#""default";t=30"#, None),
            ("", None),
        ];
        for (header, seconds) in cases {
            assert_eq!(wait_for_limit(header), seconds.map(Duration::from_secs), "{header}");
        }
    }
}
