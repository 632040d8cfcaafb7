//! The shape of `src`: no circles, layers in order, a pure core, and one meaning for each type's name.

mod tree;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use tree::{Target, Tree};

/// A module may import from itself and from earlier rows.
const LAYERS: [&[&str]; 13] = [
    &["api"],
    &["finding"],
    &["model"],
    &["source"],
    &["plan"],
    &["render"],
    &["listen", "telemetry", "backoff"],
    &["remote", "cluster", "lint"],
    &["webhook"],
    &["reconcile", "doctor"],
    &["backend"],
    &["operator"],
    &["cli", "fuzzing", "lib", "main"],
];
/// The imports that are allowed within a row.
const SIDEWAYS: [(&str, &str); 2] = [("telemetry", "listen"), ("lib", "cli")];
const CORE: [&str; 6] = ["api", "finding", "model", "source", "plan", "render"];
const PURE_IN_A_BACKEND: [&str; 3] = ["api", "rules", "render"];
/// Looked for in each path, written in full between `::` and `::`.
const IMPURE: [&str; 12] = [
    "::tokio::",
    "::reqwest::",
    "::clap::",
    "::std::fs::",
    "::std::net::Tcp",
    "::Instant::",
    "::SystemTime::",
    "::Timestamp::now::",
    "::kube::Client::",
    "::kube::client::",
    "::kube::Api::",
    "::kube::api::Api::",
];
/// Each command and each group of flags has one, and it is always written with its module.
const SHARED_NAMES: [&str; 2] = ["Args", "Flags"];
/// Looked for in lower case, in every name and text.
const TOWONELS_WORDS: [&str; 4] = ["hub", "invite", "towoneltunnel", "towonelagent"];
/// The code table explains every back end's codes, and a released message names the TowonelAgent as a way out.
const MAY_NAME_A_BACKEND: [&str; 2] = ["finding/code.rs", "model/hostname.rs"];

fn source() -> Tree {
    Tree::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))
}

#[track_caller]
fn assert_none(advice: &str, faults: impl IntoIterator<Item = String>) {
    let faults = Vec::from_iter(BTreeSet::from_iter(faults));
    assert!(faults.is_empty(), "{advice}:\n  {}\n", faults.join("\n  "));
}

/// The folder or file of `src` that a file belongs to.
fn top(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap_or(file)
}

/// The back end that a file belongs to, and whether it is in a pure part of it.
fn backend(file: &str) -> Option<(&str, bool)> {
    let (name, inside) = file.strip_prefix("backend/")?.split_once('/')?;
    Some((name, PURE_IN_A_BACKEND.contains(&top(inside))))
}

fn row(file: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&top(file)))
}

fn may_import(from: &str, to: &str) -> bool {
    match (backend(from), backend(to)) {
        (Some((own, from_pure)), Some((other, to_pure))) => own == other && (to_pure || !from_pure),
        (Some((_, true)), None) => CORE.contains(&top(to)),
        (None, Some(_)) => from == "backend/mod.rs",
        _ => top(from) == top(to) || row(to) < row(from) || SIDEWAYS.contains(&(top(from), top(to))),
    }
}

/// For each file, the other files whose items it uses.
type Graph<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// The shortest way from `start` to each file that it reaches. The way to itself is a circle.
fn ways<'a>(graph: &Graph<'a>, start: &'a str) -> BTreeMap<&'a str, Vec<&'a str>> {
    let (mut ways, mut queue) = (BTreeMap::new(), VecDeque::from([(start, vec![start])]));
    while let Some((file, way)) = queue.pop_front() {
        for &next in &graph[file] {
            ways.entry(next).or_insert_with(|| {
                let longer = [&way[..], &[next]].concat();
                queue.push_back((next, longer.clone()));
                longer
            });
        }
    }
    ways
}

/// A shortest circle of each tangle, which is a set of files that all reach each other.
fn circles(tree: &Tree) -> Vec<String> {
    let mut graph = Graph::new();
    for (module, file) in &tree.0 {
        let used = file.paths.iter().filter_map(|path| match tree.resolve(module, path) {
            Target::Item { defined_in, .. } if defined_in != *module => Some(&*tree.0[&defined_in].name),
            _ => None,
        });
        graph.insert(&file.name, used.collect());
    }
    let ways: BTreeMap<_, _> = graph.keys().map(|&file| (file, ways(&graph, file))).collect();
    let tangle_of = |file| ways[file].keys().copied().filter(|other| ways[other].contains_key(file)).collect();
    let tangles: BTreeSet<Vec<&str>> = graph.keys().map(tangle_of).collect();
    let describe = |tangle: Vec<&str>| {
        let circle = tangle.iter().map(|&file| &ways[file][file]).min_by_key(|circle| circle.len())?;
        Some(format!("{} (among {})", circle.join(" -> "), tangle.join(", ")))
    };
    tangles.into_iter().filter_map(describe).collect()
}

