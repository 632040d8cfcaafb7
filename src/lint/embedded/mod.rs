//! Routes, Ingresses, Services and our keys inside other documents: a chart's values, a patch, another operator's
//! resource. No chart is at hand, so they are known by their shape.

mod names;
mod owner;
mod route;
mod section;
mod service;
mod template;

use std::collections::HashSet;
use std::rc::Rc;

pub use self::names::make_names_unique;
pub use self::owner::Embedder;
use self::section::{Step, ValuesSection};
use super::read::limits::NESTED_STRINGS;
use super::read::manifest::{mentions_us, usual_version};
use super::read::node::typed;
use super::read::trace::json_patch_entry;
use super::read::{Context, DocumentRole, Manifest, MapEntry, Node, Standing, yaml};
use super::variables::Leftovers;
use crate::api::Kind;
use crate::api::names::PREFIX;

/// Their resources hold patterns that objects are matched against, not annotations.
const POLICY_ENGINES: [&str; 4] = ["kyverno.io", "gatekeeper.sh", "kubewarden.io", "admissionregistration.k8s.io"];

#[derive(Default)]
pub struct Found {
    /// Keys whose object cannot be told are here as patches.
    pub objects: Vec<Manifest>,
    /// Our keys where nothing reads them, each with a phrase for where that is.
    pub misplaced: Vec<(MapEntry, String)>,
    /// Something mentions us or a route, but no object could be made of it.
    pub has_rest: bool,
}

pub fn in_values(owner: &Embedder, values: &Node) -> Found {
    let mut search = Search::new(owner, values);
    search.node(values, owner.manifest.standing);
    search.found
}

/// Searches a document of any kind, apart from what the rules for our own kinds read.
pub fn in_document(manifest: &Manifest) -> Found {
    let (root, role) = (&manifest.root, manifest.role());
    // A whole path would differ between the two sides of a comparison.
    let file_name = manifest.file().file_name().filter(|_| manifest.name().is_empty());
    let label = file_name.map_or_else(|| manifest.label(), |name| name.to_string_lossy().into_owned());
    let name = root.word_at("metadata.name").unwrap_or("{{ .Release.Name }}");
    let owner = Embedder { manifest, label: &label, name, namespace: root.given("metadata.namespace") };
    if role == DocumentRole::Values {
        // Nothing says which chart takes these values, or with which others.
        let context = Rc::new(Context { is_incomplete: true, ..(*manifest.context).clone() });
        return in_values(&Embedder { manifest: &Manifest { context, ..manifest.clone() }, ..owner }, root);
    }
    if manifest.is_stored() || manifest.written_kind() == "Secret" {
        return Found::default();
    }
    if POLICY_ENGINES.iter().any(|group| manifest.group().ends_with(group)) {
        return Found { has_rest: manifest.mentions_us(), ..Found::default() };
    }
    let mut search = Search::new(&owner, root.get("spec.values").unwrap_or(root));
    if manifest.kind().is_none_or(|kind| kind == Kind::Namespace) {
        search.misplace(manifest.annotations(), &format!("on kind {}", manifest.written_kind()));
    }
    if !manifest.kind().is_some_and(Kind::is_ours) {
        let is_known = |entry: &&MapEntry| !manifest.context.backends.carriers.kinds_taking(&entry.key).is_empty();
        search.misplace(root.entries_at("metadata").iter().filter(is_known), "outside annotations");
        // The rules for auto-routes have their own word on a route's label.
        let labels = root.entries_at("metadata.labels").iter().filter(|_| manifest.kind() != Some(Kind::HttpRoute));
        search.misplace(labels.filter(is_known), "as a label");
    }
    let is_read_whole = manifest.kind().is_some_and(|kind| kind != Kind::Gateway);
    if !is_read_whole && !manifest.written_kind().ends_with("Route") {
        search.trail.push(Step { key: manifest.written_kind().into(), node: root.clone() });
        search.entries(root, &["metadata", "status"], manifest.standing);
    }
    search.found
}

struct Search<'a> {
    owner: &'a Embedder<'a>,
    values: &'a Node,
    context: Rc<Context>,
    /// The keys that lead to the node at hand.
    trail: Vec<Step>,
    strings: usize,
    names: HashSet<(Kind, String)>,
    found: Found,
}

