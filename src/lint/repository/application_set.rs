//! The Applications of an ApplicationSet whose generators need no cluster: list, git, and a matrix of those.

use std::collections::BTreeMap;
use std::path::Path;

use globset::GlobBuilder;

use super::checkout::{Checkout, RepositoryRef};
use super::delivery::Followed;
use crate::lint::read::{Manifest, Node, files};
use crate::lint::template::replace_expressions;
use crate::lint::unchecked::{Reason, Unchecked};

/// A matrix multiplies, and each Application is a build.
const MAX_APPLICATIONS: usize = 5000;

/// By dotted name, as in `path.basename`.
type Parameters = BTreeMap<String, String>;

/// The part of each git generator's pattern that comes before its first wildcard.
pub fn declared(set: &Manifest) -> Vec<(RepositoryRef, Node)> {
    let generators = set.root.items_at("spec.generators").iter();
    let generators = generators.flat_map(|generator| generator.items_at("matrix.generators").iter().chain([generator]));
    let gits = generators.filter_map(|generator| generator.get("git"));
    gits.flat_map(|git| {
        patterns(git).filter_map(|item| Some((RepositoryRef::of_argo(git), fixed_part(item.get("path")?))))
    })
    .collect()
}

pub fn generate(checkout: &Checkout, set: &Manifest, followed: &mut Followed) -> Vec<Manifest> {
    let Some(template) = set.root.given("spec.template") else { return Vec::new() };
    let template = template.with_given("apiVersion", set.root.get("apiVersion")).with_text("kind", "Application");
    let template = template.with_given("metadata.namespace", set.root.given("metadata.namespace"));
    let generators = set.root.items_at("spec.generators");
    let mut is_whole = set.root.given("spec.templatePatch").is_none() && !generators.is_empty();
    let mut applications = Vec::new();
    for generator in generators {
        let generated = parameters(checkout, generator);
        followed.unchecked.extend(generator.given("git.revision").and_then(|it| checkout.other_revision(it, set)));
        is_whole &= generated.is_some();
        // With no parameters, whatever the template spells out is still followed.
        let generated = generated.unwrap_or_else(|| vec![Parameters::new()]);
        applications.extend(generated.iter().map(|parameters| set.with_root(fill(&template, parameters))));
    }
    if !is_whole {
        followed.is_open = true;
        let unchecked = Unchecked::new(Reason::NotFollowed, set.label()).at(&set.place());
        followed.unchecked.push(unchecked.mentioning_us(set.mentions_us()));
    }
    applications
}

/// `None` for a generator that files cannot answer.
fn parameters(checkout: &Checkout, generator: &Node) -> Option<Vec<Parameters>> {
    let [only] = generator.entries() else { return None };
    let settings = Some(&only.node).filter(|it| it.given("template").or(it.given("elementsYaml")).is_none())?;
    let generated = match (&*only.key, settings.items_at("generators")) {
        ("list", _) => settings.items_at("elements").iter().map(|element| flatten("", element)).collect(),
        ("git", _) => from_git(checkout, settings)?,
        ("matrix", [outer, inner]) => {
            let mut product = Vec::new();
            for first in parameters(checkout, outer)? {
                let seconds =
                    parameters(checkout, &fill(inner, &first)).filter(|_| product.len() <= MAX_APPLICATIONS)?;
                product.extend(seconds.into_iter().map(|second| second.into_iter().chain(first.clone()).collect()));
            }
            product
        }
        _ => return None,
    };
    (generated.len() <= MAX_APPLICATIONS).then_some(generated)
}

fn patterns(git: &Node) -> impl Iterator<Item = &Node> {
    git.items_at("directories").iter().chain(git.items_at("files"))
}

fn fixed_part(pattern: &Node) -> Node {
    let fixed = pattern.text().unwrap_or_default().split('/').take_while(|part| !part.contains(['*', '?', '[', '{']));
    Node::string(&fixed.collect::<Vec<_>>().join("/"), &pattern.span)
}

