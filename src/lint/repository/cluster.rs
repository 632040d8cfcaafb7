//! The objects that reach one cluster.

use crate::lint::read::Manifest;

#[derive(Default)]
pub struct Cluster {
    /// The folder that it starts from, or the destination that names it.
    pub name: String,
    pub manifests: Vec<Manifest>,
    /// Some of its objects may belong to another cluster.
    pub is_guess: bool,
    /// Something that mentions us could not be read, so it may have objects that these lack.
    pub has_gaps: bool,
}
