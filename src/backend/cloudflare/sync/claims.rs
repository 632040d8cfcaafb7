//! Keeps two resources from taking one tunnel in the moment before a status says whose it is.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use crate::api::TunnelId;

/// By Cloudflare's id of the tunnel.
static HOLDERS: Mutex<BTreeMap<String, Weak<TunnelId>>> = Mutex::new(BTreeMap::new());

/// It holds until it is dropped.
pub struct TunnelClaim {
    _holder: Arc<TunnelId>,
}

impl TunnelClaim {
    /// The error is the resource that was first.
    pub fn new(remote_id: &str, resource: &TunnelId) -> Result<TunnelClaim, TunnelId> {
        let mut holders = HOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
        holders.retain(|_, holder| holder.strong_count() > 0);
        let holder = holders.get(remote_id).and_then(Weak::upgrade).unwrap_or_else(|| resource.clone().into());
        holders.insert(remote_id.into(), Arc::downgrade(&holder));
        if *holder == *resource { Ok(TunnelClaim { _holder: holder }) } else { Err((*holder).clone()) }
    }
}
