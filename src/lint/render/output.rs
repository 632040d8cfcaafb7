//! Reads what a program printed, and gives each part the file and line that the user edits.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::lint::read::files::FileText;
use crate::lint::read::source::SourceFile;
use crate::lint::read::{File, Library, Manifest, Origins, Quoting, Span, yaml};
use crate::lint::repository::built::Built;
use crate::lint::unchecked::{Reason, Unchecked};

const ORIGIN: &str = "metadata.annotations[config.kubernetes.io/origin]";

pub struct Reader<'a> {
    pub library: &'a Library,
    pub origins: &'a Origins,
    /// Where the paths in kustomize's origin annotations start.
    pub folder: Option<&'a Path>,
    /// For what cannot be traced, with what to call it.
    pub place: &'a Span,
    pub label: &'a str,
}

impl Reader<'_> {
    pub fn read(&self, text: FileText, built: &mut Built) {
        let output = File::parse(&Rc::new(SourceFile { name: "".into(), path: None, text }), &self.library.context);
        if let Some(unread) = output.unchecked.iter().find(|unchecked| unchecked.reason != Reason::Encrypted) {
            let unchecked = Unchecked::new(Reason::Unreadable, format!("the output of {}", self.label));
            built.unchecked.push(unchecked.at(self.place).mentioning_us(unread.mentions_us));
        }
        let mut files = HashMap::new();
        for rendered in &output.manifests {
            let twins =
                self.origin(rendered).map(|path| &*files.entry(path).or_insert_with_key(|path| self.twins(path)));
            let twin = twins.and_then(|twins| twin(rendered, twins));
            let root = self.origins.trace(&rendered.root, twin.map(|twin| &twin.root), self.place);
            let quoting = twin.map_or(Quoting::SpanAlone, |twin| twin.quoting);
            built.manifests.push(Manifest::new(root, quoting, &rendered.context));
        }
    }

    fn origin(&self, rendered: &Manifest) -> Option<PathBuf> {
        let origin = yaml::embedded(rendered.root.get(ORIGIN)?);
        self.library.resolve(&self.folder?.join(origin.first()?.word_at("path")?))
    }

    fn twins(&self, path: &Path) -> Twins {
        let mut twins = Twins::new();
        for manifest in &self.library.file(path).manifests {
            let of_kind = twins.entry(manifest.written_kind().to_owned()).or_default();
            of_kind.entry(manifest.name().to_owned()).or_default().push(manifest.clone());
        }
        twins
    }
}

/// A file's documents, by kind and name.
type Twins = HashMap<String, BTreeMap<String, Vec<Manifest>>>;

/// The document that kustomize started from. It may have added to the name, or replaced it.
fn twin<'a>(rendered: &Manifest, twins: &'a Twins) -> Option<&'a Manifest> {
    let (of_kind, name) = (twins.get(rendered.written_kind())?, rendered.name());
    let within = || of_kind.iter().filter(|(own, _)| name.contains(*own)).max_by_key(|(own, _)| own.len());
    let namesakes = of_kind.get(name).or_else(|| Some(within().or(of_kind.first_key_value())?.1))?;
    namesakes.iter().find(|twin| twin.namespace() == rendered.namespace()).or(namesakes.first())
}
