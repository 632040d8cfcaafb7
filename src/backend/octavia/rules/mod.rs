//! What a load balancer carries, and what a tunnel's spec may say.

mod limits;
mod seam;
mod tunnel_spec;

pub use seam::OctaviaRules;
