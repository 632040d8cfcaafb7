//! Manifests to the core's objects, with the faults that only a file can have.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use serde_json::Value as Json;

use super::Options;
use super::envoy::TrafficPolicy;
use super::fill::Filler;
use super::kustomize::Layout;
use super::read::node::Span;
use super::read::{Manifest, Reading};
use super::report::{Location, Report};
use super::schema;
use super::unchecked::Reason;
use super::unknown::Unknowns;
use crate::api::names::{GENERATED_AGENT, STATUS};
use crate::api::{Kind, NamespacedName, Object, ObjectRef};
use crate::finding::{Code, Fault, Finding};
use crate::source::value;

pub struct Inventory {
    /// In the order of the input.
    pub items: Vec<Item>,
    pub traffic_policies: Vec<TrafficPolicy>,
    pub unknowns: Unknowns,
}

pub struct Item {
    pub manifest: Manifest,
    pub reference: ObjectRef,
    /// `None` if it could not be decoded.
    pub object: Option<Object>,
    pub is_patch: bool,
    /// A Gateway's, by which policies select it.
    pub labels: BTreeMap<String, String>,
    pub findings: Vec<Finding>,
}

impl Item {
    /// Whether it can change what is public.
    pub fn matters(&self) -> bool {
        let kind = self.reference.kind;
        let may_be_our_class =
            self.manifest.root.text_at("spec.loadBalancerClass").is_some_and(|class| class.contains('$'));
        kind == Kind::Gateway || kind.is_route() && kind != Kind::Ingress || self.manifest.is_ours() || may_be_our_class
    }

    pub fn locate(&self, field: &str) -> Location {
        self.manifest.location(self.manifest.root.locate(field))
    }
}

impl Inventory {
    pub fn take(reading: Reading, options: &Options, report: &mut Report) -> Self {
        let mut seen = HashSet::new();
        let sources = reading.objects.iter().map(|(_, manifest)| &manifest.source);
        let texts = sources.filter(|source| seen.insert(Rc::as_ptr(source))).map(|source| &*source.text.content);
        let unknowns = Unknowns::avoiding(texts.chain(options.variables.values()));
        let mut taker = Taker { options, report, layout: reading.layout, unknowns };
        let items: Vec<_> = reading.objects.into_iter().map(|(kind, manifest)| taker.item(kind, manifest)).collect();
        taker.note_patches_of_ours(&items);
        let policies = reading.traffic_policies.iter().map(|manifest| taker.render(manifest, true));
        let traffic_policies =
            policies.filter(|it| !it.is_patch).flat_map(|it| serde_json::from_value(it.json)).collect();
        Self { items, traffic_policies, unknowns: taker.unknowns }
    }
}

struct Taker<'a> {
    options: &'a Options,
    report: &'a mut Report,
    layout: Layout,
    unknowns: Unknowns,
}

struct Rendered {
    json: Json,
    is_patch: bool,
    lacks_namespace: bool,
    unsupplied: Vec<(Reason, String, Span)>,
    faults: Vec<(String, Fault)>,
}

