//! Findings: what is wrong, where, and the fix. Admission, the reconciler and `lint` all report these.

mod code;
mod overrides;
mod report;
mod wording;

pub use code::{Class, Code};
pub use overrides::{Overrides, Severity, Strictness};
pub use report::{Fault, Finding, Report, Subject};
pub use wording::{list, list_up_to, nearest, one_line, quote};
