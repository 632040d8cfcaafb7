//! Puts a user's text into a message, where it stays short, on one line, and plainly theirs.

use std::fmt::Display;

const QUOTED_CHARS: usize = 80;
const LISTED_ITEMS: usize = 10;

pub fn quote(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The API server drops a warning that holds a control character.
pub fn one_line(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    if is_plain { text.into() } else { text.replace(char::is_control, " ") }
}

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    list_up_to(LISTED_ITEMS, items)
}

pub fn list_up_to<T: Display>(limit: usize, items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(limit).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The candidate that `typed` is most likely a misspelling of.
pub fn nearest<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let typed = typed.to_lowercase();
    let tolerance = (typed.len() / 3).clamp(1, 3);
    (candidates.into_iter())
        .filter(|candidate| candidate.as_ref().len().abs_diff(typed.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
