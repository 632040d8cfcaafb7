//! The connection to the API server, and the deadline of each call.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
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
        let options = KubeConfigOptions { context: self.context.clone(), ..Default::default() };
        let file = self.kubeconfig.as_ref().filter(|path| !path.as_os_str().is_empty());
        let mut config = match file {
            Some(path) => Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?,
            None if options.context.is_some() => Config::from_kubeconfig(&options).await?,
            None => Config::infer().await.context("no cluster to talk to; set KUBECONFIG or pass --kubeconfig")?,
        };
        config.connect_timeout = Some(CONNECT_DEADLINE);
        config.write_timeout = Some(CALL_DEADLINE);
        Ok(Client::try_from(config)?)
    }
}

/// Puts a deadline on one call. The client has none, and retries a busy server for minutes.
pub async fn in_time<T>(call: impl Future<Output = kube::Result<T>>) -> kube::Result<T> {
    tokio::time::timeout(CALL_DEADLINE, call).await.unwrap_or_else(|_| {
        let seconds = CALL_DEADLINE.as_secs();
        Err(kube::Error::Service(format!("the API server did not answer in {seconds} s").into()))
    })
}

/// The name that the API server knows us by.
pub async fn user_name(client: &Client) -> kube::Result<String> {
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
            Err(error) => tracing::warn!(%error, "cannot reach the API server; trying again"),
        }
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}
