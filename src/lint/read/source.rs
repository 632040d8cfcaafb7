//! A file's text, and places in it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files::FileText;
use super::location::{Excerpt, Location};

/// A longer line is minified JSON, which no one wants to read.
const QUOTED_BYTES: usize = 300;

pub struct SourceFile {
    pub name: Rc<str>,
    pub path: Option<PathBuf>,
    pub text: FileText,
}

impl SourceFile {
    /// Text that is in no file, such as a program's output.
    pub fn unnamed(content: &str) -> Self {
        Self { name: "".into(), path: None, text: FileText { content: content.to_owned(), damaged: false } }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.path.as_deref()?.parent()
    }
}

/// A stretch of a file. Lines and columns count from one.
#[derive(Clone)]
pub struct Span {
    pub source: Rc<SourceFile>,
    pub start: u32,
    pub end: u32,
    pub line: u32,
    pub column: u32,
}

/// How much of a line a report may show.
#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Line,
    /// Only the span, and only if it begins its line: a chart's values may have a password beside it.
    SpanAlone,
    Never,
}

impl Span {
    pub fn whole(source: &Rc<SourceFile>) -> Self {
        let end = u32::try_from(source.text.content.len()).unwrap_or(u32::MAX);
        Self { source: source.clone(), start: 0, end, line: 1, column: 1 }
    }

    /// Its start, with nothing to quote.
    pub fn point(&self) -> Self {
        Self { end: self.start, ..self.clone() }
    }

    pub fn is_in_file_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.source, &other.source)
    }

    pub fn text(&self) -> &str {
        self.source.text.content.get(self.start as usize..self.end as usize).unwrap_or_default()
    }

    pub fn position(&self) -> Location {
        self.location(Quoting::Never)
    }

    pub fn location(&self, quoting: Quoting) -> Location {
        let width = self.text().chars().take(QUOTED_BYTES).take_while(|&character| character != '\n').count() as u32;
        Location {
            file: self.source.name.clone(),
            line: self.line,
            column: self.column,
            end_column: self.column.saturating_add(width.max(1)),
            excerpt: self.excerpt(quoting),
        }
    }

    fn excerpt(&self, quoting: Quoting) -> Option<Excerpt> {
        let content = &self.source.text.content;
        let (before, rest) = content.split_at_checked(self.start as usize)?;
        let in_line = |byte: &u8| *byte != b'\n';
        let lead = before.bytes().rev().take(QUOTED_BYTES).take_while(in_line).count();
        let tail = rest.bytes().take(QUOTED_BYTES).take_while(in_line).count();
        let length = (self.end.saturating_sub(self.start) as usize).min(tail);
        let begins_line = || before.bytes().rev().take(lead).all(|byte| b" -".contains(&byte));
        let shown = match quoting {
            Quoting::Line => tail,
            Quoting::SpanAlone if length > 0 && begins_line() => length,
            Quoting::SpanAlone | Quoting::Never => return None,
        };
        let line = content.get(before.len() - lead..before.len() + shown)?;
        let is_readable = (1..QUOTED_BYTES).contains(&line.len()) && line.is_char_boundary(lead + length);
        is_readable.then(|| Excerpt { line: line.into(), underline: lead..lead + length })
    }
}
