//! Slim views of a Gateway, a ListenerSet, an IngressClass and a Namespace: what routes attach to, and what admits them.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use super::{Kind, Meta, NamespacedName, ObjectRef, Transport, names::GATEWAY_GROUP};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Gateway {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    pub spec: GatewaySpec,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GatewaySpec {
    pub gateway_class_name: String,
    pub listeners: Vec<Listener>,
    pub allowed_listeners: AllowedListeners,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct AllowedListeners {
    pub namespaces: AllowedNamespaces,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ListenerSet {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    pub spec: ListenerSetSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListenerSetSpec {
    parent_ref: ParentRef,
    pub listeners: Vec<Listener>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ParentRef {
    group: Option<String>,
    kind: Option<String>,
    namespace: Option<String>,
    name: String,
    pub section_name: Option<String>,
    pub port: Option<u16>,
}

impl ParentRef {
    /// Nothing for a parent that has no listeners, such as a mesh's Service.
    pub fn resolve(&self, child: &Meta) -> Option<ObjectRef> {
        let (group, kind) = (self.group.as_deref().unwrap_or(GATEWAY_GROUP), self.kind.as_deref().unwrap_or("Gateway"));
        let kind = Kind::in_group(group, kind, &[]).filter(|kind| matches!(kind, Kind::Gateway | Kind::ListenerSet))?;
        let namespace = self.namespace.as_deref().map_or_else(|| child.id.namespace.clone(), Into::into);
        Some(NamespacedName::new(namespace, &*self.name).of_kind(kind))
    }
}

impl ListenerSet {
    /// The one that it asks to join.
    pub fn gateway(&self) -> Option<NamespacedName> {
        self.spec.parent_ref.resolve(&self.meta).filter(|parent| parent.kind == Kind::Gateway).map(|it| it.id())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listener {
    pub name: String,
    pub hostname: Option<String>,
    pub port: u16,
    pub protocol: String,
    pub allowed_routes: AllowedRoutes,
}

impl Listener {
    pub fn speaks_tls(&self) -> bool {
        matches!(self.protocol.as_str(), "HTTPS" | "TLS")
    }

    pub fn transport(&self) -> Transport {
        if self.protocol == "UDP" { Transport::Udp } else { Transport::Tcp }
    }

    pub fn routes_by_name(&self) -> bool {
        self.speaks_tls() || self.protocol == "HTTP"
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct AllowedRoutes {
    pub namespaces: AllowedNamespaces,
    pub kinds: Vec<AllowedKind>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct AllowedNamespaces {
    /// Routes and ListenerSets have different defaults.
    pub from: Option<NamespaceScope>,
    pub selector: Option<LabelSelector>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum NamespaceScope {
    Same,
    All,
    Selector,
    #[serde(other)]
    Nowhere,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct AllowedKind {
    pub group: Option<String>,
    pub kind: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct IngressClass {
    #[serde(rename = "metadata")]
    pub meta: Meta,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Namespace {
    pub meta: Meta,
    pub labels: BTreeMap<String, String>,
}