#[test]
fn no_files_import_in_a_circle() {
    assert_none("move what these files share to a file of its own", circles(&source()));
}

#[test]
fn a_circle_is_seen_through_a_re_export() -> std::io::Result<()> {
    for re_export in ["pub use egg::Egg;", "pub use self::egg::*;"] {
        let folder = tempfile::tempdir()?;
        fs::create_dir(folder.path().join("nest"))?;
        for (name, text) in [
            ("main.rs", ""),
            ("lib.rs", "mod hen; mod nest;"),
            ("hen.rs", "use crate::nest::{self}; pub fn lay() -> nest::Egg {}"),
            ("nest/mod.rs", &format!("mod egg; {re_export}")),
            ("nest/egg.rs", "pub struct Egg; fn hatch() { vec![super::super::hen::lay()]; }"),
        ] {
            fs::write(folder.path().join(name), text)?;
        }
        let found = circles(&Tree::read(folder.path()));
        assert_eq!(found, ["hen.rs -> nest/egg.rs -> hen.rs (among hen.rs, nest/egg.rs)"], "{re_export}");
    }
    Ok(())
}

/// A method is called without an import, so one in another file could hide a circle.
#[test]
fn methods_stand_in_the_file_of_their_type() {
    let (tree, mut faults) = (source(), Vec::new());
    for (module, file) in &tree.0 {
        for name in &file.inherent_impls {
            if let Target::Item { defined_in, .. } = tree.resolve(module, name)
                && defined_in != *module
            {
                faults.push(format!("{} has `impl {name}`, a type of {}", file.name, tree.0[&defined_in].name));
            }
        }
    }
    assert_none("move these methods to their type, or make them functions", faults);
}

#[test]
fn imports_follow_the_layers() {
    let (tree, mut faults) = (source(), Vec::new());
    for (module, file) in &tree.0 {
        faults.extend(row(&file.name).is_none().then(|| format!("{} is in no row", file.name)));
        for path in file.paths.iter().chain(&file.re_exports) {
            if let Target::Item { named_in: other, .. } | Target::Module(other) = tree.resolve(module, path)
                && !may_import(&file.name, &tree.0[&other].name)
            {
                faults.push(format!("{} imports from {}", file.name, tree.0[&other].name));
            }
        }
    }
    assert_none("these break the order of LAYERS, or reach into a back end", faults);
}

#[test]
fn the_core_is_pure() {
    let (tree, mut faults) = (source(), Vec::new());
    let is_pure = |file: &str| CORE.contains(&top(file)) || backend(file).is_some_and(|(_, is_pure)| is_pure);
    for (module, file) in tree.0.iter().filter(|(_, file)| is_pure(&file.name)) {
        faults.extend(file.has_async.then(|| format!("{} uses async", file.name)));
        for path in file.paths.iter().chain(&file.re_exports) {
            if let Target::Foreign(full) = tree.resolve(module, path)
                && IMPURE.iter().any(|impure| format!("::{full}::").contains(impure))
            {
                faults.push(format!("{} uses {full}", file.name));
            }
        }
    }
    assert_none("leave I/O, clocks and flags to the callers of these files", faults);
}

#[test]
fn only_its_folder_speaks_of_a_backend() -> std::io::Result<()> {
    let (tree, mut faults) = (source(), Vec::new());
    let names = tree.0.values().map(|file| &*file.name);
    for name in names.filter(|name| top(name) != "backend" && !MAY_NAME_A_BACKEND.contains(name)) {
        let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name))?.to_lowercase();
        let words = text.split(|c: char| !c.is_alphanumeric());
        let foreign = words.filter(|word| TOWONELS_WORDS.iter().any(|it| word.starts_with(it)));
        faults.extend(foreign.map(|word| format!("{name} says {word}")));
    }
    assert_none("move this behind `Rules` or `Driver`", faults);
    Ok(())
}

#[test]
fn no_two_public_types_share_a_name() {
    let (tree, mut homes) = (source(), BTreeMap::<&str, Vec<&str>>::new());
    for file in tree.0.values().filter(|file| top(&file.name) != "backend") {
        file.public_types.iter().for_each(|name| homes.entry(name).or_default().push(&file.name));
    }
    homes.retain(|name, files| files.len() > 1 && !SHARED_NAMES.contains(name));
    assert_none("rename all but one", homes.iter().map(|(name, files)| format!("{name}: {}", files.join(", "))));
}
