//! The kustomizations above the input, so that a file checked alone reads as it does in its folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::delivery::Content;
use super::kustomization::Kustomization;
use crate::lint::read::Library;

pub struct Enclosing<'a> {
    library: &'a Library,
    /// For each folder, the nearest kustomization in or above it.
    folders: HashMap<PathBuf, Option<Rc<Listing>>>,
}

struct Listing {
    kustomization: Kustomization,
    paths: HashSet<PathBuf>,
}

impl<'a> Enclosing<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, folders: HashMap::new() }
    }

    /// The last kustomization on the way up that takes the path in, or else the path itself.
    pub fn outermost(&mut self, mut path: PathBuf, mut content: Content) -> (PathBuf, Content) {
        let mut below = path.clone();
        while let Some(listing) = self.above(&below) {
            below.clone_from(&listing.kustomization.folder);
            if listing.paths.contains(&path) {
                (path, content) = (below.clone(), Content::Kustomization(listing.kustomization.clone()));
            }
        }
        (path, content)
    }

    fn above(&mut self, path: &Path) -> Option<Rc<Listing>> {
        let folder = path.parent().filter(|folder| folder.is_absolute())?;
        if let Some(known) = self.folders.get(folder) {
            return known.clone().filter(|_| !path.join(".git").exists());
        }
        if path.join(".git").exists() {
            return None;
        }
        let listing = match Kustomization::read(folder, self.library) {
            Some(kustomization) => {
                let paths = kustomization.references(self.library).into_iter().map(|(_, path)| path).collect();
                Some(Rc::new(Listing { kustomization, paths }))
            }
            None => self.above(folder),
        };
        self.folders.insert(folder.to_owned(), listing.clone());
        listing
    }
}
