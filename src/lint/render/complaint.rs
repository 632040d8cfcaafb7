//! A program's error, without what it quotes from the files: that may be a password.

use std::path::Path;

const SHOWN_CHARS: usize = 300;

/// `temporary` are the beginnings of paths that mean nothing to the user.
pub fn summarize(errors: &str, temporary: &[&Path]) -> String {
    let lines = errors.lines().skip_while(|line| !line.to_lowercase().starts_with("error"));
    // Helm goes on in indented lines. Whole documents begin with one of these marks.
    let mut lines = lines.enumerate().take_while(|(index, line)| *index == 0 || line.starts_with(' ')).peekable();
    let message = match lines.peek() {
        Some(_) => lines.map(|(_, line)| line).collect::<Vec<_>>().join(" "),
        None => errors.lines().next_back().unwrap_or("it gave no reason").to_owned(),
    };
    let message = message.split(['{', '[', '`']).next().unwrap_or_default();
    let mut message = without_quotations(message.split_whitespace().skip_while(|it| it.eq_ignore_ascii_case("error:")));
    for path in temporary {
        message = message.replace(&*path.to_string_lossy(), "");
    }
    let message = message.trim_end_matches([' ', ':', '&']);
    // kustomize names every folder on the way first, and the cause last.
    match message.char_indices().nth_back(SHOWN_CHARS) {
        Some((start, _)) => format!("...{}", message[start..].split_once(": ").map_or(&message[start..], |it| it.1)),
        None => message.to_owned(),
    }
}

fn without_quotations<'a>(mut words: impl Iterator<Item = &'a str>) -> String {
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let is_path =
            word.get(1..).is_some_and(|it| it.starts_with('/')) || word.contains(".yaml") || word.contains(".yml");
        match word.chars().next().filter(|first| ['"', '\''].contains(first) && !is_path) {
            Some(mark) => {
                if !word[1..].contains(mark) {
                    words.find(|word| word.contains(mark));
                }
                kept.push("(...)");
            }
            None => kept.push(word),
        }
        // kustomize quotes a generator's literal with no marks at all.
        if word == "literal" || word == "env" {
            break;
        }
    }
    kept.join(" ")
}
