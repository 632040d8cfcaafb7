//! One cluster's objects, while the builds that make them come in.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Cluster;
use super::built::Built;
use super::delivery::Applier;
use super::release::{Release, UNKNOWN_NAMESPACE};
use super::store::{ConfigStore, StoredConfig};
use crate::api::Kind;
use crate::lint::Options;
use crate::lint::embedded::{self, Found};
use crate::lint::read::{Context, DocumentRole, Library, Manifest, Standing};
use crate::lint::unchecked::{Reason, Unchecked};
use crate::lint::variables::Leftovers;

#[derive(Default)]
pub struct Gathering {
    pub cluster: Cluster,
    pub store: ConfigStore,
    /// A resource that is outside the input, or that does not build, may patch any variable into what it applies.
    pub has_unseen_patches: bool,
    /// From roots. A file that a controller turns out to apply counts only as that one applies it.
    provisional: Vec<Manifest>,
    applied_files: HashSet<PathBuf>,
}

impl Gathering {
    /// What the objects of one build share.
    pub fn context(&self, applier: Option<&Applier>, folder: Option<&Path>, options: &Options) -> Rc<Context> {
        let is_rendering = options.renderer.is_some();
        let mut variables = match applier {
            Some(applier) => {
                self.store.variables(applier, &options.variables, is_rendering && !self.has_unseen_patches)
            }
            None => options.variables.clone(),
        };
        variables.leave(&[UNKNOWN_NAMESPACE.into()].into());
        Rc::new(Context {
            variables: (!options.rendered).then(|| variables.into()),
            folder: folder.map(Rc::from),
            is_unrendered: !is_rendering && folder.is_some(),
            ..Context::new(options.backends)
        })
    }

    /// Takes a build's objects, and adds to what it leaves open. Gives back the charts that it asks for.
    pub fn take(
        &mut self,
        built: &mut Built,
        applier: Option<&Applier>,
        context: &Context,
        library: &Library,
    ) -> Vec<Manifest> {
        let (mut objects, mut charts) = (Vec::new(), Vec::new());
        for release in &built.releases {
            objects.extend(self.infer(release, applier, context, library));
        }
        for mut manifest in std::mem::take(&mut built.manifests) {
            match manifest.role() {
                DocumentRole::Settings | DocumentRole::FluxSource if manifest.root.mentions("$") => {
                    let mut leftovers = Leftovers::new();
                    if let Some(variables) = manifest.variables() {
                        manifest.root = variables.fill(&manifest.root, &mut leftovers);
                    }
                    self.store.insert(StoredConfig { manifest, leftovers, is_final: true });
                }
                DocumentRole::HelmRelease | DocumentRole::HelmChart => charts.push(manifest),
                DocumentRole::Values | DocumentRole::Foreign | DocumentRole::Object(_) => {
                    let found = embedded::in_document(&manifest);
                    let unchecked = left_open(&manifest, &found);
                    built.is_open |= unchecked.as_ref().is_some_and(|it| it.reason == Reason::NotFollowed);
                    built.unchecked.extend(unchecked);
                    objects.extend(self.accept(found).into_iter().chain(manifest.kind().is_some().then_some(manifest)));
                }
                DocumentRole::TrafficPolicy | DocumentRole::ProxySettings => objects.push(manifest),
                _ => {}
            }
        }
        self.cluster.has_gaps |= built.unchecked.iter().any(|it| it.reason == Reason::BuildFailed && it.mentions_us);
        if applier.is_some() {
            self.applied_files.extend(built.files.iter().map(|(path, _)| path.clone()));
            self.cluster.manifests.append(&mut objects);
        } else {
            self.provisional.append(&mut objects);
        }
        charts
    }

    pub fn finish(self) -> Cluster {
        let Self { mut cluster, provisional: mut manifests, applied_files, .. } = self;
        manifests.retain(|manifest| !applied_files.contains(manifest.file()));
        manifests.append(&mut cluster.manifests);
        embedded::make_names_unique(&mut manifests);
        Cluster { manifests, ..cluster }
    }

    fn infer(
        &mut self,
        release: &Release,
        applier: Option<&Applier>,
        of_build: &Context,
        library: &Library,
    ) -> Vec<Manifest> {
        let mut context = Context { altered_by: release.manifest.context.altered_by.clone(), ..of_build.clone() };
        // A HelmRelease's values are filled in by whatever applies the HelmRelease.
        if let Some(variables) = release.manifest.variables() {
            let mut variables = variables.clone();
            if let Some(leftovers) = applier.map(|applier| &applier.leftovers).filter(|it| !it.is_empty()) {
                Rc::make_mut(&mut variables).leave(leftovers);
            }
            context.variables = Some(variables);
        }
        let mut objects = self.accept(release.infer(library, context));
        for object in objects.iter_mut().filter(|object| object.standing == Standing::Whole) {
            applier.into_iter().for_each(|applier| applier.finish(object));
        }
        objects
    }

    fn accept(&mut self, found: Found) -> Vec<Manifest> {
        // Keys of a Gateway or tunnel that no object could be made of: what others refer to may well exist.
        let is_referred_to = |it: &Manifest| {
            it.standing == Standing::Patch && it.kind().is_some_and(|kind| kind != Kind::Service && !kind.is_route())
        };
        self.cluster.has_gaps |= found.objects.iter().any(is_referred_to);
        found.objects
    }
}

/// For a document of which only another program knows what becomes.
fn left_open(manifest: &Manifest, found: &Found) -> Option<Unchecked> {
    let reason = match manifest.role() {
        DocumentRole::Values => Reason::UnrenderedChart,
        _ if manifest.written_kind() == "ResourceSet" => Reason::NotFollowed,
        _ if found.has_rest || !found.objects.is_empty() => Reason::Inferred,
        _ => return None,
    };
    Some(Unchecked::new(reason, manifest.label()).at(&manifest.place()).mentioning_us(manifest.mentions_us()))
}
