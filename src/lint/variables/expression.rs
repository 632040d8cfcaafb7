//! The forms of `${...}` that Flux has. One that is not matched exactly here gives no value.

/// Deeper defaults than `${A:=${B:=${C}}}` are never written, and each level is a stack frame.
pub const MAX_NESTING: usize = 8;

#[derive(Debug, PartialEq)]
pub struct Expression<'a> {
    pub variable: &'a str,
    pub form: ExpressionForm<'a>,
}

#[derive(Debug, PartialEq)]
pub enum ExpressionForm<'a> {
    Length,
    /// Flux takes `:+` and `:?` for defaults too.
    Default(&'a str),
    /// What follows the name, if anything.
    Operation(&'a str),
}

/// The length of the `${...}` at the start of a text, if it is closed.
pub fn length(text: &str) -> Option<usize> {
    let mut open = 0_usize;
    for (index, character) in text.char_indices() {
        match character {
            '{' if text[..index].ends_with('$') => open += 1,
            '}' if open <= 1 => return Some(index + 1),
            '}' => open -= 1,
            _ => {}
        }
    }
    None
}

/// `None` for an expression that makes Flux's build fail.
pub fn parse(expression: &str) -> Option<Expression<'_>> {
    let body = expression.strip_prefix("${")?.strip_suffix('}')?;
    let (variable, operation) = split_name(body.strip_prefix('#').unwrap_or(body));
    let default = [":=", ":-", ":+", ":?", "="].iter().find_map(|sign| operation.strip_prefix(sign));
    let form = match (operation, default) {
        _ if variable.is_empty() => return None,
        _ if body.starts_with('#') => operation.is_empty().then_some(ExpressionForm::Length)?,
        (_, Some(default)) => ExpressionForm::Default(default),
        ("" | "^" | "^^" | "," | ",,", _) => ExpressionForm::Operation(operation),
        _ => operation.starts_with([':', '/', '#', '%']).then_some(ExpressionForm::Operation(operation))?,
    };
    Some(Expression { variable, form })
}

pub fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
}

pub fn apply(value: &str, operation: &str) -> Option<String> {
    let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    match operation {
        "" => return Some(value.to_owned()),
        _ if operation.contains('$') || !value.is_ascii() => return None,
        "^^" => return Some(value.to_uppercase()),
        ",," => return Some(value.to_lowercase()),
        "^" => return Some(first.to_uppercase() + rest),
        "," => return Some(first.to_lowercase() + rest),
        _ => {}
    }
    match operation.split_at_checked(1)? {
        (":", range) => substring(value, range).map(str::to_owned),
        ("/", arguments) => replace(value, arguments),
        (sign, pattern) => strip(value, sign, pattern).map(str::to_owned),
    }
}

fn substring<'a>(value: &'a str, range: &str) -> Option<&'a str> {
    let (start, length) = range.split_once(':').map_or((range, None), |(start, length)| (start, Some(length)));
    let start = start.parse::<u32>().ok()? as usize;
    let length = length.map_or(Ok(u32::MAX), str::parse).ok()? as usize;
    value.get(start.min(value.len())..start.saturating_add(length).min(value.len()))
}

/// The pattern is plain text, in which `\/` is a slash.
fn replace(value: &str, arguments: &str) -> Option<String> {
    let (mode, arguments) = arguments.split_at(usize::from(arguments.starts_with(['/', '#', '%'])));
    let (slash, _) = arguments.match_indices('/').find(|(index, _)| !arguments[..*index].ends_with('\\'))?;
    let (from, to) = (&arguments[..slash], &arguments[slash + 1..]);
    if from.is_empty() || to.starts_with('/') || arguments.contains("\\\\") {
        return None;
    }
    let (from, to) = (from.replace("\\/", "/"), to.replace("\\/", "/"));
    let replaced = match mode {
        // Unlike a shell, Flux does not replace either end with nothing.
        "#" | "%" if to.is_empty() => None,
        "#" => value.strip_prefix(&from).map(|rest| format!("{to}{rest}")),
        "%" => value.strip_suffix(&from).map(|rest| format!("{rest}{to}")),
        "/" => Some(value.replace(&from, &to)),
        _ => Some(value.replacen(&from, &to, 1)),
    };
    Some(replaced.unwrap_or_else(|| value.to_owned()))
}

/// `#` strips the shortest match at the start and `%` at the end; doubled, they strip the longest.
fn strip<'a>(value: &'a str, sign: &str, pattern: &str) -> Option<&'a str> {
    let longest = pattern.strip_prefix(sign);
    let pattern = longest.unwrap_or(pattern);
    if pattern.is_empty() || pattern.contains(['[', '?', '\\', '{']) || pattern.contains("**") {
        return None;
    }
    let glob = globset::Glob::new(pattern).ok()?.compile_matcher();
    let remainders = (0..=value.len())
        .filter_map(|cut| value.split_at_checked(cut))
        .map(|(start, end)| if sign == "#" { (start, end) } else { (end, start) })
        .filter(|(stripped, _)| !stripped.is_empty() && glob.is_match(stripped))
        .map(|(_, remainder)| remainder);
    let remainder = match longest {
        Some(_) => remainders.min_by_key(|remainder| remainder.len()),
        None => remainders.max_by_key(|remainder| remainder.len()),
    };
    Some(remainder.unwrap_or(value))
}
