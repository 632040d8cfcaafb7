//! What an Octavia tunnel carries.

use crate::{
    api::{Protocol, Transport},
    backend::octavia::api::{OCTAVIA, TUNNEL},
    source::{
        Carries, Lack, OwnKey,
        fields::{RELEASE_PORTS, released_ports},
    },
};

pub static CARRIES: Carries = Carries {
    kind: OCTAVIA,
    is_private: false,
    hostnames: None,
    schemes: &[],
    transports: &[Transport::Tcp, Transport::Udp],
    lacks: &[Lack {
        protocols: &[Protocol::Https, Protocol::Http],
        why: "each Service has an address of its own",
        help: "remove it, and point DNS at the address in status.loadBalancer",
    }],
    keys: &[],
    own_keys: &[OwnKey { name: RELEASE_PORTS, on: TUNNEL, check: |text| released_ports(text).map(drop) }],
    proxy_header_by_default: &[],
    has_balancers: true,
    keeps_udp_addresses: false,
    names_clash_with_hostnames: false,
    may_open_port_80: false,
    shares_room: true,
    longest_name_bytes: 253,
    widest_range: 1,
    longest_idle_seconds: 0,
};
