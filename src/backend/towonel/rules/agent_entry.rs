//! An entry as the agent reads it. The table measures these, and `render` writes them.

use std::io;

use serde::Serialize;

use crate::{
    api::{Protocol, ProxyProtocol},
    model::{Entry, Origin, Ports},
};

/// Linux's limit on one `NAME=value` string, with its final zero byte.
const MAX_VARIABLE_BYTES: usize = 131_072;

pub fn variable_name(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::Https | Protocol::Http => "TOWONEL_AGENT_SERVICES",
        Protocol::Tcp => "TOWONEL_AGENT_TCP_SERVICES",
        Protocol::Udp => "TOWONEL_AGENT_UDP_SERVICES",
    }
}

/// The bytes left for entries and their commas, after the name, `=`, two brackets and the zero.
pub(super) fn room(protocol: Protocol) -> usize {
    MAX_VARIABLE_BYTES - variable_name(protocol).len() - 4
}

/// An unknown field in a TCP or UDP entry ends the agent, so only what is set is written.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AgentEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    hostname: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    listen_port: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    listen_port_range: Option<[u16; 2]>,
    origin: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    tls_mode: Option<TlsModeObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proxy_protocol: Option<ProxyProtocol>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idle_timeout_secs: Option<u16>,
}

/// A bare string here ends the agent.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct TlsModeObject {
    mode: &'static str,
}

impl<'a> AgentEntry<'a> {
    pub fn new(entry: &'a Entry, origin: &Origin, ports: Option<Ports>) -> AgentEntry<'a> {
        let (name, is_https) = (entry.key.name(), !entry.key.is_port());
        let (hostname, name) = if is_https { (Some(name), None) } else { (None, Some(name)) };
        let ports = ports.filter(|_| !is_https);
        AgentEntry {
            hostname,
            name,
            listen_port: ports.filter(|ports| ports.last.is_none()).map(|ports| ports.first),
            listen_port_range: ports.and_then(|ports| Some([ports.first, ports.last?])),
            origin: origin.clone(),
            tls_mode: entry.tls_mode.map(|mode| TlsModeObject { mode: mode.as_str() }),
            proxy_protocol: entry.proxy_protocol,
            idle_timeout_secs: entry.idle_timeout,
        }
    }

    /// The most that it can take in any agent's variable, with its comma.
    pub(super) fn size(entry: &Entry, origin: &Origin) -> usize {
        let widest = entry.pin.filter(|_| entry.is_range()).unwrap_or(Ports::single(u16::MAX));
        let mut count = ByteCount(1);
        serde_json::to_writer(&mut count, &AgentEntry::new(entry, origin, Some(widest))).map_or(0, |()| count.0)
    }
}

struct ByteCount(usize);

impl io::Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
