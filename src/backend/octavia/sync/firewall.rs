//! Keeps the security group's rules, and the group on the nodes' ports.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    actor::{Actor, Haste, Tried},
    hosts::{self, Host},
    nodes::Machine,
    openings::{needed, opening_of},
    site::Site,
    wish::Wishes,
};
use crate::{
    api::{NamespacedName, conditions::INVALID_CONFIG},
    backend::octavia::{
        api::{Mark, OctaviaTunnelSpec},
        client::{Change, Door, Group, GroupRule, Id, NetworkPort, Opening},
    },
    finding::{Fault, quote},
    reconcile::Stop,
};

/// As it is after this pass's changes.
#[derive(Default)]
pub struct Firewall {
    pub groups: Vec<Group>,
    pub hosts: Vec<Host>,
    /// The nodes with no port on the members' subnet.
    pub missing: Vec<String>,
    /// The group with the rules.
    pub group: Option<Id>,
    /// Why a port of a Service lacks a rule.
    pub lacking: BTreeMap<(NamespacedName, Door), Fault>,
    /// The node ports for which a rule of ours should have gone, and has not.
    pub left_open: BTreeSet<Door>,
    /// The first refusal that is no one Service's.
    pub trouble: Option<Fault>,
}

pub struct Keeper<'a> {
    actor: &'a Actor,
    mark: Mark<'a>,
    wall: Firewall,
}

impl Firewall {
    /// Whether our rules apply to it, or none is needed.
    pub fn lets_into(&self, host: &Host) -> bool {
        !host.is_filtered() || self.group.as_ref().is_some_and(|group| host.port.security_groups.contains(group))
    }
}

