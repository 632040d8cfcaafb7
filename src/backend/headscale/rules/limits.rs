//! What a Headscale tunnel carries.

use crate::{
    api::{Protocol, Transport},
    backend::headscale::api::{HEADSCALE, TUNNEL},
    model::Origin,
    source::{Addressing, Carries, Key, Lack, fields::release_ports_on},
};

/// The node copies its configuration into its state. A Secret holds 1 MiB, and a node that joined anew has two copies.
pub const CONFIG_BYTES: usize = 300 << 10;

pub static CARRIES: Carries = Carries {
    kind: HEADSCALE,
    addressing: Addressing::Private,
    hostnames: None,
    schemes: &[],
    transports: &[Transport::Tcp],
    lacks: &[
        Lack {
            protocols: &[Protocol::Udp],
            why: "a tailscale node without privileges can forward only TCP",
            help: "remove it, or on a LoadBalancer leave it out with towonel.io/<port>.udp: \"false\"",
        },
        Lack {
            protocols: &[Protocol::Https, Protocol::Http],
            why: "its node has one name, and tells Services apart by port",
            help: "publish a TCP port of a Service in its place, with towonel.io/protocol: tcp",
        },
    ],
    keys: &[Key::ProxyProtocol],
    own_keys: &[release_ports_on(TUNNEL)],
    proxy_header_by_default: &[],
    keeps_udp_addresses: false,
    names_clash_with_hostnames: false,
    may_open_port_80: false,
    shares_room: true,
    longest_name_bytes: 253,
    widest_range: 1,
    longest_idle_seconds: 0,
};

/// No less than a port adds to the node's configuration.
pub fn size(origin: &Origin) -> usize {
    origin.host().len() + 60
}
