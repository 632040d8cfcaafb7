//! Stand-ins for what the files leave open. The core takes them for ordinary names and ports that equal
//! only themselves, and reports turn them back into what was written.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::net::Ipv4Addr;
use std::ops::RangeInclusive;
use std::path::Path;
use std::rc::Rc;

use super::read::Manifest;

/// A stand-in name is this, its index and a `z`: valid in a hostname, a namespace and an object's name.
const MARK: &str = "zq9x";
/// Ports that every kind of tunnel grants and that no message of ours mentions.
const PORTS: RangeInclusive<u16> = 52000..=64999;
/// No UDP range is wider.
const RANGE_PORTS: u16 = 512;
/// From the block that is reserved for future use.
const FIRST_RANGE: u32 = Ipv4Addr::new(251, 251, 0, 0).to_bits();
const NAMESPACE: &str = "<namespace>";

#[derive(Clone, PartialEq, Eq, Hash)]
enum Meaning {
    /// Text that holds a variable. Empty for padding that only makes a value well-formed.
    Written(String),
    /// A template's expression, which means something else in each release.
    Expression { written: String, release: String },
    /// The namespace that a folder's files are applied to.
    Namespace(Box<Path>),
}

#[derive(Default)]
pub struct Unknowns {
    meanings: Vec<Meaning>,
    names: HashMap<Meaning, usize>,
    ports: HashMap<String, u16>,
    port_meanings: HashMap<u16, String>,
    spare_ports: Vec<u16>,
    /// What was written for each stand-in range, by its place after [`FIRST_RANGE`].
    ranges: Vec<String>,
}

impl Unknowns {
    /// No port that the manifests or their variables name, alone or in a range, will stand in for another.
    pub fn avoiding(manifests: &[Manifest]) -> Self {
        let mut spans = HashSet::new();
        let numbers = |text: &str| text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect::<Vec<u16>>();
        let mut seen = HashSet::new();
        let variables = manifests.iter().filter_map(Manifest::variables).filter(|it| seen.insert(Rc::as_ptr(it)));
        // A variable may be either end of a range.
        for number in variables.flat_map(|variables| variables.values()).flat_map(numbers) {
            spans.insert((number.saturating_sub(RANGE_PORTS), number.saturating_add(RANGE_PORTS)));
        }
        for manifest in manifests {
            let mut last = 0_u16;
            manifest.root.visit_texts(&mut |text| {
                for number in numbers(text).into_iter().filter(|number| *number >= PORTS.start() - RANGE_PORTS) {
                    let other_end = if number.abs_diff(last) <= RANGE_PORTS { last } else { number };
                    spans.insert((number.min(other_end), number.max(other_end)));
                    last = number;
                }
            });
        }
        let mut spare: BTreeSet<u16> = PORTS.collect();
        for (first, last) in spans {
            spare.extract_if(first..=last, |_| true).for_each(drop);
        }
        Self { spare_ports: spare.into_iter().collect(), ..Self::default() }
    }

    pub fn variable(&mut self, written: &str) -> String {
        self.name(Meaning::Written(written.to_owned()))
    }

    pub fn expression(&mut self, written: &str, release: &str) -> String {
        self.name(Meaning::Expression { written: self.restore(written), release: release.to_owned() })
    }

    pub fn namespace(&mut self, folder: &Path) -> String {
        self.name(Meaning::Namespace(folder.into()))
    }

    fn name(&mut self, meaning: Meaning) -> String {
        let index = *self.names.entry(meaning).or_insert_with_key(|meaning| {
            self.meanings.push(meaning.clone());
            self.meanings.len() - 1
        });
        format!("{MARK}{index}z")
    }

    /// A port for text that holds a stand-in name. `None` once all are in use.
    pub fn port(&mut self, text: &str) -> Option<u16> {
        if let Some(port) = self.ports.get(text) {
            return Some(*port);
        }
        let port = self.spare_ports.pop()?;
        self.ports.insert(text.to_owned(), port);
        self.port_meanings.insert(port, self.restore(text));
        Some(port)
    }

    /// Makes the unknown ones of some ranges of addresses well-formed. Commas stand between them.
    pub fn ranges(&mut self, text: &str) -> String {
        let parts =
            text.split(',').map(|part| if self.holds_variable(part) { self.range(part.trim()) } else { part.into() });
        Vec::from_iter(parts).join(",")
    }

