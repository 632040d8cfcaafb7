//! An inferred object's name is a guess, and must not replace the object that has it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::lint::read::{Manifest, Standing};

/// Two definitions of one release keep their names, so that they are seen as repeated.
pub fn make_names_unique(manifests: &mut [Manifest]) {
    let is_guess = |manifest: &Manifest| manifest.context.inferred_from.is_some();
    if !manifests.iter().any(is_guess) {
        return;
    }
    let id = |it: &Manifest| (it.kind(), it.namespace().map(str::to_owned), it.name().to_owned());
    let mut owners: HashMap<_, _> = manifests.iter().filter(|it| !is_guess(it)).map(|it| (id(it), None)).collect();
    let mut last_numbers = HashMap::new();
    for manifest in manifests.iter_mut().filter(|it| is_guess(it) && it.standing == Standing::Whole) {
        let (wanted, owner) = (id(manifest), manifest.context.inferred_from.clone());
        loop {
            match owners.entry(id(manifest)) {
                Entry::Occupied(slot) if *slot.get() != owner => {
                    let number =
                        last_numbers.entry(wanted.clone()).and_modify(|number| *number += 1).or_insert(2_usize);
                    manifest.root = manifest.root.with_text("metadata.name", &format!("{}-{number}", wanted.2));
                }
                slot => {
                    slot.or_insert(owner);
                    break;
                }
            }
        }
    }
}
