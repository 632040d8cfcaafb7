//! Every document of some files, for a command that is no check.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use serde_json::Value;

use super::files;
use super::node::Node;
use super::source::SourceFile;
use super::yaml::{self, Document, FileState};

/// The objects, with lists unpacked, and why the rest could not be read. No text is quoted.
pub fn objects(paths: &[PathBuf]) -> Result<(Vec<Value>, Vec<String>)> {
    let (mut objects, mut broken) = (Vec::new(), Vec::new());
    for input in files::find(paths, &[])? {
        let text = files::read(&input.path).with_context(|| format!("cannot read {}", input.name))?;
        let text = text.with_context(|| format!("{} is too large; split it up", input.name))?;
        let source = Rc::new(SourceFile { name: input.name.into(), path: None, text });
        for document in read(&source, FileState::default()) {
            match document {
                Ok(root) => objects.extend(unpacked(&root).iter().map(Node::to_json)),
                Err((line, flaw)) => broken.push(format!("{}:{line}: {flaw}", source.name)),
            }
        }
    }
    Ok((objects, broken))
}

/// The documents in a string, such as a ConfigMap's, or why one of them cannot be read.
pub fn objects_in(text: &str) -> Result<Vec<Value>, String> {
    let documents = read(&Rc::new(SourceFile::unnamed(text)), FileState::for_string(text)).into_iter();
    documents.map(|it| it.map(|root| root.to_json()).map_err(|(line, flaw)| format!("line {line}: {flaw}"))).collect()
}

/// A document, or a line and what is wrong there.
type Reading = Result<Node, (u32, &'static str)>;

fn read(source: &Rc<SourceFile>, mut state: FileState) -> Vec<Reading> {
    let of_chunk = |chunk: yaml::Chunk| match chunk.parse(&mut state) {
        Ok(documents) => documents.into_iter().map(unambiguous).collect(),
        Err(error) => vec![Err((error.span.line, "the document is not valid YAML or JSON; repair it"))],
    };
    yaml::chunks(source).flat_map(of_chunk).collect()
}

/// We keep a key's last value, as kubectl does. What has no kind is read by some other program.
fn unambiguous(Document { root, duplicates }: Document) -> Reading {
    match duplicates.iter().find(|it| it.is_merged || root.get("kind").is_none()) {
        Some(it) if it.is_merged => {
            Err((it.span.line, "programs differ on whether `<<` overrides a key above it; put `<<` first"))
        }
        Some(it) => Err((it.span.line, "a key is given twice; keep one")),
        None => Ok(root),
    }
}

fn unpacked(root: &Node) -> &[Node] {
    Some(root.get("items").unwrap_or(root).items())
        .filter(|items| !items.is_empty())
        .unwrap_or(std::slice::from_ref(root))
}
