//! All that one object's fate can depend on, beyond its own tunnel's table. A copy costs nothing.

use std::sync::Arc;

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};

use super::{
    Profile, Snapshot,
    bystanders::{Bystander, Opening, Served},
    front::Front,
    gateway_index::GatewayIndex,
    postings::Postings,
};
use crate::{
    api::{NamespacedName, ObjectRef, TunnelId},
    model::{Address, Hostname},
};

#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    pub snapshot: Snapshot,
    /// The Services that are labelled as made for each Gateway.
    pub labelled: Postings<NamespacedName, NamespacedName>,
    /// The ListenerSets that ask to join each Gateway.
    pub listener_sets: Postings<NamespacedName, ObjectRef>,
    pub fronts: RedBlackTreeMapSync<ObjectRef, Front>,
    pub gateways: Arc<GatewayIndex>,
    /// Without the tunnels that are being deleted.
    pub profiles: RedBlackTreeMapSync<TunnelId, Arc<Profile>>,
    pub companions: Postings<TunnelId, ObjectRef>,
    pub seats: Postings<ObjectRef, Seat>,
    pub holders: Postings<Address, TunnelId>,
    /// The routes that stand behind a Gateway which cannot be read.
    pub waiting: RedBlackTreeSetSync<ObjectRef>,
    pub openings: Postings<(NamespacedName, Hostname), Opening>,
    pub bystanders: Postings<(NamespacedName, Served), Bystander>,
}

/// A source's place on a tunnel's record.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Seat {
    pub tunnel: TunnelId,
    /// Only a port is still kept for it there.
    pub is_former: bool,
}
