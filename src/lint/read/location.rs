//! A place in a file, as a report shows it. Its field names are part of the JSON output.

use std::ops::Range;
use std::rc::Rc;

use serde::Serialize;

use super::files::STDIN;

#[derive(Clone, Debug, Serialize)]
pub struct Location {
    pub file: Rc<str>,
    pub line: u32,
    pub column: u32,
    #[serde(skip)]
    pub end_column: u32,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug)]
pub struct Excerpt {
    pub line: Box<str>,
    pub underline: Range<usize>,
}

impl Location {
    pub fn is_in_file(&self) -> bool {
        &*self.file != STDIN
    }
}
