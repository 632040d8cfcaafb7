//! What a check is told besides its files.

use std::path::PathBuf;

use super::render::Renderer;
use super::schema::Schemas;
use super::variables::Variables;
use crate::finding::Overrides;
use crate::plan::{Backends, Settings};

pub struct Options {
    /// Left out when a folder is searched.
    pub exclude: Vec<PathBuf>,
    pub variables: Variables,
    /// For objects that name none.
    pub namespace: Option<String>,
    /// No tool will fill in variables later.
    pub rendered: bool,
    /// Present with `--render`.
    pub renderer: Option<Renderer>,
    /// The cluster has objects that the input lacks.
    pub partial: bool,
    pub backends: &'static Backends,
    pub schemas: Schemas,
    pub settings: Settings,
    pub overrides: Overrides,
}
