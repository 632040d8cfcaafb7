//! A copy of what one kustomization needs, edited as its controller would, and with nothing that is not local.
//!
//! The copy keeps the user's tree unwritten, and keeps kustomize from the network and from files outside the repository.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use path_clean::PathClean;

use crate::lint::read::manifest::mentions_us;
use crate::lint::read::{Library, Node, Origins, yaml};
use crate::lint::repository::alteration::documents_of;
use crate::lint::repository::collect::MAX_DEPTH;
use crate::lint::repository::kustomization::{
    Kustomization, Target, Use, describe, generator_file, is_inline, rewrite_paths,
};
use crate::lint::repository::release::Release;
use crate::lint::unchecked::{Reason, Unchecked};

pub struct Stage<'a> {
    library: &'a Library,
    /// Stands for the root of the file system.
    tree: PathBuf,
    staged: HashSet<PathBuf>,
    /// The kustomizations, by the file that each is to be written to.
    kustomizations: Vec<(PathBuf, Kustomization)>,
    pub resources: Vec<PathBuf>,
    pub other_files: Vec<PathBuf>,
    pub origins: Origins,
    /// Each item of `helmCharts`, and the empty resource file that awaits its output.
    pub charts: Vec<(Release, PathBuf)>,
    pub left_out: Vec<Unchecked>,
    pub mentions_us: bool,
    error: Option<io::Error>,
}

impl<'a> Stage<'a> {
    pub fn new(top: &Kustomization, tree: PathBuf, library: &'a Library) -> io::Result<Self> {
        let (staged, kustomizations, resources, other_files, origins, charts, left_out) = Default::default();
        let (mentions_us, error) = (false, None);
        let mut stage = Self {
            library,
            tree,
            staged,
            kustomizations,
            resources,
            other_files,
            origins,
            charts,
            left_out,
            mentions_us,
            error,
        };
        let marks = Node::list([Node::string("originAnnotations", &top.root.span)], &top.root.span);
        let root = if top.root.is_map() { top.root.with("buildMetadata", marks) } else { top.root.clone() };
        stage.staged.insert(top.folder.clone());
        stage.kustomization(&Kustomization { root, ..top.clone() }, None, 0);
        stage.error.take().map_or(Ok(stage), Err)
    }

    /// Where a real path is in the copy.
    pub fn inside(&self, path: &Path) -> PathBuf {
        self.tree.join(path.components().filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>())
    }

    /// Writes the kustomizations. If objects are missing, a patch that names one of them must not fail the build.
    pub fn finish(&self, lacks_objects: bool) -> io::Result<()> {
        for (file, kustomization) in &self.kustomizations {
            let root = if lacks_objects { self.with_targets(kustomization) } else { kustomization.root.clone() };
            fs::write(file, root.text().map_or_else(|| root.to_json().to_string(), str::to_owned))?;
        }
        Ok(())
    }

    fn with_targets(&self, kustomization: &Kustomization) -> Node {
        let root = &kustomization.root;
        let aimed =
            root.items_at("patches").iter().map(|patch| match &documents_of(patch, kustomization, self.library)[..] {
                [only] if patch.given("target").is_none() && only.word_at("metadata.name").is_some() => patch
                    .with_given("target.kind", only.get("kind"))
                    .with_given("target.name", only.get("metadata.name")),
                _ => patch.clone(),
            });
        root.with_given("patches", root.given("patches").map(|patches| Node::list(aimed, &patches.span)).as_ref())
    }

    fn kustomization(&mut self, kustomization: &Kustomization, outer_namespace: Option<&Node>, depth: usize) {
        let folder = self.inside(&kustomization.folder);
        self.attempt(fs::create_dir_all(&folder));
        self.other_files.extend(kustomization.file.clone());
        self.mentions_us |= mentions_us(&kustomization.root);
        self.origins.add(&kustomization.root);
        let namespace = outer_namespace.or(kustomization.namespace());
        let mut root = kustomization.root.clone();
        if root.is_map() {
            let mut take = |purpose, written: &Node| self.take(kustomization, purpose, written, namespace, depth);
            root = rewrite_paths(&root, &mut take).unwrap_or_else(|| Node::empty(&root.span));
            let mut resources = root.items_at("resources").to_vec();
            for item in root.items_at("helmCharts") {
                let name = format!("towonel-chart-{}.yaml", self.charts.len());
                self.attempt(fs::write(folder.join(&name), ""));
                self.charts.push((Release::of_item(item, kustomization, namespace, self.library), folder.join(&name)));
                resources.push(Node::string(&name, &item.span));
            }
            // A list of resources, even an empty one, keeps kustomize from calling the file empty.
            root = root.keeping(|key| !["helmCharts", "helmGlobals"].contains(&key));
            root = root.with("resources", Node::list(resources, &root.span));
        }
        self.kustomizations.push((folder.join("kustomization.yaml"), Kustomization { root, ..kustomization.clone() }));
    }

