//! Template expressions in a text: Go's `{{ ... }}`, and the `<< ... >>` of Flux's ResourceSets.

const DELIMITERS: [(&str, &str); 2] = [("{{", "}}"), ("<< ", " >>")];

/// `replace` gets each expression and its trimmed inside, and gives `None` to keep it. `None` if there is none.
pub fn replace_expressions(text: &str, mut replace: impl FnMut(&str, &str) -> Option<String>) -> Option<String> {
    let (open, close) = DELIMITERS.into_iter().find(|(open, _)| text.contains(open))?;
    let (mut replaced, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(open)
        && let Some((inside, after)) = after.split_once(close)
    {
        let expression = &rest[before.len()..rest.len() - after.len()];
        replaced.push_str(before);
        replaced.push_str(replace(expression, inside.trim_matches(['-', ' '])).as_deref().unwrap_or(expression));
        rest = after;
    }
    Some(replaced + rest)
}
