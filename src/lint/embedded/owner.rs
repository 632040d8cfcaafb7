//! What the objects that are found belong to.

use crate::lint::read::{Manifest, Node};

pub struct Embedder<'a> {
    /// Gives them its variables and standing.
    pub manifest: &'a Manifest,
    pub label: &'a str,
    /// The release's name, which most objects take.
    pub name: &'a str,
    pub namespace: Option<&'a Node>,
}
