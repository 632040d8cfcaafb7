//! JSON that frp's template pass leaves as it is.
//!
//! frp runs a whole file through Go's templates before it parses it, so `{{ .Envs.X }}` in any string would be expanded.

use std::io;

use serde::{Serialize, Serializer, ser::Error};
use serde_json::{ser::Formatter, value::RawValue};

/// The only template that a file can hold: a variable of the pod, and text after it.
pub struct FromPod<'a> {
    pub variable: &'static str,
    pub then: &'a str,
}

struct NoBraces;

impl Formatter for NoBraces {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        writer.write_all(fragment.replace('{', r"\u007B").as_bytes())
    }
}

/// On one line, so that no text can begin a `[common]` section, which would make frp read the file as INI.
pub fn to_text(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    // Our types have only strings as keys, and a vector takes every write.
    let _ = value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, NoBraces));
    String::from_utf8(bytes).unwrap_or_default()
}

impl Serialize for FromPod<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let template = to_text(&self.then).replacen('"', &format!("\"{{{{ .Envs.{} }}}}", self.variable), 1);
        RawValue::from_string(template).map_err(S::Error::custom)?.serialize(serializer)
    }
}
