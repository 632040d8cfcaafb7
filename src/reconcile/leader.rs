//! What all the tasks of one term as leader share. They run on one thread, and stop together.

use std::time::Duration;

use super::{children::Children, events::Events, store::Store};
use crate::cluster::Mirror;

pub struct Leader<'a> {
    pub mirror: &'a Mirror,
    pub store: Store,
    pub children: Children,
    pub events: Events,
    /// `--port-hold`.
    pub port_hold: Duration,
}
