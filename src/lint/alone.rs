//! Checks each file by itself: our keys wherever they stand, whether or not the file reaches a cluster.

use std::collections::{BTreeMap, HashMap};
use std::mem::take;
use std::path::PathBuf;
use std::rc::Rc;

use super::inventory::Inventory;
use super::judge::{self, Scope};
use super::read::{Context, DocumentRole, File, Manifest, MapEntry, Node, Quoting, Standing};
use super::report::{CheckReport, Diagnostic};
use super::repository::built::Usage;
use super::{Options, embedded};
use crate::api::Kind;
use crate::finding::{Code, Fault, Severity, Strictness, list, quote};

/// Bounds memory. No object here depends on another.
const AT_ONCE: usize = 1000;

pub fn check(
    files: BTreeMap<PathBuf, Rc<File>>,
    usage: &HashMap<PathBuf, Usage>,
    options: &Options,
    report: &mut CheckReport,
) {
    let variables = (!options.rendered).then(|| Rc::new(options.variables.clone()));
    let context = Rc::new(Context { variables, is_template: !options.rendered, ..Context::new(options.backends) });
    let of_patches = Rc::new(Context { may_be_quoted: true, ..(*context).clone() });
    let (mut unjudged, mut judged) = (Vec::new(), Vec::new());
    for (path, file) in files {
        file.faults.iter().cloned().for_each(|(fault, location)| report.add_to_file(fault, location));
        let usage = usage.get(&path).copied();
        let is_judged = usage == Some(Usage::Judged);
        let keys = file.template_keys.iter().map(|keys| Node::empty(&keys.span).with("annotations", keys.clone()));
        let keys = keys.map(|values| (Manifest::new(values, Quoting::SpanAlone, &context), false));
        for (manifest, is_judged) in file.manifests.iter().map(|it| (it.clone(), is_judged)).chain(keys) {
            if unjudged.len() + judged.len() >= AT_ONCE {
                check_keys(&mut unjudged, &mut judged, options, report);
            }
            // A chart's templates and values files are completed by others, as a patch is.
            let is_part =
                usage.is_some() && !is_judged || manifest.is_fragment() || manifest.role() == DocumentRole::Values;
            let is_final = options.rendered && manifest.kind().is_some();
            let standing = if is_part && !is_final { Standing::Patch } else { Standing::Unapplied };
            let context = if usage == Some(Usage::Patch) { &of_patches } else { &context };
            let manifest = Manifest { standing, context: context.clone(), ..manifest };
            let found = embedded::in_document(&manifest);
            report
                .findings
                .extend(found.misplaced.iter().map(|(entry, on)| misplaced(entry, on, &manifest, options).into()));
            if !is_judged {
                unjudged.extend(found.objects.into_iter().chain(manifest.kind().is_some().then_some(manifest)));
                continue;
            }
            for object in found.objects {
                // An inline patch may never be applied here, and a ConfigMap's values may never be used.
                let is_inline_patch = object.standing == Standing::Patch && standing != Standing::Patch;
                let list = if is_inline_patch || manifest.role() == DocumentRole::Settings {
                    &mut unjudged
                } else {
                    &mut judged
                };
                list.push(Manifest { standing: Standing::Patch, ..object });
            }
        }
    }
    check_keys(&mut unjudged, &mut judged, options, report);
}

/// Empties both lists. The `judged` have been through a cluster, with its own values.
fn check_keys(unjudged: &mut Vec<Manifest>, judged: &mut Vec<Manifest>, options: &Options, report: &mut CheckReport) {
    report.objects += unjudged.iter().filter(|manifest| manifest.context.inferred_from.is_none()).count();
    report.findings.extend(findings(take(unjudged), options));
    // A chart may drop a key, but it is misspelt all the same.
    report.findings.extend(findings(take(judged), options).filter(|finding| finding.code == Code::UnknownAnnotation));
}

fn findings(manifests: Vec<Manifest>, options: &Options) -> impl Iterator<Item = Box<Diagnostic>> {
    let mut report = CheckReport::default();
    judge::judge(Inventory::take(manifests, options, &mut report), &Scope::default(), options, &mut report);
    report.findings.into_iter()
}

/// The API server admits these, so they must not stop a commit.
fn misplaced(entry: &MapEntry, on: &str, manifest: &Manifest, options: &Options) -> Diagnostic {
    let help = match options.backends.carriers.kinds_taking(&entry.key) {
        kinds @ [only] if kinds != [Kind::Service] => format!("annotate the {only} instead"),
        kinds if kinds.is_empty() || kinds.contains(&Kind::Service) => "annotate the Service instead".to_owned(),
        kinds => format!("annotate one of these instead: {}", list(kinds)),
    };
    let fault = Fault::new(Code::MisplacedAnnotation, format!("{} has no effect {on}", quote(&entry.key)), help);
    let severity = options.overrides.severity(fault.code, Strictness::Suspicion).unwrap_or(Severity::Warning);
    let diagnostic = Diagnostic::in_file(fault, severity, manifest.location(&entry.span()));
    Diagnostic { object: (!manifest.name().is_empty()).then(|| manifest.label()), ..diagnostic }
}
