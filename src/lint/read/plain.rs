//! Every document of some files, for a command that is no check.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use serde_json::Value;

use super::files;
use super::node::Node;
use super::source::SourceFile;
use super::yaml::{self, FileState};

/// The objects, with lists unpacked, and the places of what could not be read. No text is quoted.
pub fn objects(paths: &[PathBuf]) -> Result<(Vec<Value>, Vec<String>)> {
    let (mut objects, mut broken) = (Vec::new(), Vec::new());
    for input in files::find(paths, &[])? {
        let text = files::read(&input.path).with_context(|| format!("cannot read {}", input.name))?;
        let text = text.with_context(|| format!("{} is too large; split it up", input.name))?;
        let (source, mut state) =
            (Rc::new(SourceFile { name: input.name.into(), path: None, text }), FileState::default());
        for chunk in yaml::chunks(&source) {
            match chunk.parse(&mut state) {
                Ok(documents) => objects.extend(documents.iter().flat_map(|it| unpacked(&it.root)).map(Node::to_json)),
                Err(error) => broken.push(format!("{}:{}", source.name, error.span.line)),
            }
        }
    }
    Ok((objects, broken))
}

fn unpacked(root: &Node) -> &[Node] {
    Some(root.get("items").unwrap_or(root).items())
        .filter(|items| !items.is_empty())
        .unwrap_or(std::slice::from_ref(root))
}