fn from_git(checkout: &Checkout, git: &Node) -> Option<Vec<Parameters>> {
    let wants_folders = git.given("directories").is_some();
    let glob = |item: &Node| {
        let pattern = item.word_at("path").filter(|pattern| !pattern.contains("{{"))?.trim_start_matches("./");
        // The file generator's `*` crosses folders, unless Argo CD is told otherwise.
        Some(GlobBuilder::new(pattern).literal_separator(wants_folders).build().ok()?.compile_matcher())
    };
    let (excluded, included): (Vec<_>, Vec<_>) = patterns(git).partition(|item| item.is_true_at("exclude"));
    let excluded = excluded.into_iter().map(glob).collect::<Option<Vec<_>>>()?;
    let mut found = BTreeMap::new();
    for item in included {
        let (pattern, start) = (glob(item)?, fixed_part(item.get("path")?));
        let root = Some(checkout.root(&start)).filter(|_| checkout.is_own(&RepositoryRef::of_argo(git), &start))?;
        let Some(start) = checkout.find(&start) else { continue };
        for entry in files::walker(&start).hidden(wants_folders).build().flatten() {
            let Ok(path) = entry.path().strip_prefix(&root) else { continue };
            let is_wanted = entry.path().is_dir() == wants_folders && entry.path() != root;
            if is_wanted && pattern.is_match(path) && !excluded.iter().any(|it| it.is_match(path)) {
                found.insert(path.to_owned(), entry.path().to_owned());
            }
        }
    }
    let prefix = git.word_at("pathParamPrefix").map_or("path".to_owned(), |prefix| format!("{prefix}.path"));
    let mut generated = Vec::new();
    for (path, on_disk) in found {
        if wants_folders {
            generated.push(path_parameters(&prefix, &path));
            continue;
        }
        let mut place = path_parameters(&prefix, path.parent()?);
        place.insert(format!("{prefix}.filename"), path.file_name()?.to_string_lossy().into_owned());
        for document in checkout.library.documents(&on_disk) {
            let sets = if document.is_map() { std::slice::from_ref(&document) } else { document.items() };
            generated.extend(sets.iter().map(|set| flatten("", set).into_iter().chain(place.clone()).collect()));
        }
    }
    for parameters in &mut generated {
        let values = git.given("values").map(|values| flatten("values.", &fill(values, parameters)));
        parameters.extend(values.into_iter().flatten());
    }
    Some(generated)
}

fn path_parameters(prefix: &str, folder: &Path) -> Parameters {
    let segments: Vec<_> = folder.iter().map(|segment| segment.to_string_lossy().into_owned()).collect();
    let (path, basename) = (segments.join("/"), segments.last().cloned().unwrap_or_default());
    let normalized = basename.to_lowercase().replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "-");
    let named = [("", path.clone()), (".path", path), (".basename", basename), (".basenameNormalized", normalized)];
    let named = named.into_iter().map(|(name, value)| (format!("{prefix}{name}"), value));
    let numbered = segments.into_iter().enumerate().flat_map(|(index, segment)| {
        [(format!("{prefix}[{index}]"), segment.clone()), (format!("index .{prefix}.segments {index}"), segment)]
    });
    named.chain(numbered).collect()
}

fn flatten(prefix: &str, map: &Node) -> Parameters {
    let entries = map.entries().iter().flat_map(|entry| match entry.node.text() {
        Some(text) => Parameters::from([(format!("{prefix}{}", entry.key), text.to_owned())]),
        None => flatten(&format!("{prefix}{}.", entry.key), &entry.node),
    });
    entries.collect()
}

/// An expression that is more than a parameter's name stays, and is unknown.
fn fill(template: &Node, parameters: &Parameters) -> Node {
    template.map_scalars(&mut |scalar| {
        let filled =
            replace_expressions(scalar.text()?, |_, name| parameters.get(name.trim_start_matches('.')).cloned());
        Some(Node::string(&filled?, &scalar.span))
    })
}
