//! Flux's `${VAR}` substitution, in which a variable may also be unknown.

mod expression;
mod supplied;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

pub use self::expression::split_name;
use self::expression::{Expression, ExpressionForm, MAX_NESTING};
pub use self::supplied::{assignment, load_env_file};
use super::read::{Node, Origins, yaml};

#[derive(Clone, Default)]
pub struct Variables {
    values: HashMap<Rc<str>, Setting>,
    pub others: Unset,
}

#[derive(Clone)]
enum Setting {
    Known(Rc<str>),
    /// It holds the `${...}` of variables that had no value themselves.
    Partial(Rc<str>),
    /// A Secret sets it, and a Secret's values are never read.
    Secret,
    /// Something outside the files may set it.
    Unsupplied,
}

/// What becomes of a variable that has no setting.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Unset {
    #[default]
    Unknown,
    /// Every source of values is known, so Flux fills in nothing.
    Empty,
    /// Nothing substitutes here, so the text stays.
    Kept,
}

/// Part of a text after substitution. An `expression` is a `${...}` as it was written.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Known(String),
    Unknown {
        expression: &'a str,
        variable: &'a str,
    },
    /// The default of a variable that may yet have a value.
    Defaulted {
        expression: &'a str,
        variable: &'a str,
        default: Vec<Piece<'a>>,
    },
    /// Flux cannot parse it.
    Malformed {
        expression: &'a str,
    },
}

/// Variables that an earlier substitution left in a text, for want of their values.
pub type Leftovers = BTreeSet<Rc<str>>;

impl Variables {
    /// No substitution, but these variables stay unknown.
    pub fn leaving(leftovers: &Leftovers) -> Self {
        let mut variables = Self { others: Unset::Kept, ..Self::default() };
        variables.leave(leftovers);
        variables
    }

    pub fn with_others(self, others: Unset) -> Self {
        Self { others, ..self }
    }

    pub fn leave(&mut self, leftovers: &Leftovers) {
        for name in leftovers {
            self.values.entry(name.clone()).or_insert(Setting::Unsupplied);
        }
    }

    pub fn set(&mut self, name: &str, value: &str) {
        // Flux drops the line breaks of a value too.
        self.values.insert(name.into(), Setting::Known(value.replace('\n', "").into()));
    }

    /// For a value from the repository, in which a variable may be left.
    pub fn set_written(&mut self, name: &str, value: &str) {
        if value.contains("${") {
            self.values.insert(name.into(), Setting::Partial(value.replace('\n', "").into()));
        } else {
            self.set(name, value);
        }
    }

    /// Only a value that the user supplied can stand for a Secret's.
    pub fn set_secret(&mut self, name: &str, supplied: &Self) {
        self.values.insert(name.into(), supplied.values.get(name).cloned().unwrap_or(Setting::Secret));
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.values.values().filter_map(|setting| match setting {
            Setting::Known(value) | Setting::Partial(value) => Some(&**value),
            Setting::Secret | Setting::Unsupplied => None,
        })
    }

    pub fn expand<'a>(&'a self, text: &'a str) -> Vec<Piece<'a>> {
        expand(Some(self), text, 0)
    }

    /// Fills in a document as far as that is certain. The other expressions stay as they are written.
    pub fn fill(&self, root: &Node, leftovers: &mut Leftovers) -> Node {
        root.map_scalars(&mut |scalar| {
            let text = scalar.text().filter(|text| text.contains('$'))?;
            let filled: String = self.expand(text).iter().map(|piece| piece.as_text(leftovers)).collect();
            let retyped = (!filled.contains("${")).then(|| reread(scalar, &filled)).flatten();
            Some(retyped.unwrap_or_else(|| Node::string(&filled, &scalar.span)))
        })
    }
}

impl Piece<'_> {
    fn as_text(&self, leftovers: &mut Leftovers) -> &str {
        match self {
            Self::Known(text) => text,
            Self::Malformed { expression } => expression,
            Self::Unknown { expression, variable } | Self::Defaulted { expression, variable, .. } => {
                leftovers.insert((*variable).into());
                expression
            }
        }
    }
}

