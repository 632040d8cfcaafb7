//! The HeadscaleUsers that a tunnel's pass has to do something for on the server.

use std::{hash::Hash, sync::Arc};

use crate::{
    api::DeletionPolicy,
    backend::headscale::{
        api::{TunnelBody, USER, UserBody},
        rules::{Grant, grant, retains_key},
    },
    finding::Class,
    model::{Companion, Object, Tunnel},
    plan::Plan,
};

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Duty {
    Keep(Grant),
    /// It is being deleted, or has lost its right or its tunnel.
    Release,
}

pub struct Member {
    pub object: Arc<Companion>,
    pub duty: Duty,
}

impl Member {
    /// It changes when there is more to do for it. Nothing for one with no right, since anyone can write a finalizer.
    pub fn gist(&self) -> Option<impl Hash> {
        let meta = &self.object.meta;
        (self.duty != Duty::Release).then_some((&meta.uid, meta.generation, self.duty))
    }
}

pub fn users(plan: &Plan) -> impl Iterator<Item = &Arc<Companion>> {
    plan.snapshot().of_kind(USER).filter_map(|it| if let Object::Companion(user) = it { Some(user) } else { None })
}

pub fn members(plan: &Plan, tunnel: &Tunnel) -> Vec<Member> {
    let id = Some(tunnel.id());
    let own = users(plan).filter(|user| user.tunnel == id);
    own.filter_map(|user| Some(Member { duty: duty(plan, tunnel, user)?, object: user.clone() })).collect()
}

/// Nothing for one that costs the server no call.
pub fn duty(plan: &Plan, tunnel: &Tunnel, user: &Companion) -> Option<Duty> {
    let (spec, body) = (&tunnel.body::<TunnelBody>().spec, user.body::<UserBody>());
    let is_retained = (user.meta.deleting || tunnel.meta.deleting) && retains_key(user)
        || tunnel.meta.deleting && spec.deletion_policy == DeletionPolicy::Retain;
    let is_valid = plan.findings_of(&user.meta.id.of_kind(USER)).all(|it| it.code.class() != Class::Invalid);
    match grant(&tunnel.id(), spec, user).ok().filter(|_| is_valid && !user.meta.deleting) {
        _ if is_retained => None,
        Some(grant) if !tunnel.meta.deleting => Some(Duty::Keep(grant)),
        _ => body.has_finalizer().then_some(Duty::Release),
    }
}
