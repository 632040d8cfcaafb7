//! What an Octavia tunnel carries.

use crate::{
    api::{Protocol, Transport},
    backend::octavia::api::{OCTAVIA, TUNNEL},
    source::{Addressing, Carries, Lack, fields::release_ports_on},
};

pub static CARRIES: Carries = Carries {
    kind: OCTAVIA,
    addressing: Addressing::Balanced,
    hostnames: None,
    schemes: &[],
    transports: &[Transport::Tcp, Transport::Udp],
    lacks: &[Lack {
        protocols: &[Protocol::Https, Protocol::Http],
        why: "each Service has an address of its own",
        help: "remove it, and point DNS at the address in status.loadBalancer",
    }],
    keys: &[],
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
