//! What a node can forward, what Headscale accepts, and who may have which user.

mod grants;
mod limits;
mod seam;
mod tunnel_spec;
mod user_spec;
mod values;

pub use grants::{Grant, grant, retains_key};
pub use seam::HeadscaleRules;
pub use values::lifetime;
