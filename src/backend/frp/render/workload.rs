//! The two programs, and the objects that run one of them.

use k8s_openapi::api::{
    apps::v1::Deployment,
    core::v1::{Secret, Service},
};

use crate::render::Program;

/// Paths in the configuration are relative to it.
pub(super) const FOLDER: &str = "/frp";

pub static FRPC_PROGRAM: Program = Program { name: "frpc", image: "ghcr.io/fatedier/frpc:v0.70.1", folder: FOLDER };
pub static FRPS_PROGRAM: Program = Program { name: "frps", image: "ghcr.io/fatedier/frps:v0.70.1", folder: FOLDER };

/// In the order in which they are written.
pub struct Objects {
    pub secrets: Vec<Secret>,
    pub services: Vec<Service>,
    pub deployment: Deployment,
}

/// Where a pod finds an entry of its Secret.
pub(super) fn mounted(file: &str) -> String {
    format!("secret/{file}")
}
