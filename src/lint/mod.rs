//! Runs the core over files instead of a cluster, and reports what it finds and what it cannot tell.

mod alone;
mod assume;
pub mod changes;
mod doubt;
mod embedded;
mod envoy;
mod exposure;
mod fill;
pub mod format;
mod inventory;
mod judge;
mod merging;
mod options;
mod read;
mod render;
mod report;
mod repository;
mod schema;
mod template;
mod unchecked;
mod unknown;
pub mod variables;

use std::collections::HashSet;
use std::path::PathBuf;

use self::inventory::Inventory;
use self::judge::Scope;
pub use self::options::Options;
use self::read::Library;
pub use self::read::plain::{objects, objects_in};
pub use self::render::Renderer;
pub use self::report::CheckReport;
use self::repository::Cluster;
pub use self::schema::Schemas;
use self::unchecked::{Reason, Unchecked};

/// Checks files, folders and `-`. Folders are searched without entering `skip`.
pub fn check(paths: &[PathBuf], skip: &[PathBuf], options: &Options) -> anyhow::Result<CheckReport> {
    let mut report = CheckReport::default();
    let library =
        Library::open(paths, &[skip, &options.exclude].concat(), options.renderer.is_some(), options.backends)?;
    let (clusters, usage) = repository::clusters(&library, options, &mut report)?;
    let subject = if let [only] = &library.inputs[..] { library.name(only) } else { "the input".into() };
    report.files = library.inputs.len();

    let files = library.into_files();
    let holds_objects = files.values().any(|file| file.holds_objects);
    alone::check(files, &usage, options, &mut report);
    judge_each(clusters, options, &mut report);
    if !holds_objects && report.objects == 0 && report.unchecked.is_empty() {
        report.unchecked.push(Unchecked::new(Reason::NoObjects, &*subject));
    }
    report.sort();
    Ok(report)
}

fn judge_each(mut clusters: Vec<Cluster>, options: &Options, report: &mut CheckReport) {
    // A cluster that only hands work to others, as Argo CD's own may, has nothing to be named for.
    if clusters.iter().any(|cluster| !cluster.manifests.is_empty()) {
        clusters.retain(|cluster| !cluster.manifests.is_empty());
    }
    clusters.sort_by(|a, b| a.name.cmp(&b.name));
    let are_named = options.renderer.is_some() || clusters.len() > 1;
    let guessed = clusters.iter().filter(|cluster| cluster.is_guess).flat_map(|cluster| &cluster.manifests);
    // Nothing refers to a route, so none can be missing.
    let referable = guessed.filter(|manifest| manifest.matters() && !manifest.kind().is_some_and(|it| it.is_route()));
    let defined: HashSet<_> = referable.map(read::Manifest::label).collect();
    for Cluster { name, manifests, is_guess, has_gaps } in clusters {
        report.clusters.extend(are_named.then(|| name.clone()));
        let scope =
            Scope { cluster: are_named.then_some(&name), has_gaps, defined_elsewhere: is_guess.then_some(&defined) };
        let inventory = Inventory::take(manifests, options, report);
        judge::judge(inventory, &scope, options, report);
    }
}
