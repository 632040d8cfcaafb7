//! Manifests to the core's objects, with the faults that only a file can have.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde_json::Value as Json;

use super::Options;
use super::envoy::TrafficPolicy;
use super::fill::Filler;
use super::merging::Merging;
use super::read::{DocumentRole, Manifest, Outline, Span, Standing};
use super::report::CheckReport;
use super::unchecked::{Reason, Unchecked};
use super::unknown::Unknowns;
use crate::api::names::WRITTEN;
use crate::api::{Kind, NamespacedName, ObjectRef};
use crate::finding::{Code, Fault, Finding};
use crate::model::{Object, value};

pub struct Inventory {
    /// In the order of the input.
    pub items: Vec<Item>,
    pub merging: Merging,
    pub traffic_policies: Vec<TrafficPolicy>,
    pub unknowns: Unknowns,
}

pub struct Item {
    pub outline: Outline,
    pub reference: ObjectRef,
    /// `None` if it could not be decoded.
    pub object: Option<Object>,
    /// A Gateway's, by which policies select it.
    pub labels: BTreeMap<String, String>,
    pub findings: Vec<Finding>,
    /// A route has an XListenerSet among its parents, which the core does not read.
    pub has_experimental_parent: bool,
    /// A variable or a template gives the protocol of one of a Service's ports, or of a tunnel's routes.
    pub has_unknown_protocol: bool,
}

impl Item {
    pub fn is_patch(&self) -> bool {
        self.outline.standing == Standing::Patch
    }

    /// Whether it is a whole object that reaches the cluster.
    pub fn is_applied(&self) -> bool {
        self.outline.standing == Standing::Whole
    }

    pub fn is_inferred(&self) -> bool {
        self.outline.context.inferred_from.is_some()
    }

    pub fn unchecked(&self, reason: Reason, subject: impl Into<String>, span: &Span) -> Unchecked {
        let unchecked = Unchecked::new(reason, subject).at(span).mentioning_us(self.outline.is_ours);
        if self.outline.context.is_unrendered { unchecked.perhaps_settled_by_rendering() } else { unchecked }
    }
}

impl Inventory {
    pub fn take(manifests: Vec<Manifest>, options: &Options, report: &mut CheckReport) -> Self {
        let mut taker = Taker { options, report, unknowns: Unknowns::avoiding(&manifests) };
        let (mut items, mut traffic_policies) = (Vec::with_capacity(manifests.len()), Vec::new());
        let mut merging = Merging::default();
        for manifest in manifests {
            match manifest.kind() {
                Some(kind) => items.push(taker.item(kind, manifest)),
                None if manifest.role() == DocumentRole::ProxySettings => {
                    merging.add(taker.render(&manifest, true).json)
                }
                None if manifest.standing == Standing::Whole => {
                    traffic_policies.extend(serde_json::from_value(taker.render(&manifest, true).json).ok());
                }
                None => {}
            }
        }
        taker.note_patches_of_ours(&items);
        Self { items, traffic_policies, merging, unknowns: taker.unknowns }
    }
}

struct Taker<'a> {
    options: &'a Options,
    report: &'a mut CheckReport,
    unknowns: Unknowns,
}

struct Rendered {
    json: Json,
    lacks_namespace: bool,
    unsupplied: Vec<(Reason, String, Span)>,
    faults: Vec<(String, Fault)>,
}

