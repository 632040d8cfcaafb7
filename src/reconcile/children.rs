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
use tokio::sync::{Notify, watch};

use super::{
    metadata::annotation,
    stop::ask_for_rights,
    store::{Place, Store, StoreError, Stored},
};
use crate::{
    api::{NamespacedName, ObjectRef, TunnelId, TunnelKind, names},
    cluster::{
        Mirror,
        follow::{Change, Collection},
    },
    model::value,
    plan::Plan,
    render::{DnsEndpoint, is_endpoint_of},
};

type OwnerOf<'a> = &'a dyn Fn(ChildKind, &ObjectMeta) -> Option<ObjectRef>;
type IsChildOf = fn(&Plan, &TunnelId, &Child) -> bool;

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
    /// The resource of ours that it was made for.
    pub owner: Option<ObjectRef>,
    /// The tunnel that it was last written for.
    pub tunnel: Option<TunnelId>,
    pub version: String,
    uid: String,
}

#[derive(Default)]
pub struct Children {
    known: RefCell<BTreeMap<(ChildKind, NamespacedName), Child>>,
    listed: RefCell<BTreeSet<ChildKind>>,
    /// The kinds that we may not list, each with the API server's words.
    forbidden: RefCell<BTreeMap<ChildKind, String>>,
    workers: RefCell<HashMap<TunnelId, (Weak<Notify>, IsChildOf)>>,
    changed: watch::Sender<()>,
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
    fn place(&self) -> Place {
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

    /// Deletes those of these kinds that were made for `owner`.
    pub async fn delete_of(&self, store: &Store, owner: &ObjectRef, kinds: &[ChildKind]) -> Result<(), StoreError> {
        for child in self.of(owner).iter().filter(|child| kinds.contains(&child.kind)) {
            child.delete(store).await?;
        }
        Ok(())
    }

    pub fn of(&self, owner: &ObjectRef) -> Vec<Child> {
        self.select(|child| child.owner.as_ref() == Some(owner))
    }

    /// Marked as changed whenever any child changes.
    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Notified whenever something that the tunnel made changes.
    pub(super) fn watch(&self, tunnel: &TunnelId, is_child_of: IsChildOf) -> Rc<Notify> {
        let (changed, mut workers) = (Rc::default(), self.workers.borrow_mut());
        workers.retain(|_, (changed, _)| changed.strong_count() > 0);
        workers.insert(tunnel.clone(), (Rc::downgrade(&changed), is_child_of));
        changed
    }

    /// Calls for a pass over each tunnel of the kind, for news that only its driver has.
    pub fn wake(&self, kind: TunnelKind) {
        let workers = self.workers.borrow();
        let of_kind = workers.iter().filter(|(tunnel, _)| tunnel.kind == kind);
        of_kind.filter_map(|(_, (worker, _))| worker.upgrade()).for_each(|worker| worker.notify_one());
    }

    /// Why we cannot list what we have made of some of these kinds.
    pub fn why_unlisted(&self, is_needed: impl Fn(ChildKind) -> bool) -> Option<String> {
        let forbidden = self.forbidden.borrow();
        let (_, refusal) = forbidden.iter().find(|(kind, _)| is_needed(**kind))?;
        Some(ask_for_rights(refusal))
    }

    /// A kind that is forbidden counts too, or it would stop every pass and nothing would say so.
    pub(super) async fn until_listed(&self) {
        let mut changes = self.subscribe();
        while self.listed.borrow().len() < ChildKind::ALL.len() && changes.changed().await.is_ok() {}
    }

    /// Never returns.
    pub(super) async fn follow(&self, client: &Client, mirror: &Mirror, owner_of: OwnerOf<'_>) {
        let watches = ChildKind::ALL.map(|kind| async move {
            let optional = kind == ChildKind::DnsEndpoint;
            let selector = format!("{}={}", if optional { names::MANAGED_BY } else { names::PART_OF }, names::OPERATOR);
            let collection = Collection { paths: vec![kind.path(None)], selector: Some(selector), optional };
            let known = || self.select(|child| child.kind == kind).into_iter().map(|child| child.id).collect();
            collection.follow(client, &Notify::new(), known, |it| self.apply(kind, it, owner_of, &mirror.plan())).await
        });
        futures::future::join_all(watches).await;
    }

    fn apply(&self, kind: ChildKind, change: Change, owner_of: OwnerOf, plan: &Plan) {
        let forget = |id| self.notify(self.known.borrow_mut().remove(&(kind, id)).as_ref(), plan);
        match change {
            Change::Present(id, json) => {
                forget(id.clone());
                let child = read(kind, &id, json, owner_of, plan);
                self.notify(child.as_ref(), plan);
                self.known.borrow_mut().extend(child.map(|child| ((kind, id), child)));
            }
            Change::Gone(id) => forget(id),
            Change::Listed => self.end_list(kind, None),
            Change::Forbidden(refusal) => self.end_list(kind, Some(refusal)),
            Change::Interrupted => {}
        }
    }

    fn end_list(&self, kind: ChildKind, refusal: Option<&str>) {
        if self.listed.borrow_mut().insert(kind) {
            self.changed.send_replace(());
        }
        let mut forbidden = self.forbidden.borrow_mut();
        if forbidden.remove(&kind).is_some() != refusal.is_some() {
            self.workers.borrow().values().filter_map(|(it, _)| it.upgrade()).for_each(|worker| worker.notify_one());
        }
        forbidden.extend(refusal.map(|refusal| (kind, refusal.into())));
    }

    fn notify(&self, child: Option<&Child>, plan: &Plan) {
        let Some(child) = child else { return };
        self.changed.send_replace(());
        for (tunnel, (worker, is_child_of)) in self.workers.borrow().iter() {
            worker.upgrade().filter(|_| is_child_of(plan, tunnel, child)).inspect(|worker| worker.notify_one());
        }
    }
}

fn read(kind: ChildKind, id: &NamespacedName, json: &str, owner_of: OwnerOf, plan: &Plan) -> Option<Child> {
    let Stored { metadata } = serde_json::from_str(json).ok()?;
    let tunnel = annotation(&metadata, names::OWNER_TUNNEL_REF).and_then(|text| {
        let mut kinds = plan.backends.all().map(|rules| rules.carries().kind);
        kinds.find_map(|kind| {
            Some(TunnelId::new(kind, &value::reference(text.strip_prefix(kind.0.prefix)?, &id.namespace).ok()?))
        })
    });
    Some(Child {
        kind,
        id: id.clone(),
        owner: owner_of(kind, &metadata),
        tunnel: tunnel.filter(|tunnel| kind != ChildKind::DnsEndpoint || is_endpoint_of(&metadata, tunnel)),
        version: metadata.resource_version?,
        uid: metadata.uid?,
    })
}
