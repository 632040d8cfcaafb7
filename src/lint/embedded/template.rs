//! The few template expressions in a chart's values that need no chart.

use super::Embedder;
use crate::lint::read::Node;
use crate::lint::template::replace_expressions;

/// Any other expression stays, and is unknown.
pub fn resolve(object: &Node, owner: &Embedder, values: &Node) -> Node {
    if !object.mentions("{{") {
        return object.clone();
    }
    object.map_scalars(&mut |scalar| {
        let resolved = replace_expressions(scalar.text()?, |_, inside| {
            let value = match inside.trim_start_matches('$') {
                ".Release.Name" => owner.name,
                ".Release.Namespace" => owner.namespace?.text()?,
                other => values.word_at(other.strip_prefix(".Values.").filter(|field| !field.contains(' '))?)?,
            };
            Some(value.to_owned())
        })?;
        Some(Node::string(&resolved, &scalar.span))
    })
}
