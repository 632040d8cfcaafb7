//! What Cloudflare and cloudflared accept.

mod limits;
mod routes;
mod seam;
mod tunnel_spec;

pub use seam::CloudflareRules;