/// The text with a stand-in for each `${...}` that Flux would fill in.
pub fn replaced(text: &str, stand_in: impl Fn(&str) -> String) -> String {
    let replace = |piece| match piece {
        Piece::Known(text) => text,
        Piece::Malformed { expression } => expression.into(),
        Piece::Unknown { expression, .. } | Piece::Defaulted { expression, .. } => stand_in(expression),
    };
    Variables::default().expand(text).into_iter().map(replace).collect()
}

/// What a scalar is once Flux has filled it in and parsed it again. `None` if that fails.
pub fn reread(written: &Node, filled: &str) -> Option<Node> {
    // kustomize keeps the quotes only around text that needs them, so `"${PORT}"` may become a number.
    let text = written.text().unwrap_or_default();
    let needs_quotes = text.starts_with(|first| "*&!|>'\"%@`#{}[], ".contains(first))
        || text.ends_with([':', ' '])
        || ["\n", ": ", " #"].iter().any(|part| text.contains(part));
    if needs_quotes {
        return Some(Node::string(filled, &written.span));
    }
    let documents = yaml::documents_in(&format!("value: {filled}"));
    let value = Origins::default().trace(documents.first()?.get("value")?, None, &written.span).value;
    Some(Node { span: written.span.clone(), value })
}

/// With no `variables`, every one is unknown.
fn expand<'a>(variables: Option<&'a Variables>, mut rest: &'a str, nesting: usize) -> Vec<Piece<'a>> {
    let substitutes = variables.is_some_and(|variables| variables.others != Unset::Kept);
    let mut pieces = Vec::new();
    while let Some(start) = rest.find('$') {
        pieces.push(Piece::Known(rest[..start].to_owned()));
        rest = &rest[start..];
        let length = if rest.starts_with("${") {
            let Some(length) = expression::length(rest) else { break };
            pieces.extend(evaluate(variables, &rest[..length], nesting));
            length
        } else {
            // `$$` is one dollar, except inside a default.
            let length = if nesting == 0 && rest.starts_with("$$") { 2 } else { 1 };
            pieces.push(Piece::Known(rest[..if substitutes { 1 } else { length }].to_owned()));
            length
        };
        rest = &rest[length..];
    }
    pieces.push(Piece::Known(rest.to_owned()));
    pieces
}