impl<'a> Keeper<'a> {
    /// A group that another project shares may be on a node too, so all are read.
    pub async fn begin(actor: &'a Actor, mark: Mark<'a>) -> Result<Keeper<'a>, Stop> {
        let mut groups = actor.cloud.list::<Group>(None).await?;
        groups.sort_by(|a, b| (&a.created_at, &a.id).cmp(&(&b.created_at, &b.id)));
        Ok(Keeper { actor, mark, wall: Firewall { groups, ..Firewall::default() } })
    }

    pub async fn keep(
        mut self,
        spec: &OctaviaTunnelSpec,
        site: &Site,
        wishes: &Wishes,
        machines: Vec<Machine>,
    ) -> Result<Firewall, Stop> {
        let group = self.find_or_make(&spec.security_group_id).await?;
        self.wall.group = Some(group.clone());
        // New rules come first, so that a client which both allow is never cut off.
        let wanted = self.add_rules(&group, site, wishes).await?;
        self.delete_rules(&wanted).await?;

        let mut others = self.actor.cloud.list::<NetworkPort>(Some(("network_id", &site.member_network))).await?;
        let (mut hosts, missing) = hosts::find(machines, &mut others, &site.member_subnet);
        let own = self.own_groups();
        // A new group comes with rules that let everything out.
        let is_clean = |it: &Group| it.security_group_rules.iter().all(|rule| is_among(rule, &wanted));
        let attached = self.wall.groups.iter().any(|it| it.id == group && own.contains(&group) && is_clean(it));
        let default = self.own_named("default").next().filter(|_| spec.remove_default_group).cloned();
        // A node that is not ready may have gone, and left its address to someone else's server.
        for host in hosts.iter_mut().filter(|host| host.is_ready && host.is_filtered()) {
            let mut groups = host.port.security_groups.clone();
            groups.extend((attached && !groups.contains(&group)).then(|| group.clone()));
            // With only ours left, the node could reach nothing.
            let has_another = groups.iter().any(|id| !own.contains(id) && Some(id) != default.as_ref());
            groups.retain(|id| !has_another || Some(id) != default.as_ref() || *id == group);
            self.set_groups(&mut host.port, groups).await?;
        }
        if own.contains(&group) {
            self.take_off(&group, &mut others).await?;
        }
        (self.wall.hosts, self.wall.missing) = (hosts, missing);
        self.delete_groups().await?;
        Ok(self.wall)
    }

    /// Also tells whether there was nothing left to remove.
    pub async fn remove(mut self) -> Result<(Firewall, bool), Stop> {
        let is_gone = self.own_groups().is_empty() && self.spare_rules(&BTreeSet::new()).is_empty();
        self.delete_rules(&BTreeSet::new()).await?;
        self.delete_groups().await?;
        Ok((self.wall, is_gone))
    }

    async fn find_or_make(&mut self, named: &str) -> Result<Id, Stop> {
        if !named.is_empty() {
            let found = self.wall.groups.iter().find(|group| group.id.as_str() == named);
            let help = "see `openstack security group list` for its ID";
            let message = || format!("spec.securityGroupId: the cloud has no security group {}; {help}", quote(named));
            return found.map(|group| group.id.clone()).ok_or_else(|| Stop::Blocked(INVALID_CONFIG, message()));
        }
        if let Some(oldest) = self.own_groups().into_iter().next() {
            return Ok(oldest);
        }
        let change = Change::CreateGroup { name: self.mark.group_name() };
        match self.actor.attempt(&change, Haste::Patient, self.actor.cloud.make::<Group>(&change)).await? {
            Tried::Done(made) => Ok(self.wall.groups.push_mut(made).id.clone()),
            Tried::Busy => Err(Stop::Stale),
            Tried::Refused(fault) => Err(Stop::Failed(fault.to_string())),
        }
    }

    /// Gives all that are wanted. Neutron takes no rule twice, so one of the user's that is the same will do.
    async fn add_rules(&mut self, id: &Id, site: &Site, wishes: &Wishes) -> Result<BTreeSet<Opening>, Stop> {
        let (mut wanted, actor) = (BTreeSet::new(), self.actor);
        let Some(group) = self.wall.groups.iter_mut().find(|group| group.id == *id) else { return Ok(wanted) };
        let mut present: BTreeSet<Opening> = group.security_group_rules.iter().filter_map(opening_of).collect();
        for (service, wish) in wishes {
            for (door, port) in &wish.ports {
                let openings = needed(site, door.0, port, wish.is_private);
                wanted.extend(&openings);
                for opening in openings {
                    if present.contains(&opening) {
                        continue;
                    }
                    let change = Change::CreateRule { group: id.clone(), name: self.mark.name_for(service), opening };
                    match actor.attempt(&change, Haste::Patient, actor.cloud.make(&change)).await? {
                        Tried::Done(rule) => {
                            present.insert(opening);
                            group.security_group_rules.push(rule);
                        }
                        Tried::Busy => return Err(Stop::Stale),
                        Tried::Refused(fault) => {
                            self.wall.lacking.insert((service.clone(), *door), fault);
                            break;
                        }
                    }
                }
            }
        }
        Ok(wanted)
    }

    async fn delete_rules(&mut self, wanted: &BTreeSet<Opening>) -> Result<(), Stop> {
        let mut deleted = BTreeSet::new();
        for (id, opening) in self.spare_rules(wanted) {
            if self.change(&Change::DeleteRule(id.clone()), Haste::Urgent).await? {
                deleted.insert(id);
            } else {
                self.wall.left_open.extend(opening.map(|it| it.door));
            }
        }
        self.wall.groups.iter_mut().for_each(|it| it.security_group_rules.retain(|rule| !deleted.contains(&rule.id)));
        Ok(())
    }

    /// In a group of ours every rule is ours, and in any other those with our mark.
    fn spare_rules(&self, wanted: &BTreeSet<Opening>) -> Vec<(Id, Option<Opening>)> {
        let (own, mut spare) = (self.own_groups(), Vec::new());
        for group @ Group { id, security_group_rules: rules, .. } in &self.wall.groups {
            let is_ours =
                |rule: &&GroupRule| own.contains(id) || self.mark.service_in(rule.description.as_deref()).is_some();
            let is_spare = |rule: &&GroupRule| self.wall.group.as_ref() != Some(id) || !is_among(rule, wanted);
            let is_in_project = self.is_in_project(group) || self.wall.group.as_ref() == Some(id);
            let found = rules.iter().filter(|_| is_in_project).filter(is_ours).filter(is_spare);
            spare.extend(found.map(|rule| (rule.id.clone(), opening_of(rule))));
        }
        spare
    }

    /// All of ours but the one in use.
    async fn delete_groups(&mut self) -> Result<(), Stop> {
        for group in self.own_groups() {
            if self.wall.group.as_ref() != Some(&group) {
                let mut ports = self.actor.cloud.list(Some(("security_groups", &group))).await?;
                self.take_off(&group, &mut ports).await?;
                self.change(&Change::DeleteGroup(group), Haste::Urgent).await?;
            }
        }
        Ok(())
    }

    async fn take_off(&mut self, group: &Id, ports: &mut [NetworkPort]) -> Result<(), Stop> {
        for port in ports {
            let groups = port.security_groups.iter().filter(|id| *id != group).cloned().collect();
            self.set_groups(port, groups).await?;
        }
        Ok(())
    }

    async fn set_groups(&mut self, port: &mut NetworkPort, groups: Vec<Id>) -> Result<(), Stop> {
        let change =
            Change::SetGroups { port: port.id.clone(), revision: port.revision_number, groups: groups.clone() };
        let haste = if groups.len() < port.security_groups.len() { Haste::Urgent } else { Haste::Patient };
        if groups != port.security_groups && self.change(&change, haste).await? {
            port.security_groups = groups;
        }
        Ok(())
    }

    /// Whether it was made.
    async fn change(&mut self, change: &Change, haste: Haste) -> Result<bool, Stop> {
        match self.actor.apply(change, haste).await? {
            Tried::Done(()) => return Ok(true),
            Tried::Busy => {}
            Tried::Refused(fault) => drop(self.wall.trouble.get_or_insert(fault)),
        }
        Ok(false)
    }

    /// The oldest first.
    fn own_groups(&self) -> Vec<Id> {
        self.own_named(&self.mark.group_name()).cloned().collect()
    }

    fn own_named(&self, name: &str) -> impl Iterator<Item = &Id> {
        let named = self.wall.groups.iter().filter(move |group| group.name.as_deref() == Some(name));
        named.filter(|group| self.is_in_project(group)).map(|group| &group.id)
    }

    fn is_in_project(&self, group: &Group) -> bool {
        group.project_id.as_deref() == Some(self.actor.cloud.project.as_str())
    }
}

fn is_among(rule: &GroupRule, wanted: &BTreeSet<Opening>) -> bool {
    opening_of(rule).is_some_and(|opening| wanted.contains(&opening))
}
