//! What the patches, values and kustomizations of one build say, and where.

use super::limits::NESTED_STRINGS;
use super::node::Node;
use super::source::Span;
use super::trace::{Tracer, json_patch_entry};
use super::yaml;

#[derive(Default)]
pub struct Origins(Tracer);

impl Origins {
    /// Takes note of a whole document, and of the patches that it holds as strings.
    pub fn add(&mut self, node: &Node) {
        self.add_within(node, 0);
    }

    fn add_within(&mut self, node: &Node, strings: usize) {
        self.0.note_value(node);
        node.items().iter().for_each(|item| self.add_within(item, strings));
        for entry in node.entries().iter().chain(&json_patch_entry(node)) {
            self.0.note_entry(entry);
            if &*entry.key == "patch" && entry.node.text().is_some() && strings < NESTED_STRINGS {
                yaml::embedded(&entry.node).iter().for_each(|patch| self.add_within(patch, strings + 1));
            }
        }
        node.entries().iter().for_each(|entry| self.add_within(&entry.node, strings));
    }

    /// See [`Tracer::trace`].
    pub fn trace(&self, rendered: &Node, twin: Option<&Node>, parent: &Span) -> Node {
        self.0.trace(rendered, twin, parent)
    }
}