fn evaluate<'a>(variables: Option<&'a Variables>, expression: &'a str, nesting: usize) -> Vec<Piece<'a>> {
    let others = variables.map_or(Unset::Unknown, |variables| variables.others);
    let as_written = || vec![Piece::Known(expression.to_owned())];
    let Some(Expression { variable, form }) = expression::parse(expression) else {
        return if others == Unset::Kept { as_written() } else { vec![Piece::Malformed { expression }] };
    };
    let unknown = || vec![Piece::Unknown { expression, variable }];
    let value = match (variables.and_then(|variables| variables.values.get(variable)), others, &form) {
        _ if nesting >= MAX_NESTING => return unknown(),
        (Some(Setting::Known(value)), ..) => &**value,
        (None, Unset::Empty, _) => "",
        (None, Unset::Kept, _) => return as_written(),
        (Some(Setting::Partial(text)), _, ExpressionForm::Operation("") | ExpressionForm::Default(_)) => {
            return expand(None, text, nesting + 1);
        }
        (None | Some(Setting::Unsupplied), _, ExpressionForm::Default(default)) => {
            return vec![Piece::Defaulted { expression, variable, default: expand(variables, default, nesting + 1) }];
        }
        _ => return unknown(),
    };
    let known = match form {
        ExpressionForm::Default(default) if value.is_empty() => return expand(variables, default, nesting + 1),
        ExpressionForm::Default(_) => Some(value.to_owned()),
        ExpressionForm::Length => Some(value.len().to_string()),
        ExpressionForm::Operation(operation) => expression::apply(value, operation),
    };
    known.map_or_else(unknown, |text| vec![Piece::Known(text)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(pieces: &[Piece]) -> String {
        let show = |piece: &Piece| match piece {
            Piece::Known(text) => text.clone(),
            Piece::Unknown { variable, .. } => format!("<{variable}>"),
            Piece::Defaulted { default, .. } => show(default),
            Piece::Malformed { .. } => "<fails>".to_owned(),
        };
        pieces.iter().map(show).collect()
    }

    fn expand_with(others: Unset, text: &str) -> String {
        let mut variables = Variables { others, ..Variables::default() };
        variables.set("ZONE", "lab.example.org");
        variables.set("BRANCH", "fix/login");
        variables.set("EMPTY", "");
        variables.set_written("HOST", "app.${DOMAIN}");
        variables.set_secret("HIDDEN", &Variables::default());
        show(&variables.expand(text))
    }

    fn expand(text: &str) -> String {
        expand_with(Unset::Unknown, text)
    }

    #[test]
    fn the_usual_forms_of_flux_are_filled_in() {
        for (text, expected) in [
            ("a.${ZONE}", "a.lab.example.org"),
            ("${ZONE:=x} ${BRANCH:+x}", "lab.example.org fix/login"),
            ("${EMPTY:-x}${UNSET=y}${UNSET:=}", "xy"),
            ("${UNSET:=${ZONE%%.*}}", "lab"),
            ("${ZONE/./-}", "lab-example.org"),
            ("${ZONE//./-}", "lab-example-org"),
            ("${BRANCH//\\//-}", "fix-login"),
            ("${ZONE/#lab/dev}", "dev.example.org"),
            ("${ZONE/%org/net}", "lab.example.net"),
            ("${ZONE/%org/} ${BRANCH/#fix/}", "lab.example.org fix/login"),
            ("${ZONE#*.} ${ZONE##*.} ${ZONE%.*}", "example.org org lab.example"),
            ("${ZONE:4} ${ZONE:0:3} ${ZONE:99}", "example.org lab "),
            ("${ZONE^} ${ZONE^^} ${#ZONE}", "Lab.example.org LAB.EXAMPLE.ORG 15"),
        ] {
            assert_eq!(expand(text), expected, "{text}");
        }
    }

    #[test]
    fn a_form_that_is_not_matched_exactly_is_unknown() {
        for text in ["${ZONE:1:-2}", "${ZONE: -2}", "${ZONE/.}", "${ZONE%[a-z]}", "${ZONE#${BRANCH}}", "${ZONE%}"] {
            assert_eq!(expand(text), "<ZONE>", "{text}");
        }
    }

    #[test]
    fn what_flux_cannot_parse_is_told_apart() {
        for text in ["${ZONE-x}", "${ZONE+x}", "${}", "${ ZONE }", "${ZONE.name}", "${#ZONE:1}"] {
            assert_eq!(expand(text), "<fails>", "{text}");
        }
    }

    #[test]
    fn a_variable_without_a_setting_is_unknown_empty_or_kept() {
        let text = "${APP}.${UNSET:=${SITE/./-}} $${ZONE}";
        assert_eq!(expand_with(Unset::Unknown, text), "<APP>.<SITE> ${ZONE}");
        assert_eq!(expand_with(Unset::Empty, text), ". ${ZONE}");
        assert_eq!(expand_with(Unset::Kept, text), text);
    }

    #[test]
    fn a_secret_or_a_partly_known_value_is_not_guessed_at() {
        assert_eq!(expand_with(Unset::Empty, "${HIDDEN:=x} ${HOST} ${HOST^^}"), "<HIDDEN> app.<DOMAIN> <HOST>");
    }

    #[test]
    fn what_flux_leaves_alone_stays() {
        assert_eq!(expand("$ZONE $${ZONE} {é} ${ZONE"), "$ZONE ${ZONE} {é} ${ZONE");
    }
}