impl Taker<'_> {
    fn render(&mut self, manifest: &Manifest, is_namespaced: bool) -> Rendered {
        let path = manifest.source.path.as_deref();
        let placement = path.map(|path| self.layout.place(path)).unwrap_or_default();
        let is_final = self.options.rendered || manifest.is_stored() || manifest.refuses_substitution();
        let mut filler = Filler::new((!is_final).then_some(&self.options.variables), &mut self.unknowns);
        let mut json = filler.object(&manifest.root);
        let imposed = placement.namespace.map(|namespace| filler.text(&namespace, manifest.root.span));
        let (unsupplied, faults) = (filler.unsupplied, filler.faults);

        let mut lacks_namespace = false;
        if let Some(metadata) = json.get_mut("metadata").and_then(Json::as_object_mut) {
            let written = metadata.remove("namespace").filter(|name| *name != "");
            if is_namespaced {
                let known = imposed.map(Json::from).or(written).or(self.options.namespace.clone().map(Json::from));
                lacks_namespace = known.is_none();
                // Files that lie together are applied together, so they share whatever namespace that is.
                let folder = path.and_then(Path::parent).unwrap_or(Path::new(""));
                metadata.insert("namespace".into(), known.unwrap_or_else(|| self.unknowns.namespace(folder).into()));
            }
        }
        Rendered { json, is_patch: placement.is_patch || manifest.is_fragment(), lacks_namespace, unsupplied, faults }
    }

    fn item(&mut self, kind: Kind, manifest: Manifest) -> Item {
        let Rendered { mut json, is_patch, lacks_namespace, unsupplied, faults } =
            self.render(&manifest, kind.is_namespaced());
        let mut faults: Vec<_> = faults.into_iter().map(|(key, fault)| (annotation_field(&key), fault)).collect();
        if !is_patch {
            faults.extend(schema::check(kind, &mut json, &self.unknowns));
            faults.extend(misnamed(&json["metadata"]));
        } else if let Some(annotations) = json.pointer_mut("/metadata/annotations").and_then(Json::as_object_mut) {
            // In a patch, null removes the key.
            annotations.retain(|_, value| !value.is_null());
        }
        let object = match Object::decode(kind, &json.to_string()) {
            Ok(object) => Some(object),
            Err(error) => {
                let is_reported = faults.iter().any(|(field, _)| field.starts_with(&error.field));
                if !is_patch && !is_reported && !self.unknowns.holds_variable(&error.message) {
                    let help = format!("compare it with `kubectl explain {}`", kind.as_str().to_lowercase());
                    faults.push((error.field, Fault::new(Code::UnreadableObject, error.message, help)));
                }
                None
            }
        };
        faults.extend(stamps(&manifest));
        let written = |field: &str| json["metadata"][field].as_str().unwrap_or_default();
        let reference = (object.as_ref().map(Object::reference))
            .unwrap_or_else(|| NamespacedName::new(written("namespace"), written("name")).of_kind(kind));
        faults.retain(|_| manifest.is_ours());
        let findings = faults.into_iter().map(|(field, fault)| fault.at(&reference, field)).collect();
        let labels = json.pointer("/metadata/labels").filter(|_| kind == Kind::Gateway).cloned();
        let labels = labels.and_then(|labels| serde_json::from_value(labels).ok()).unwrap_or_default();
        let item = Item { manifest, reference, object, is_patch, labels, findings };
        if item.matters() {
            self.note_unchecked(&item, lacks_namespace, unsupplied);
        }
        item
    }

    /// A patch need not mention us to add a port to one of our Services.
    fn note_patches_of_ours(&mut self, items: &[Item]) {
        let name = |item: &Item| (item.reference.kind, item.reference.name.clone());
        let ours: HashSet<_> = items.iter().filter(|item| item.matters()).map(name).collect();
        for patch in items.iter().filter(|item| item.is_patch && !item.matters() && ours.contains(&name(item))) {
            self.note_unchecked(patch, false, Vec::new());
        }
    }

    fn note_unchecked(&mut self, item: &Item, lacks_namespace: bool, unsupplied: Vec<(Reason, String, Span)>) {
        let source = &item.manifest.source;
        for (reason, variable, span) in unsupplied {
            let subject = if reason == Reason::Template { source.name.clone() } else { variable };
            self.report.could_not_check(reason, subject, Some(source.position(span)));
        }
        let name = || self.unknowns.restore(&item.reference.to_string());
        let (reason, subject) = match item.object {
            _ if item.is_patch => (Reason::Patch, source.name.clone()),
            None if item.findings.is_empty() && item.manifest.is_ours() => (Reason::DependsOnUnknown, name()),
            None => (Reason::Unreadable, source.name.clone()),
            Some(_) if lacks_namespace => (Reason::UnknownNamespace, name()),
            Some(_) => return,
        };
        self.report.could_not_check(reason, subject, Some(item.locate("metadata")));
    }
}

fn annotation_field(key: &str) -> String {
    format!("metadata.annotations[{key}]")
}

/// The API server would refuse the object, and its origin would be built from these.
fn misnamed(metadata: &Json) -> impl Iterator<Item = (String, Fault)> {
    let name = match metadata.get("name") {
        None if metadata.get("generateName").is_none() => {
            Some(Fault::new(Code::UnreadableObject, "the object has no name", "set metadata.name"))
        }
        name => name.and_then(Json::as_str).and_then(|name| value::exact(name, value::object_name).err()),
    };
    let namespace = metadata["namespace"].as_str().and_then(|name| value::exact(name, value::namespace).err());
    let faults = [("metadata.name", name), ("metadata.namespace", namespace)];
    faults.into_iter().filter_map(|(field, fault)| Some((field.to_owned(), fault?)))
}

fn stamps(manifest: &Manifest) -> impl Iterator<Item = (String, Fault)> {
    let keys = manifest.annotations().iter().map(|entry| &*entry.key);
    keys.filter(|key| [STATUS, GENERATED_AGENT].contains(key) && !manifest.is_stored()).map(|key| {
        let message = format!("the operator writes {key}, so a copy in a file makes server-side apply conflict");
        (annotation_field(key), Fault::new(Code::StatusInFile, message, "remove it"))
    })
}
