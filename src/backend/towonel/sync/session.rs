//! The invite that a pass works on.

use super::secret::TokenSecret;
use crate::backend::towonel::hub::{Hub, Invite};

pub struct Session {
    pub hub: Hub,
    pub invite: Invite,
    pub secret: TokenSecret,
    pub stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Current,
    /// The old invite of a reissue. Its agents must drop their ports first: a hub keeps a deleted tenant's bindings.
    Draining,
    /// The new invite of a reissue, whose token is not yet the one that agents read.
    Next,
}

impl Session {
    pub fn is_being_replaced(&self) -> bool {
        self.stage != Stage::Current
    }
}