impl Taker<'_> {
    fn render(&mut self, manifest: &Manifest, is_namespaced: bool) -> Rendered {
        let mut filler = Filler::new(manifest, &mut self.unknowns);
        let mut json = filler.object(&manifest.root);
        let Filler { unsupplied, faults, failures, .. } = filler;
        for (fault, span) in failures.into_iter().filter(|_| manifest.is_ours()) {
            self.report.add_to_file(fault, manifest.location(&span));
        }

        let mut lacks_namespace = false;
        if let Some(metadata) = json.get_mut("metadata").and_then(Json::as_object_mut) {
            let written = metadata.remove("namespace").filter(|name| *name != "");
            if is_namespaced {
                let known = written.or(self.options.namespace.clone().map(Json::from));
                lacks_namespace = known.is_none();
                // Files that lie together are applied together, so they share whatever namespace that is.
                let folder = manifest.context.folder.as_deref().or(manifest.file().parent()).unwrap_or(Path::new(""));
                metadata.insert("namespace".into(), known.unwrap_or_else(|| self.unknowns.namespace(folder).into()));
            }
        }
        Rendered { json, lacks_namespace, unsupplied, faults }
    }

    fn item(&mut self, kind: Kind, manifest: Manifest) -> Item {
        let Rendered { mut json, lacks_namespace, unsupplied, faults } = self.render(&manifest, kind.is_namespaced());
        let (is_patch, is_inferred) = (manifest.standing == Standing::Patch, manifest.context.inferred_from.is_some());
        let mut faults: Vec<_> = faults.into_iter().map(|(key, fault)| (annotation_field(&key), fault)).collect();
        if !is_patch {
            faults.extend(self.options.schemas.check(kind, &mut json, &self.unknowns));
            faults.extend(misnamed(&json["metadata"]).filter(|_| !is_inferred));
        } else if let Some(annotations) = json.pointer_mut("/metadata/annotations").and_then(Json::as_object_mut) {
            // In a patch, null removes the key.
            annotations.retain(|_, value| !value.is_null());
        }
        let object = match self.options.backends.decode(kind, &json.to_string()) {
            Ok(object) => Some(object),
            Err(error) => {
                let is_reported = faults.iter().any(|(field, _)| field.starts_with(&error.field));
                if !is_patch && !is_inferred && !is_reported && !self.unknowns.holds_variable(&error.message) {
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
        let any_in = |list, field, is_so: fn(&str) -> bool| {
            manifest.root.items_at(list).iter().any(|item| item.text_at(field).is_some_and(is_so))
        };
        let item = Item {
            outline: Outline::of(&manifest),
            reference,
            // Without it, a patch that says nothing to us is not reviewed.
            object: object.filter(|_| manifest.standing == Standing::Whole || manifest.matters() || kind.is_route()),
            labels,
            findings,
            has_experimental_parent: any_in("spec.parentRefs", "kind", |kind| kind == "XListenerSet"),
            has_unknown_protocol: ["spec.ports", "spec.routes"]
                .into_iter()
                .any(|list| any_in(list, "protocol", |protocol| protocol.contains(['$', '{']))),
        };
        if item.outline.matters && item.outline.standing != Standing::Unapplied {
            self.note_unchecked(&item, lacks_namespace, unsupplied);
        }
        item
    }

    /// A patch need not mention us to add a port to one of our Services.
    fn note_patches_of_ours(&mut self, items: &[Item]) {
        let name = |item: &Item| (item.reference.kind, item.reference.name.clone());
        let mut patches = items.iter().filter(|item| item.is_patch() && !item.outline.matters).peekable();
        let ours = patches.peek().map(|_| items.iter().filter(|item| item.outline.matters).map(name));
        let ours: HashSet<_> = ours.into_iter().flatten().collect();
        for patch in patches.filter(|item| ours.contains(&name(item))) {
            self.note_unchecked(patch, false, Vec::new());
        }
    }

    fn note_unchecked(&mut self, item: &Item, lacks_namespace: bool, unsupplied: Vec<(Reason, String, Span)>) {
        // The release or resource that an inferred object comes from is listed already.
        for (reason, subject, span) in
            unsupplied.into_iter().filter(|it| it.0 != Reason::Template || !item.is_inferred())
        {
            self.report.unchecked.push(item.unchecked(reason, subject, &span));
        }
        let file = || item.outline.file_name().to_owned();
        let name = || self.unknowns.restore(&item.reference.to_string());
        let (reason, subject) = match item.object {
            _ if item.is_inferred() && (item.is_patch() || item.object.is_none()) => return,
            _ if item.is_patch() => (Reason::Patch, file()),
            None if item.findings.is_empty() && item.outline.is_ours => (Reason::DependsOnUnknown, name()),
            None => (Reason::Unreadable, file()),
            Some(_) if lacks_namespace => (Reason::UnknownNamespace, name()),
            Some(_) => return,
        };
        self.report.unchecked.push(item.unchecked(reason, subject, &item.outline.locate("metadata")));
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
    keys.filter(|key| WRITTEN.contains(key) && !manifest.is_stored()).map(|key| {
        let message = format!("the operator writes {key}, so a copy in a file makes server-side apply conflict");
        (annotation_field(key), Fault::new(Code::StatusInFile, message, "remove it"))
    })
}
