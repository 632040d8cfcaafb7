//! Towonel's kinds, and the names that only its objects carry.

use crate::api::{CompanionKind, Kind, KindNames, Protocol, TunnelKind};

pub const TOWONEL: TunnelKind = TunnelKind(&KindNames {
    word: "towonel",
    resource: "TowonelTunnel",
    short: "twt",
    // It was the only kind when its names were first stored.
    prefix: "",
    load_balancer_class: Some("towonel.io/tunnel"),
    remote: "hub",
});
pub const TUNNEL: Kind = Kind::Tunnel(TOWONEL);
pub const AGENT: Kind = Kind::Companion(&CompanionKind { resource: "TowonelAgent", of: TOWONEL, is_agent: true });
pub const KINDS: &[Kind] = &[TUNNEL, AGENT];
pub const PROTOCOLS: [Protocol; 3] = [Protocol::Https, Protocol::Tcp, Protocol::Udp];

pub const REISSUE: &str = "towonel.io/reissue";
pub const AUTO_CREATED: &str = "towonel.io/auto-created";
/// On a generated agent whose settings came from `spec.defaultAgent`, so that removing that field resets them.
pub const FROM_DEFAULT_AGENT: &str = "towonel.io/from-default-agent";
pub const INVITE_ID: &str = "towonel.io/invite-id";
