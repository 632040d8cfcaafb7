//! What a test can change behind the operator's back. None of it is logged or counted as a call.

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use super::access::Draft;
use super::state::{new_id, new_uuid};
use super::{
    Application, Cloudflare, ConfigSource, Decision, Policy, PolicyLink, Record, Right, Settings, State, Tunnel, Zone,
};
use crate::lock;

impl Cloudflare {
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        lock(&self.simulation).change(change)
    }

    pub fn configure(&self, change: impl FnOnce(&mut Settings)) {
        self.change(|state| change(&mut state.settings));
    }

    /// A token that exists gets these rights in place of its own.
    pub fn add_token(&self, token: &str, rights: &[Right]) {
        self.change(|state| state.tokens.insert(token.into(), rights.to_vec()));
    }

    pub fn remove_token(&self, token: &str) {
        self.change(|state| state.tokens.remove(token));
    }

    pub fn add_zone(&self, name: &str) -> Zone {
        let zone = Zone { id: new_id(), name: name.into() };
        self.change(|state| state.zones.push(zone.clone()));
        zone
    }

    /// With its records.
    pub fn remove_zone(&self, name: &str) -> Result<Zone> {
        self.change(|state| {
            let zone = state.zones.extract_if(.., |it| it.name == name).next().context("no such zone")?;
            state.records.retain(|it| it.zone_id != zone.id);
            Ok(zone)
        })
    }

    /// It goes in the most specific zone, and is proxied if its type allows.
    pub fn add_record(&self, kind: &str, name: &str, content: &str, comment: Option<&str>) -> Result<Record> {
        self.change(|state| {
            let blank = Record::blank(state.zone_of(name).with_context(|| format!("{name} is in no zone"))?);
            let comment = comment.map(String::from);
            let mut record = Record { kind: kind.into(), name: name.into(), content: content.into(), comment, ..blank };
            record.proxied = record.is_address();
            record.check_among(&state.records)?;
            state.records.push(record.clone());
            Ok(record)
        })
    }

    pub fn edit_record(&self, id: &str, change: impl FnOnce(&mut Record)) -> Result<()> {
        self.change(|state| state.records.iter_mut().find(|it| it.id == id).map(change).context("no such record"))
    }

    pub fn remove_record(&self, id: &str) -> Result<Record> {
        self.change(|state| state.records.extract_if(.., |it| it.id == id).next().context("no such record"))
    }

    /// A null `config` leaves it at version 0.
    pub fn add_tunnel(&self, name: &str, config_src: ConfigSource, config: Value) -> Result<Tunnel> {
        Ok(self.change(|state| state.create_tunnel(name, config_src, config))?)
    }

    pub fn set_config(&self, tunnel: &str, config: Value) -> Result<()> {
        Ok(self.change(|state| state.live_tunnel(tunnel)?.set_config(config))?)
    }

    /// Cuts its connections too.
    pub fn delete_tunnel(&self, id: &str) -> Result<()> {
        self.change(|state| {
            let tunnel = state.live_tunnel(id)?;
            (tunnel.is_deleted, tunnel.connectors) = (true, Vec::new());
            Ok(())
        })
    }

    /// Connectors with the old token stay until the tunnel's connections are deleted.
    pub fn rotate_token(&self, tunnel: &str) -> Result<()> {
        Ok(self.change(|state| state.live_tunnel(tunnel).map(Tunnel::rotate_token))?)
    }

    /// Starts a connector outside the cluster, and returns its id.
    pub fn connect_stranger(&self, tunnel: &str) -> Result<String> {
        self.change(|state| {
            let token = state.live_tunnel(tunnel)?.token.clone();
            state.connect(&token, None).context("the token is refused")
        })
    }

    /// Its connections stay listed until they are deleted.
    pub fn disconnect(&self, connector: &str) {
        self.change(|state| state.disconnect(connector));
    }

    pub fn add_policy(&self, name: &str, decision: Decision) -> Policy {
        let policy = Policy { id: new_uuid(), name: name.into(), decision };
        self.change(|state| state.policies.push(policy.clone()));
        policy
    }

    pub fn add_application(&self, name: &str, domain: &str, policies: &[&Policy]) -> Result<Application> {
        let policies =
            (1..).zip(policies).map(|(precedence, it)| PolicyLink { id: it.id.clone(), precedence }).collect();
        let (kind, name) = ("self_hosted".into(), Some(name.into()));
        let draft = Draft { kind, name, domain: domain.into(), policies, rest: Map::new() };
        Ok(self.change(|state| state.create_application(draft))?)
    }

    pub fn edit_application(&self, id: &str, change: impl FnOnce(&mut Application)) -> Result<()> {
        self.change(|state| state.applications.iter_mut().find(|it| it.id == id).map(change))
            .context("no such application")
    }

    pub fn remove_application(&self, id: &str) -> Result<Application> {
        self.change(|state| state.applications.extract_if(.., |it| it.id == id).next()).context("no such application")
    }
}
