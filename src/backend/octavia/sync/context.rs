//! What a pass over an OctaviaTunnel is given, and what it remembers.

use std::{collections::HashMap, rc::Rc, sync::Arc, time::Instant};

use super::{actor::Actor, look::KnownMembers, nodes::NodeWatch, site::Site};
use crate::{api::NamespacedName, backend::octavia::api::TunnelBody, model::Tunnel};

pub type Pass<'a> = crate::reconcile::Pass<'a, Octavia>;

#[derive(Default)]
pub struct Octavia {
    pub(super) nodes: NodeWatch,
}

pub struct Inputs {
    pub body: Arc<TunnelBody>,
    /// The other tunnels of this kind, one of which may have its mark.
    pub others: Vec<Arc<Tunnel>>,
}

#[derive(Default)]
pub struct Memory {
    pub actor: Option<Rc<Actor>>,
    /// With the generation of the spec that it was read for.
    pub site: Option<(i64, Rc<Site>)>,
    pub members: KnownMembers,
    /// Since when each Service's load balancer has had one change under way.
    pub pending_since: HashMap<NamespacedName, Instant>,
    /// When each was found that the status knows nothing of.
    pub orphans: HashMap<NamespacedName, Instant>,
}
