//! The connection to the API server, and the deadline of each call.

use std::error::Error;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use hyper::{Request, Uri};
use k8s_openapi::api::authentication::v1::SelfSubjectReview;
use kube::api::PostParams;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config};

pub const FIELD_MANAGER: &str = crate::api::names::OPERATOR;

const CALL_DEADLINE: Duration = Duration::from_secs(15);
const CONNECT_DEADLINE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[group(id = "cluster")]
pub struct Flags {
    /// Kubeconfig file [default: $KUBECONFIG, ~/.kube/config, or the pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// Context of the kubeconfig [default: its current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

impl Flags {
    pub async fn connect(&self) -> anyhow::Result<Client> {
        Ok(Client::try_from(self.config().await?)?)
    }

    /// For a command that should stop at once if the server cannot be asked. Also gives the user's name.
    pub async fn greet(&self) -> anyhow::Result<(Client, String)> {
        let config = self.config().await?;
        let server = config.cluster_url.host().unwrap_or_default().to_owned();
        let way = if config.proxy_url.is_some() { ", through the proxy" } else { "" };
        let client = Client::try_from(config)?;
        let user =
            user_name(&client).await.with_context(|| format!("cannot talk to the API server at {server}{way}"))?;
        Ok((client, user))
    }

    async fn config(&self) -> anyhow::Result<Config> {
        let options = KubeConfigOptions { context: self.context.clone(), ..Default::default() };
        let file = self.kubeconfig.as_ref().filter(|path| !path.as_os_str().is_empty());
        let mut config = match file {
            Some(path) => Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?,
            None if options.context.is_some() => Config::from_kubeconfig(&options).await?,
            None => Config::infer().await.context("no cluster to talk to; set KUBECONFIG or pass --kubeconfig")?,
        };
        config.proxy_url = config.proxy_url.take().and_then(|proxy| as_kubectl_would(proxy, &config.cluster_url));
        config.connect_timeout = Some(CONNECT_DEADLINE);
        config.write_timeout = Some(CALL_DEADLINE);
        Ok(config)
    }
}

/// Of the environment's proxy, Go takes a bare `host:port` for HTTP, and leaves it out on the way to this machine.
fn as_kubectl_would(proxy: Uri, server: &Uri) -> Option<Uri> {
    let named = |variable| std::env::var(variable).is_ok_and(|text| text.parse().is_ok_and(|it: Uri| it == proxy));
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
    match proxy.scheme() {
        _ if is_local && ["HTTPS_PROXY", "https_proxy"].into_iter().any(named) => None,
        None => format!("http://{proxy}").parse().ok(),
        Some(_) => Some(proxy),
    }
}

/// An error with its causes, in words. kube's own text for a refusal is a dump of the whole answer.
pub fn in_words(error: &(dyn Error + 'static)) -> String {
    let mut parts: Vec<String> = Vec::new();
    for cause in std::iter::successors(Some(error), |&cause| cause.source()) {
        let (text, is_last) = match cause.downcast_ref() {
            Some(kube::Error::Api(status)) => (status.message.clone(), true),
            // Its address may hold a password.
            Some(kube::Error::ProxyProtocolUnsupported { .. }) => {
                ("the proxy is not http, https or socks5".into(), true)
            }
            Some(kube::Error::Service(_) | kube::Error::HyperError(_) | kube::Error::ReadEvents(_)) => continue,
            _ => (cause.to_string(), false),
        };
        if parts.last().is_none_or(|outer| !outer.contains(&text)) {
            parts.push(text);
        }
        if is_last {
            break;
        }
    }
    parts.join(": ")
}

/// Puts a deadline on one call. The client has none, and retries a busy server for minutes.
pub async fn in_time<T>(call: impl Future<Output = kube::Result<T>>) -> kube::Result<T> {
    tokio::time::timeout(CALL_DEADLINE, call).await.unwrap_or_else(|_| {
        let seconds = CALL_DEADLINE.as_secs();
        Err(kube::Error::Service(format!("the API server did not answer in {seconds} s").into()))
    })
}

/// One call's answer, with a deadline. kube's `request_text` holds three copies of it at once.
pub async fn fetch_text(client: &Client, request: Request<Vec<u8>>) -> kube::Result<String> {
    in_time(async {
        let mut body = Vec::new();
        futures::io::copy_buf(client.request_stream(request).await?, &mut body)
            .await
            .map_err(kube::Error::ReadEvents)?;
        String::from_utf8(body).map_err(kube::Error::FromUtf8)
    })
    .await
}

/// The name that the API server knows us by.
async fn user_name(client: &Client) -> kube::Result<String> {
    let reviews = Api::<SelfSubjectReview>::all(client.clone());
    let review = in_time(reviews.create(&PostParams::default(), &SelfSubjectReview::default())).await?;
    Ok(review.status.and_then(|status| status.user_info?.username).unwrap_or_default())
}

/// Waits out an API server that is not up yet, as on a cold start, but not one that refuses us.
pub async fn await_user_name(client: &Client) -> anyhow::Result<String> {
    loop {
        match user_name(client).await {
            Ok(name) => return Ok(name),
            Err(kube::Error::Api(status)) if matches!(status.code, 401 | 404) => {
                anyhow::bail!(
                    "the API server refused a SelfSubjectReview ({}); check the credentials, \
                     and that it is Kubernetes 1.31 or later",
                    status.message
                );
            }
            Err(error) => tracing::warn!(error = in_words(&error), "cannot reach the API server; trying again"),
        }
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}
