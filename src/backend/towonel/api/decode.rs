//! Towonel's two resources as the core sees them.

use std::{any::Any, sync::Arc};

use super::{AGENT, Agent, HubStatus, Inheritance, KINDS, TOWONEL, TunnelSpec, conditions};
use crate::{
    api::{DecodeError, Meta, MetadataOnly, decode},
    model::{Address, Body, Companion, Hostname, Parts, Status, Tunnel},
};

pub type TunnelBody = Parts<TunnelSpec, HubStatus>;

impl Body for Agent {
    fn same_inputs(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|it| self.spec == it.spec && self.inheritance == it.inheritance)
    }
}

pub fn decode_tunnel(json: &str, spec_error: Option<DecodeError>) -> Result<Tunnel, DecodeError> {
    let meta = decode::<MetadataOnly<Meta>>(json)?.metadata;
    let body = TunnelBody::decode(json, spec_error.is_none())?;
    let (status, hub) = (Status::decode(json, KINDS)?, &body.status);
    let hostnames = hub.authorized_hostnames.iter().map(|name| Address::Hostname(Hostname::recorded(name)));
    let ports = hub.port_allocations.iter().map(|it| Address::Port(TOWONEL, it.protocol, it.listen_port));
    Ok(Tunnel {
        kind: TOWONEL,
        meta,
        policy: body.spec.policy.clone(),
        is_default: body.spec.default,
        spec_error,
        confirmed: hostnames.chain(ports).collect(),
        // We write `routes` no later than `inviteId`, so only the Go operator leaves a status like this.
        is_inherited: status.routes.is_none() && !hub.invite_id.is_empty(),
        public_addresses: hub.primary_addresses().map(String::from).collect(),
        token_expiry_millis: hub.expires_at,
        status,
        body: Arc::new(body),
    })
}

pub fn decode_agent(json: &str) -> Result<Companion, DecodeError> {
    let inheritance = decode::<MetadataOnly<Inheritance>>(json)?.metadata;
    let agent = Agent { inheritance, ..decode(json)? };
    Ok(Companion {
        kind: AGENT,
        meta: agent.meta.clone(),
        tunnel: Some(agent.tunnel()),
        conditions: agent.status.conditions.clone(),
        is_deployed: conditions::is_true(&agent.status.conditions, conditions::CONFIG_RENDERED),
        body: Arc::new(agent),
    })
}