impl<'a> Search<'a> {
    fn new(owner: &'a Embedder<'a>, values: &'a Node) -> Self {
        // app-template refuses an annotation that is no string. Other charts may quote it.
        let is_app_template = owner.manifest.root.mentions("app-template") || values.get("controllers").is_some();
        let context = Context {
            inferred_from: Some(owner.label.into()),
            is_template: true,
            may_be_quoted: !is_app_template,
            ..(*owner.manifest.context).clone()
        };
        let (trail, names, found) = Default::default();
        Self { owner, values, context: context.into(), trail, strings: 0, names, found }
    }

    fn node(&mut self, node: &Node, standing: Standing) {
        if node.is_map() {
            return self.map(node, standing);
        }
        node.items().iter().for_each(|item| self.node(item, standing));
        let Some(text) = node.text().filter(|text| text.contains([':', '\n'])) else { return };
        if self.strings < NESTED_STRINGS && (mentions_us(node) || text.contains("parentRefs")) {
            let documents = yaml::embedded(node);
            self.found.has_rest |= documents.is_empty();
            self.strings += 1;
            documents.iter().filter(|it| it.text().is_none()).for_each(|document| self.node(document, standing));
            self.strings -= 1;
        }
    }

    fn entries(&mut self, map: &Node, except: &[&str], standing: Standing) {
        for entry in map.entries().iter().filter(|entry| !except.contains(&&*entry.key)) {
            let is_patch = entry.key.starts_with("patch") || &*entry.key == "postRenderers";
            self.trail.push(Step { key: entry.key.clone(), node: entry.node.clone() });
            self.node(&entry.node, if is_patch { Standing::Patch } else { standing });
            self.trail.pop();
        }
    }

    fn map(&mut self, map: &Node, standing: Standing) {
        let standing = if standing == Standing::Whole && self.is_off(map) { Standing::Unapplied } else { standing };
        if let Some(entry) = json_patch_entry(map) {
            let (path, length) = (map.text_at("path").unwrap_or_default(), self.trail.len());
            let parents = path.rsplit_once('/').unwrap_or_default().0.split('/');
            self.trail.extend(parents.take(8).map(|key| Step { key: key.into(), node: map.clone() }));
            self.keys_or_entries(&Node::map([entry], &map.span), Standing::Patch);
            return self.trail.truncate(length);
        }
        let annotations = ["annotations", "metadata.annotations"].iter().find_map(|field| map.given(field));
        let annotations = annotations.map(as_mapping);
        let body = map.get("spec").filter(|spec| spec.is_map()).unwrap_or(map);
        match self.object(map, body, annotations.as_ref()) {
            Some((kind, object)) => {
                self.add(kind, object.with_given("metadata.annotations", annotations.as_ref()), standing);
                self.entries(map, &["annotations", "metadata", "spec", "serviceAnnotations"], standing);
            }
            None if map.word_at("apiVersion").is_some() => {
                self.trail.push(Step { key: map.text_at("kind").unwrap_or_default().into(), node: map.clone() });
                self.keys_or_entries(map, standing);
                self.trail.pop();
            }
            None => self.keys_or_entries(map, standing),
        }
    }

    /// The object that a mapping describes, without its annotations.
    fn object(&self, map: &Node, body: &Node, annotations: Option<&Node>) -> Option<(Kind, Node)> {
        if let Some(api_version) = map.word_at("apiVersion")
            && let Some(kind) = Kind::of(api_version, map.text_at("kind")?, &self.context.backends.kinds)
        {
            // app-template's raw resources have one `spec` inside another.
            let object = Node::empty(&map.span).with_given("metadata", map.given("metadata"));
            return Some((kind, object.with_given("spec", map.given("spec.spec").or(map.given("spec")))));
        }
        let is_ours = annotations.is_some_and(has_our_keys);
        if let Some(route) = route::gateway_route(map, body, &self.trail, is_ours) {
            return Some(route);
        }
        let is_ours = is_ours || self.context.backends.carriers.has_class(body.text_at("loadBalancerClass"));
        if !is_ours {
            let annotations = map.given("serviceAnnotations").map(as_mapping).filter(has_our_keys)?;
            let service = self.service(&Node::empty(&map.span), body, Some(&annotations));
            return Some((Kind::Service, service.with("metadata.annotations", annotations)));
        }
        match ValuesSection::of(&self.trail) {
            ValuesSection::Ingress => Some((Kind::Ingress, route::ingress(body)?)),
            ValuesSection::Service => Some((Kind::Service, self.service(map, body, annotations))),
            ValuesSection::Unknown if body.text_at("type") == Some("LoadBalancer") => {
                Some((Kind::Service, self.service(map, body, annotations)))
            }
            _ => None,
        }
    }

