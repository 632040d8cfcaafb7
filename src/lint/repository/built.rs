//! What comes of a folder or a chart, whether it is only read or really rendered.

use std::path::PathBuf;

use super::release::Release;
use crate::finding::Fault;
use crate::lint::read::{Manifest, Span};
use crate::lint::unchecked::Unchecked;

#[derive(Default)]
pub struct Built {
    pub manifests: Vec<Manifest>,
    /// Charts that were not rendered, and are read by their values.
    pub releases: Vec<Release>,
    pub unchecked: Vec<Unchecked>,
    /// Why a build that mentions us failed.
    pub failure: Option<(Fault, Span)>,
    pub files: Vec<(PathBuf, Usage)>,
    /// The manifests are what the controller would build, patches and all.
    pub is_exact: bool,
    /// Something that was not read may apply further folders.
    pub is_open: bool,
}

impl Built {
    pub fn may_publish(&self) -> bool {
        self.manifests.iter().any(Manifest::may_publish)
    }
}

/// What became of a file. Of several usages, the greatest stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// A build needs it, but what it says is not among the manifests.
    Needed,
    /// The same, and it is a patch.
    Patch,
    Judged,
}
