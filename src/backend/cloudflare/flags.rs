//! The flags of `serve` that only Cloudflare has.

use url::Url;

use super::{
    client::{CloudflareApi, PodApi},
    sync::Cloudflare,
};
use crate::remote::web_url;

#[derive(clap::Args)]
#[group(id = "cloudflare")]
#[command(next_help_heading = "Cloudflare")]
pub struct Flags {
    /// Cloudflare's API. It is called only for a CloudflareTunnel, with that tunnel's token
    #[arg(
        long,
        value_name = "URL",
        default_value = "https://api.cloudflare.com/client/v4",
        value_parser = |text: &str| web_url(text, "the API's address, with https:// and /client/v4"),
    )]
    cloudflare_api_url: Url,
}

impl Flags {
    pub fn driver(self) -> anyhow::Result<Cloudflare> {
        Ok(Cloudflare { api: CloudflareApi::new(self.cloudflare_api_url)?, pods: PodApi::new()? })
    }
}
