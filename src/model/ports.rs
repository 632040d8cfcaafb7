//! A public port, or a range of UDP ports.

use std::{fmt, ops::RangeInclusive};

use super::value;
use crate::finding::{Code, Fault, quote};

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

    pub fn parse_range(text: &str, widest: usize) -> Result<Ports, Fault> {
        let text = value::substituted(text)?;
        let invalid = |flaw: &str| {
            let help = format!("write FIRST-LAST with at most {widest} ports, such as 49152-49251");
            Fault::new(Code::InvalidPort, format!("{} is not a port range: {flaw}", quote(text)), help).about(text)
        };
        let (first, last) = text.split_once('-').ok_or_else(|| invalid("it has no hyphen"))?;
        let ports = Ports { first: value::port(first)?, last: Some(value::port(last)?) };
        match ports.numbers().len() {
            0 => Err(invalid("it runs downwards")),
            count if count <= widest => Ok(ports),
            count => Err(invalid(&format!("it has {count} ports"))),
        }
    }

    pub fn numbers(self) -> RangeInclusive<u16> {
        self.first..=self.last.unwrap_or(self.first)
    }

    pub fn overlaps(self, other: Ports) -> bool {
        self.first <= *other.numbers().end() && other.first <= *self.numbers().end()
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