    /// Copies what a path names, and gives the path to use in the copy. `None` leaves it out.
    fn take(
        &mut self,
        parent: &Kustomization,
        purpose: Use,
        written: &Node,
        namespace: Option<&Node>,
        depth: usize,
    ) -> Option<Node> {
        let text = written.text()?;
        if is_inline(text) && matches!(purpose, Use::Patch | Use::Plugin) {
            let documents = yaml::embedded(written);
            return self.settings(parent, purpose, written, &documents, depth).then(|| written.clone());
        }
        let path = if purpose == Use::Data { generator_file(text).1 } else { text };
        let target = parent.resolve(path, self.library);
        let copy = self.inside(&parent.folder).join(path).clean();
        let real = match target {
            Target::Local(real) if copy.starts_with(&self.tree) && depth < MAX_DEPTH => real,
            // kustomize will say what is missing. A generator's file is often a secret that Git ignores, though.
            Target::Missing if copy.starts_with(&self.tree) && purpose != Use::Data => return Some(written.clone()),
            _ => {
                let subject = describe(written, &target, purpose);
                let unchecked = Unchecked::new(Reason::NotInInput, subject).at(&written.span);
                self.left_out.push(unchecked.helped_by("only files of this repository are rendered; copy it in"));
                return None;
            }
        };
        if real.is_dir() {
            let first_resource = self.resources.len();
            self.attempt(fs::create_dir_all(self.inside(&real)));
            if self.staged.insert(real.clone()) {
                let inner = Kustomization::read(&real, self.library);
                inner.into_iter().for_each(|inner| self.kustomization(&inner, namespace, depth + 1));
            }
            if purpose == Use::Plugin {
                let files = self.resources.split_off(first_resource);
                let documents: Vec<_> = files.iter().flat_map(|file| self.library.documents(file)).collect();
                self.other_files.extend(files);
                self.settings(parent, purpose, written, &documents, depth).then_some(())?;
            }
            // The copy has no links, so the path must name the folder itself.
            let relative = pathdiff::diff_paths(&real, &parent.folder)?;
            return Some(Node::string(&format!("./{}", relative.display()), &written.span));
        }
        if real.is_file() && self.staged.insert(copy.clone()) {
            self.attempt(
                copy.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::copy(&real, &copy).map(drop)),
            );
        }
        if purpose == Use::Resource {
            self.resources.push(real);
            return Some(written.clone());
        }
        let documents =
            if purpose == Use::Data { vec![self.library.text(&real)] } else { self.library.documents(&real) };
        self.other_files.push(real);
        self.settings(parent, purpose, written, &documents, depth).then(|| written.clone())
    }

    /// Takes note of a patch, of data, or of a plugin's settings and the files that those name. False to leave it out.
    fn settings(
        &mut self,
        parent: &Kustomization,
        purpose: Use,
        written: &Node,
        documents: &[Node],
        depth: usize,
    ) -> bool {
        for document in documents {
            self.origins.add(document);
            self.mentions_us |= mentions_us(document);
        }
        let is_usable = purpose != Use::Plugin
            || !documents.is_empty() && documents.iter().all(|plugin| self.is_built_in(parent, plugin, depth));
        if !is_usable {
            let subject = format!("a plugin of {}", written.span.source.name);
            self.left_out.push(Unchecked::new(Reason::NotFollowed, subject).at(&written.span.point()));
        }
        is_usable
    }

    fn is_built_in(&mut self, parent: &Kustomization, plugin: &Node, depth: usize) -> bool {
        let mut is_usable = plugin.text_at("apiVersion") == Some("builtin")
            && plugin.text_at("kind") != Some("HelmChartInflationGenerator");
        rewrite_paths(plugin, &mut |purpose, written| {
            let purpose = if purpose == Use::Patch || plugin.mentions("Patch") { Use::Patch } else { Use::Data };
            is_usable = is_usable && self.take(parent, purpose, written, None, depth + 1).is_some();
            Some(written.clone())
        });
        is_usable
    }

    /// Keeps the first error, since the walk over a kustomization cannot stop halfway.
    fn attempt(&mut self, outcome: io::Result<()>) {
        self.error = self.error.take().or(outcome.err());
    }
}
