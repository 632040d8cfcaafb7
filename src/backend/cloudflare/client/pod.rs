//! Asks a cloudflared pod which configuration it runs. It keeps an earlier one when it cannot apply the latest.

use std::{
    convert::Infallible,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use reqwest::{Method, Url};
use serde::Deserialize;

use crate::{
    backend::cloudflare::render::METRICS_PORT,
    remote::{Answer, Failure, Peer, Remote},
};

/// A pod on a lost node must not hold up a pass for long.
const DEADLINE: Duration = Duration::from_secs(3);

static CLOUDFLARED_POD: Peer = Peer {
    name: "cloudflared pod",
    ca_setting: "",
    key_header: Some(("authorization", "Bearer ")),
    is_in_cluster: true,
    requests_metric: "towonel_operator_cloudflared_requests_total",
    duration_metric: "towonel_operator_cloudflared_request_duration_seconds",
    wait_in_body: |_| None,
};

pub struct PodApi(Remote);

impl PodApi {
    pub fn new() -> anyhow::Result<PodApi> {
        Ok(PodApi(Remote::new(&CLOUDFLARED_POD, &Url::parse("http://pod")?, None)?))
    }

    /// Or why it did not say.
    pub async fn config_version(&self, address: IpAddr) -> Result<i64, String> {
        #[derive(Deserialize)]
        struct Applied {
            version: i64,
        }
        let url = Url::parse(&format!("http://{}/config", SocketAddr::new(address, METRICS_PORT)))
            .map_err(|it| it.to_string())?;
        let not_it = || "its answer is not cloudflared's".to_owned();
        let read = |answer: Answer| {
            let applied = serde_json::from_slice::<Applied>(&answer.body);
            applied.map(|it| it.version).map_err(|_| Failure::<Infallible>::Failed(not_it()))
        };
        let request = self.0.request(Method::GET, url).timeout(DEADLINE);
        // The port asks for no key.
        let answer = self.0.call("get_config", &"none".into(), request, read).await;
        answer.map_err(|failure| if let Failure::Failed(why) = failure { why } else { not_it() })
    }
}
