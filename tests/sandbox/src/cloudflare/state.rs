//! What the account holds, and how the simulator is set up.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};

use super::{Application, Policy, Record, Right, Tunnel, Zone};
use crate::{hex, random};

/// Stands in every timestamp, since nothing goes by their values.
pub(super) const SOME_TIME: &str = "2026-01-01T00:00:00Z";

#[derive(Clone, Debug)]
pub struct Settings {
    /// Calls in one window, from all tokens together.
    pub quota: u64,
    pub window: Duration,
    /// No page is longer, whatever `per_page` asks for.
    pub page_size: Option<usize>,
    /// For each zone.
    pub record_quota: Option<usize>,
    /// A batch that posts or patches a record with one of these names gets a 400.
    pub refused_names: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        let window = Duration::from_secs(300);
        Self { quota: 1200, window, page_size: None, record_quota: None, refused_names: Vec::new() }
    }
}

/// Each list has the oldest first.
#[derive(Clone, Debug, Default)]
pub struct State {
    /// Deleted ones too.
    pub tunnels: Vec<Tunnel>,
    pub zones: Vec<Zone>,
    pub records: Vec<Record>,
    pub applications: Vec<Application>,
    pub policies: Vec<Policy>,
    pub(super) settings: Settings,
    pub(super) tokens: BTreeMap<String, Vec<Right>>,
    pub(super) are_pods_frozen: bool,
}

impl State {
    pub fn live_tunnels(&self) -> impl Iterator<Item = &Tunnel> {
        self.tunnels.iter().filter(|tunnel| !tunnel.is_deleted)
    }

    /// The one tunnel that is not deleted.
    pub fn tunnel(&self) -> Result<Tunnel> {
        match self.live_tunnels().collect::<Vec<_>>()[..] {
            [tunnel] => Ok(tunnel.clone()),
            ref all => bail!("expected one tunnel, found {all:#?}"),
        }
    }

    /// The one record with this name.
    pub fn record(&self, name: &str) -> Result<Record> {
        match self.records.iter().filter(|record| record.name == name).collect::<Vec<_>>()[..] {
            [record] => Ok(record.clone()),
            ref all => bail!("expected one record for {name}, found {all:#?}"),
        }
    }
}

pub(super) fn new_id() -> String {
    hex(&random::<16>())
}

pub(super) fn new_uuid() -> String {
    let id = new_id();
    format!("{}-{}-4{}-a{}-{}", &id[..8], &id[8..12], &id[13..16], &id[17..20], &id[20..])
}
