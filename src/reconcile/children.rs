//! Watches the metadata of the objects that we made, to put back hand edits and to find what to prune.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashMap},
    rc::{Rc, Weak},
};

use k8s_openapi::api::{
    apps::v1::Deployment,
    core::v1::{Secret, Service, ServiceAccount},
    rbac::v1::{Role, RoleBinding},
};
use kube::{Client, Resource, api::ObjectMeta};
use tokio::sync::Notify;

use super::store::{Place, Store, StoreError, Stored, annotation, has_no_owner, owning_agent};
use crate::{
    api::{NamespacedName, names},
    cluster::{
        Mirror,
        follow::{Change, Collection},
    },
    plan::Plan,
    render::{DnsEndpoint, dns_endpoint_id, is_labelled_for, token_secret_name},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChildKind {
    Deployment,
    Secret,
    ServiceAccount,
    Service,
    Role,
    RoleBinding,
    DnsEndpoint,
}

#[derive(Clone, Debug)]
pub struct Child {
    pub kind: ChildKind,
    pub id: NamespacedName,
    /// The agent that owns it.
    pub agent: Option<NamespacedName>,
    /// The tunnel that it was last written for.
    pub tunnel: Option<NamespacedName>,
    uid: String,
}

#[derive(Default)]
pub struct Children {
    known: RefCell<BTreeMap<(ChildKind, NamespacedName), Child>>,
    listed: RefCell<BTreeSet<ChildKind>>,
    /// The kinds that we may not list, each with the API server's words.
    forbidden: RefCell<BTreeMap<ChildKind, String>>,
    workers: RefCell<HashMap<NamespacedName, Weak<Notify>>>,
    /// For the one task that looks after all of them.
    pub changed: Notify,
}

impl ChildKind {
    const ALL: [ChildKind; 7] = [
        ChildKind::Deployment,
        ChildKind::Secret,
        ChildKind::ServiceAccount,
        ChildKind::Service,
        ChildKind::Role,
        ChildKind::RoleBinding,
        ChildKind::DnsEndpoint,
    ];

    fn path(self, namespace: Option<&str>) -> String {
        let path = match self {
            ChildKind::Deployment => Deployment::url_path,
            ChildKind::Secret => Secret::url_path,
            ChildKind::ServiceAccount => ServiceAccount::url_path,
            ChildKind::Service => Service::url_path,
            ChildKind::Role => Role::url_path,
            ChildKind::RoleBinding => RoleBinding::url_path,
            ChildKind::DnsEndpoint => DnsEndpoint::url_path,
        };
        path(&(), namespace)
    }
}

impl Child {
    pub fn place(&self) -> Place {
        Place::under(self.kind.path(Some(&self.id.namespace)), &self.id)
    }

    pub async fn delete(&self, store: &Store) -> Result<(), StoreError> {
        tracing::info!(kind = ?self.kind, object = %self.id, "deleting");
        store.delete(&self.place(), &self.uid).await
    }
}

impl Children {
    pub fn select(&self, test: impl Fn(&Child) -> bool) -> Vec<Child> {
        self.known.borrow().values().filter(|child| test(child)).cloned().collect()
    }

    pub fn of_agent(&self, agent: &NamespacedName) -> Vec<Child> {
        self.select(|child| child.agent.as_ref() == Some(agent))
    }

    /// Rings whenever something that the tunnel made changes.
    pub fn bell_for(&self, tunnel: &NamespacedName) -> Rc<Notify> {
        let (bell, mut workers) = (Rc::default(), self.workers.borrow_mut());
        workers.retain(|_, bell| bell.strong_count() > 0);
        workers.insert(tunnel.clone(), Rc::downgrade(&bell));
        bell
    }

    /// Why we cannot see what we have made of some of these kinds.
    pub fn blindness(&self, is_needed: impl Fn(ChildKind) -> bool) -> Option<String> {
        let forbidden = self.forbidden.borrow();
        let (_, refusal) = forbidden.iter().find(|(kind, _)| is_needed(**kind))?;
        Some(format!("{refusal:.600}; give the operator the rights in its chart's rbac.yaml"))
    }

    /// A kind that is forbidden counts too, or it would stop every pass and nothing would say so.
    pub async fn until_listed(&self) {
        while self.listed.borrow().len() < ChildKind::ALL.len() {
            self.changed.notified().await;
        }
    }

    /// Never returns.
    pub async fn follow(&self, client: &Client, mirror: &Mirror) {
        let watches = ChildKind::ALL.map(|kind| async move {
            let optional = kind == ChildKind::DnsEndpoint;
            let selector = format!("{}={}", if optional { names::MANAGED_BY } else { names::PART_OF }, names::OPERATOR);
            let collection = Collection { paths: vec![kind.path(None)], selector: Some(selector), optional };
            let mut stale = BTreeSet::new();
            collection
                .follow(client, &Notify::new(), |change| self.apply(kind, change, &mut stale, &mirror.plan()))
                .await
        });
        futures::future::join_all(watches).await;
    }

    fn apply(&self, kind: ChildKind, change: Change, stale: &mut BTreeSet<NamespacedName>, plan: &Plan) {
        let forget = |id| self.ring(self.known.borrow_mut().remove(&(kind, id)).as_ref(), plan);
        match change {
            Change::ListBegins => {
                *stale = self.select(|child| child.kind == kind).into_iter().map(|child| child.id).collect()
            }
            Change::Present(id, json) => {
                stale.remove(&id);
                forget(id.clone());
                let child = read(kind, &id, json);
                self.ring(child.as_ref(), plan);
                self.known.borrow_mut().extend(child.map(|child| ((kind, id), child)));
            }
            Change::Gone(id) => forget(id),
            Change::ListEnds => {
                std::mem::take(stale).into_iter().for_each(forget);
                let was_forbidden = self.forbidden.borrow_mut().remove(&kind).is_some();
                self.end_list(kind, was_forbidden);
            }
            Change::Forbidden(refusal) => {
                let was_allowed = self.forbidden.borrow_mut().insert(kind, refusal.into()).is_none();
                self.end_list(kind, was_allowed);
            }
        }
    }

    fn end_list(&self, kind: ChildKind, rights_changed: bool) {
        if self.listed.borrow_mut().insert(kind) {
            self.changed.notify_one();
        }
        if rights_changed {
            self.workers.borrow().values().filter_map(Weak::upgrade).for_each(|bell| bell.notify_one());
        }
    }

    fn ring(&self, child: Option<&Child>, plan: &Plan) {
        let Some(child) = child else { return };
        self.changed.notify_one();
        for (tunnel, bell) in self.workers.borrow().iter() {
            let is_its_token =
                || child.id == NamespacedName::new(tunnel.namespace.clone(), token_secret_name(&tunnel.name));
            // Anyone can copy our marks, so an object counts only in a place where the tunnel has one.
            let is_its_child = match &child.agent {
                Some(agent) => plan.has_agent(tunnel, agent),
                None => plan.snapshot.tunnels.get(tunnel).is_some_and(|tunnel| dns_endpoint_id(tunnel) == child.id),
            };
            if is_its_child || is_its_token() {
                bell.upgrade().inspect(|bell| bell.notify_one());
            }
        }
    }
}

fn read(kind: ChildKind, id: &NamespacedName, json: &str) -> Option<Child> {
    let Stored { metadata } = serde_json::from_str(json).ok()?;
    let tunnel = annotation(&metadata, names::OWNER_TUNNEL_REF).and_then(|text| text.split_once('/'));
    let tunnel = tunnel.map(|(namespace, name)| NamespacedName::new(namespace, name));
    let agent = if kind == ChildKind::Deployment { agent_of_deployment(&metadata) } else { owning_agent(&metadata) };
    Some(Child {
        kind,
        id: id.clone(),
        agent: agent.map(|name| NamespacedName::new(id.namespace.clone(), name)),
        tunnel: tunnel.filter(|tunnel| kind != ChildKind::DnsEndpoint || super::dns::is_for(&metadata, tunnel)),
        uid: metadata.uid?,
    })
}

/// Also one that was restored without its owner, since its pods serve all the same.
pub fn agent_of_deployment(meta: &ObjectMeta) -> Option<&str> {
    owning_agent(meta).or(meta.name.as_deref().filter(|name| has_no_owner(meta) && is_labelled_for(meta, name)))
}
