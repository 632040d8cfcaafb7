//! A public port, or a range of UDP ports.

use std::{fmt, ops::RangeInclusive};

use super::value;
use crate::{
    api::RouteStatus,
    finding::{Code, Fault, quote},
};

/// An edge listens on these itself.
const RESERVED: [u16; 5] = [80, 443, 4443, 8443, 51820];
const FIRST_UNPRIVILEGED: u16 = 1024;
const MAX_RANGE: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ports {
    pub first: u16,
    /// Set for a range, even one of a single port: an agent reads a range's origin differently.
    pub last: Option<u16>,
}

impl Ports {
    pub fn single(port: u16) -> Ports {
        Ports { first: port, last: None }
    }

    pub fn of(route: &RouteStatus) -> Option<Ports> {
        route.port.map(|first| Ports { first, last: route.port_end })
    }

    pub fn parse_pin(text: &str) -> Result<Ports, Fault> {
        Ports::single(value::port(text)?).grantable()
    }

    pub fn parse_range(text: &str) -> Result<Ports, Fault> {
        let text = value::substituted(text)?;
        let invalid = |flaw: &str| {
            let help = format!("write FIRST-LAST with at most {MAX_RANGE} ports, such as 49152-49251");
            Fault::new(Code::InvalidPort, format!("{} is not a port range: {flaw}", quote(text)), help)
        };
        let (first, last) = text.split_once('-').ok_or_else(|| invalid("it has no hyphen"))?;
        let ports = Ports { first: value::port(first)?, last: Some(value::port(last)?) };
        match ports.numbers().len() {
            0 => Err(invalid("it runs downwards")),
            1..=MAX_RANGE => ports.grantable(),
            count => Err(invalid(&format!("it has {count} ports"))),
        }
    }

    pub fn numbers(self) -> RangeInclusive<u16> {
        self.first..=self.last.unwrap_or(self.first)
    }

    pub fn overlaps(self, other: Ports) -> bool {
        self.first <= *other.numbers().end() && other.first <= *self.numbers().end()
    }

    pub fn grantable(self) -> Result<Ports, Fault> {
        match RESERVED.into_iter().find(|port| self.numbers().contains(port)) {
            None => Ok(self),
            Some(port) => Err(Fault::new(
                Code::ReservedPort,
                format!("no hub grants public port {port}"),
                "pick a port other than 80, 443, 4443, 8443 and 51820; for HTTPS, publish a hostname instead",
            )),
        }
    }

    pub fn privileged(self) -> Option<Fault> {
        (self.first < FIRST_UNPRIVILEGED).then(|| {
            Fault::new(
                Code::PrivilegedPort,
                format!("public port {self} is below {FIRST_UNPRIVILEGED}, which most hubs refuse"),
                "pick a higher one, unless your hub allows it",
            )
        })
    }
}

impl fmt::Display for Ports {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last {
            None => write!(f, "{}", self.first),
            Some(last) => write!(f, "{}-{last}", self.first),
        }
    }
}
