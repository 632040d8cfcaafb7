//! The README and the manual: every YAML example passes, and every link leads somewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const CHART: &str = "charts/towonel-operator";
/// The first key of a file of some other program: a workflow, pre-commit's hooks, a kustomization.
const FOREIGN_KEYS: [&str; 3] = ["on:", "repos:", "resources: ["];

#[derive(Default)]
struct Page {
    /// Each with its line.
    examples: Vec<(usize, String)>,
    links: Vec<String>,
    anchors: BTreeSet<String>,
}

impl Page {
    fn parse(text: &str) -> Page {
        let (mut page, mut words) = (Page::default(), String::new());
        let mut example_at = None;
        for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string())
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                    if matches!(&*language, "yaml" | "yml") =>
                {
                    example_at = Some(text[..range.start].matches('\n').count() + 1);
                    words.clear();
                }
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::Text(text) | Event::Code(text) => words += &text,
                Event::End(TagEnd::CodeBlock) => {
                    page.examples.extend(example_at.take().map(|line| (line, words.clone())))
                }
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&words),
                _ => {}
            }
        }
        page
    }

    /// As GitHub makes it.
    fn add_anchor(&mut self, heading: &str) {
        let stem =
            heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-");
        let mut names = std::iter::once(stem.clone()).chain((1..).map(|count| format!("{stem}-{count}")));
        names.any(|name| self.anchors.insert(name));
    }
}

fn pages() -> BTreeMap<PathBuf, Page> {
    let root = Path::new(ROOT).canonicalize().unwrap();
    let (mut pages, mut pending) = (BTreeMap::new(), vec![root.join("README.md"), root.join("docs")]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "md") {
            pages.insert(path.clone(), Page::parse(&std::fs::read_to_string(path).unwrap()));
        }
    }
    pages
}

/// Anything that is not plainly something else is taken for chart values, so that no example goes unchecked.
fn faults_of(example: &str) -> Vec<String> {
    let documents = match towonel_sandbox::documents(example) {
        Ok(documents) => documents,
        Err(error) => return vec![error.to_string()],
    };
    let report = check("", &[example]);
    // An example may name what another one defines.
    let is_fault = |(code, _): &(String, _)| !code.ends_with("-not-found");
    let advice = report.advice();
    let findings = report.codes().into_iter().zip(advice.lines()).filter(is_fault);
    let mut faults = Vec::from_iter(findings.map(|(code, advice)| format!("{code}: {advice}")));
    for document in &documents {
        let is_other = document.get("apiVersion").is_some() || FOREIGN_KEYS.iter().any(|key| example.starts_with(key));
        let is_fragment = ["metadata", "annotations"].iter().any(|key| document.get(key).is_some());
        let values = if is_other || is_fragment { values_in(document) } else { Some(document) };
        faults.extend(values.and_then(refusal_by_helm));
    }
    faults
}

/// Of a HelmRelease or an Application that installs our chart.
fn values_in(document: &Value) -> Option<&Value> {
    let places = [("/spec/chart/spec/chart", "/spec/values"), ("/spec/source/path", "/spec/source/helm/valuesObject")];
    let (_, values) = places.iter().find(|(chart, _)| document.pointer(chart).is_some_and(|it| it == CHART))?;
    document.pointer(values)
}

fn refusal_by_helm(values: &Value) -> Option<String> {
    let mut helm = Command::new(&*HELM);
    helm.current_dir(ROOT).args(["template", "release", CHART, "--kube-version", "1.34.0", "--values", "-"]);
    let run = Run::of(helm, &values.to_string());
    (run.code != Some(0)).then_some(run.stderr)
}

fn leads_somewhere(link: &str, from: &Path, pages: &BTreeMap<PathBuf, Page>) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { Ok(from.into()) } else { from.with_file_name(file).canonicalize() };
    target.is_ok_and(|it| anchor.is_empty() || pages.get(&it).is_some_and(|page| page.anchors.contains(anchor)))
}

#[test]
fn every_yaml_example_passes() {
    let (mut faults, mut count) = (Vec::new(), 0);
    for (path, page) in pages() {
        for (line, example) in page.examples {
            faults.extend(faults_of(&example).iter().map(|fault| format!("{}:{line}: {fault}", path.display())));
            count += 1;
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count >= 25, "only {count} examples were found");
}

#[test]
fn each_sort_of_example_can_fail() {
    let release = format!("apiVersion: v2\nspec: {{chart: {{spec: {{chart: {CHART}}}}}, values: {{replica: 1}}}}");
    for (example, expected) in [
        ("on: [push", "line 1"),
        (&site("shop", "https://shop.example.com"), "invalid-hostname"),
        (&service("shop", &["hostname: shop.example.com"]), "not-opted-in"),
        ("annotations: {towonel.io/hostnme: shop.example.com}", "unknown-annotation"),
        ("webhook: {enable: false}", "enable"),
        (&release, "replica"),
    ] {
        assert_mentions(&faults_of(example).concat(), &[expected]);
    }
}

#[test]
fn every_relative_link_resolves() {
    let pages = pages();
    let links = pages.iter().flat_map(|(path, page)| page.links.iter().map(move |link| (path, link)));
    let links = Vec::from_iter(links.filter(|(_, link)| !link.contains(':')));
    let broken = Vec::from_iter(links.iter().filter(|(path, link)| !leads_somewhere(link, path, &pages)));
    assert!(broken.is_empty(), "{broken:#?}");
    assert!(links.len() >= 100, "only {} links were found", links.len());

    let readme = Path::new(ROOT).canonicalize().unwrap().join("README.md");
    for link in ["docs/absent.md", "docs/testing.md#absent", "#absent"] {
        assert!(!leads_somewhere(link, &readme, &pages), "{link}");
    }
}
