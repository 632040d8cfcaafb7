//! Paths to documents: finds, decodes and parses files, and remembers where each value stands.

mod edit;
mod file;
pub mod files;
mod library;
pub mod limits;
pub mod manifest;
pub mod node;
pub mod outline;
pub mod source;
pub mod trace;
pub mod yaml;

pub use self::file::File;
pub use self::library::Library;
pub use self::manifest::{Context, Manifest, Role, Standing};
pub use self::node::{Entry, Node};
pub use self::outline::{Form, Outline};
pub use self::source::{Quoting, Span};