    fn service(&self, map: &Node, body: &Node, annotations: Option<&Node>) -> Node {
        let name = service::name(map, &self.trail, self.values, self.owner.name, |other| !self.is_off(other));
        let spec =
            service::spec(body, annotations, &self.trail, &self.context.backends.carriers, |port| !self.is_off(port));
        Node::empty(&map.span).with_text("metadata.name", &name).with("spec", spec)
    }

    fn keys_or_entries(&mut self, map: &Node, standing: Standing) {
        if has_our_keys(map) {
            self.loose_keys(map);
        }
        self.entries(map, &[], standing);
    }

    /// Our keys in a mapping that belongs to no object that can be told.
    fn loose_keys(&mut self, map: &Node) {
        let under = self.trail.last().map(|step| step.key.to_lowercase()).unwrap_or_default();
        let backends = self.context.backends;
        let kinds_taking = |key: &str| backends.carriers.kinds_taking(key);
        let known = || map.entries().iter().filter(|entry| !kinds_taking(&entry.key).is_empty());
        let is_selector = under.ends_with("selector") || under == "matchlabels";
        if is_selector || !under.ends_with("annotations") && known().next().is_none() {
            return;
        }
        match ValuesSection::of(&self.trail) {
            _ if under.ends_with("labels") => self.misplace(known(), "as a label"),
            ValuesSection::Unread => self.misplace(map.entries(), &ValuesSection::describe(&self.trail)),
            _ => {
                self.found.has_rest = true;
                // Each key is checked on a kind that takes it, and a misspelt one on that of its neighbours.
                let narrowest = known().map(|entry| kinds_taking(&entry.key)).min_by_key(|kinds| kinds.len());
                let usual = narrowest.and_then(<[Kind]>::first).copied().unwrap_or(Kind::Service);
                let kind_for = |key: &str| match kinds_taking(key) {
                    kinds @ [first, ..] if !kinds.contains(&usual) => *first,
                    _ => usual,
                };
                for kind in backends.every_kind() {
                    let keys = map.keeping(|key| key.starts_with(PREFIX) && kind_for(key) == kind);
                    if !keys.entries().is_empty() {
                        self.add(kind, Node::empty(&map.span).with("metadata.annotations", keys), Standing::Patch);
                    }
                }
            }
        }
    }

    fn misplace<'e>(&mut self, entries: impl IntoIterator<Item = &'e MapEntry>, on: &str) {
        let ours = entries.into_iter().filter(|entry| entry.key.starts_with(PREFIX));
        self.found.misplaced.extend(ours.map(|entry| (entry.clone(), on.to_owned())));
    }

    fn add(&mut self, kind: Kind, object: Node, standing: Standing) {
        let object = template::resolve(&object, self.owner, self.values);
        let wanted = object.word_at("metadata.name").unwrap_or(self.owner.name);
        let mut name = wanted.to_owned();
        if standing == Standing::Whole && !self.names.insert((kind, name.clone())) {
            name = format!("{wanted}-{}", self.names.len() + 1);
            self.names.insert((kind, name.clone()));
        }
        let root = (object.with_text("apiVersion", &usual_version(kind)).with_text("kind", kind.as_str()))
            .with_text("metadata.name", &name)
            .with_given("metadata.namespace", object.given("metadata.namespace").or(self.owner.namespace));
        self.found
            .objects
            .push(Manifest { standing, ..Manifest::new(root, self.owner.manifest.quoting, &self.context) });
    }

    fn is_off(&self, map: &Node) -> bool {
        map.get("enabled").is_some_and(|switch| {
            let filled = self.owner.manifest.variables().map(|it| it.fill(switch, &mut Leftovers::new()));
            filled.as_ref().unwrap_or(switch).text().is_some_and(|text| typed(text) == false)
        })
    }
}

fn has_our_keys(map: &Node) -> bool {
    map.entries().iter().any(|entry| entry.key.starts_with(PREFIX))
}

/// Some charts take annotations as a block of text.
fn as_mapping(annotations: &Node) -> Node {
    let parsed = annotations.text().and_then(|_| yaml::embedded(annotations).into_iter().find(Node::is_map));
    parsed.unwrap_or_else(|| if annotations.is_map() { annotations.clone() } else { Node::empty(&annotations.span) })
}
