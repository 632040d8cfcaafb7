//! Keystone, Octavia and Neutron.

mod change;
mod cloud;
mod clouds_file;
mod error;
mod keystone;
mod types;

pub use change::{Change, Door, Member, Opening, Probe};
pub use cloud::Cloud;
pub use clouds_file::Credential;
pub use error::{Refusal, Setback};
pub use keystone::Access;
#[cfg(any(test, fuzzing))]
pub use keystone::Login;
pub use types::*;
