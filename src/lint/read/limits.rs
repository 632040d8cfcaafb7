//! How much input is read before it is refused.

const MIB: usize = 1024 * 1024;

/// Several times the largest rendered chart.
pub const FILE_BYTES: usize = 32 * MIB;
/// The deepest CRDs nest about 30 levels.
pub const DEPTH: usize = 100;
/// Room for a `List` of some 20,000 Services.
pub const DOCUMENT_VALUES: usize = 2_000_000;
/// What all the aliases of one file may repeat.
pub const ALIAS_BYTES: usize = 8 * MIB;

/// How many times its own length the aliases of a string of YAML may repeat.
pub const STRING_GROWTH: usize = 32;
/// How often YAML is read out of a string in YAML. Flux's patch to a patch to a chart's values needs three.
pub const NESTED_STRINGS: usize = 4;

/// The limit that an input passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the file is larger than the limit of {} MiB", FILE_BYTES / MIB)]
    FileSize,
    #[error("the document nests deeper than the limit of {DEPTH} levels")]
    Depth,
    #[error("the document holds more than the limit of {DOCUMENT_VALUES} values")]
    Values,
    #[error("the file's aliases expand to more than the limit of {} MiB", ALIAS_BYTES / MIB)]
    Aliases,
}
