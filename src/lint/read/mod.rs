//! Paths to documents: finds, decodes and parses files, and remembers where each value stands.

mod file;
pub mod files;
mod library;
pub mod limits;
mod location;
pub mod manifest;
pub mod node;
mod origins;
pub mod outline;
pub mod plain;
pub mod source;
pub mod trace;
pub mod yaml;

pub use self::file::File;
pub use self::library::Library;
pub use self::location::Location;
pub use self::manifest::{Context, DocumentRole, Manifest, Standing};
pub use self::node::{MapEntry, Node};
pub use self::origins::Origins;
pub use self::outline::{Form, Outline};
pub use self::source::{Quoting, Span};