    fn range(&mut self, text: &str) -> String {
        let written = self.restore(text);
        let index = self.ranges.iter().position(|known| *known == written).unwrap_or(self.ranges.len());
        self.ranges.extend((index == self.ranges.len()).then_some(written));
        format!("{}/32", Ipv4Addr::from_bits(FIRST_RANGE.saturating_add(u32::try_from(index).unwrap_or(u32::MAX))))
    }

    fn written_range(&self, text: &str) -> Option<&String> {
        let address: Ipv4Addr = text.strip_suffix("/32")?.parse().ok()?;
        self.ranges.get(usize::try_from(address.to_bits().checked_sub(FIRST_RANGE)?).ok()?)
    }

    /// Gives a second label to a name that a variable may well fill with several.
    pub fn hostname(&mut self, text: &str) -> String {
        if text.contains('.') { text.to_owned() } else { format!("{text}.{}", self.variable("")) }
    }

    /// Makes the unknown parts of `host:port` well-formed, and leaves the known parts to be judged.
    pub fn origin(&mut self, text: &str, needs_port: bool) -> String {
        let (host, port) = text.rsplit_once(':').map_or((text, None), |(host, port)| (host, Some(port)));
        if text.contains('/') {
            return text.to_owned();
        }
        let ends_unknown = self.pieces(host).last().is_some_and(|(_, meaning)| meaning.is_some());
        let host = if self.holds_variable(host) && host.ends_with(|c: char| c.is_ascii_digit() || c == ']') {
            // Part of an IP address.
            let whole = self.variable(&self.restore(host));
            self.hostname(&whole)
        } else if ends_unknown && host.starts_with(MARK) {
            self.hostname(host)
        } else {
            host.to_owned()
        };
        match port {
            Some(port) => self.with_port(&host, port),
            None if needs_port && ends_unknown => {
                let padding = self.variable("");
                self.with_port(&host, &padding)
            }
            None => host,
        }
    }

    pub fn with_port(&mut self, host: &str, port: &str) -> String {
        match self.holds_variable(port).then(|| self.port(port)).flatten() {
            Some(number) => format!("{host}:{number}"),
            None => format!("{host}:{port}"),
        }
    }

    pub fn holds_any(&self, text: &str) -> bool {
        self.pieces(text).any(|(_, meaning)| meaning.is_some())
    }

    /// The text, if it holds no stand-in.
    pub fn certain<'a>(&self, text: &'a str) -> Option<&'a str> {
        (!self.holds_any(text)).then_some(text)
    }

    pub fn holds_variable(&self, text: &str) -> bool {
        self.variables_in(text).next().is_some()
    }

    pub fn variables_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.pieces(text).filter(|(_, meaning)| meaning.is_some_and(|shown| shown != NAMESPACE)).map(|(piece, _)| piece)
    }

    /// Whether two names are the same, or could be once everything is known.
    pub fn may_equal(&self, a: &str, b: &str) -> bool {
        a == b || self.holds_any(a) || self.holds_any(b)
    }

    pub fn restore(&self, text: &str) -> String {
        if let Some(written) = self.written_range(text) {
            return written.clone();
        }
        let mut restored = String::with_capacity(text.len());
        for (piece, meaning) in self.pieces(text) {
            if meaning == Some("") && restored.ends_with(['.', ':']) {
                restored.pop();
            }
            restored.push_str(meaning.unwrap_or(piece));
        }
        restored
    }

    /// Cuts text into stand-ins, each with what it stands for, and the stretches between them.
    fn pieces<'a>(&'a self, mut rest: &'a str) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        std::iter::from_fn(move || {
            let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
            let name = rest.strip_prefix(MARK).and_then(|after| {
                let (index, after) = after.split_at(digits(after));
                let shown = match self.meanings.get(index.parse::<usize>().ok()?)? {
                    Meaning::Written(written) | Meaning::Expression { written, .. } => written,
                    Meaning::Namespace(_) => NAMESPACE,
                };
                after.starts_with('z').then_some((MARK.len() + index.len() + 1, Some(shown)))
            });
            let (length, meaning) = match (name, digits(rest)) {
                (Some(name), _) => name,
                (None, 0) => (rest.chars().next()?.len_utf8(), None),
                (None, length) => {
                    let written = rest[..length].parse().ok().and_then(|port| self.port_meanings.get(&port));
                    (length, written.map(String::as_str))
                }
            };
            let piece;
            (piece, rest) = rest.split_at(length);
            Some((piece, meaning))
        })
    }
}
