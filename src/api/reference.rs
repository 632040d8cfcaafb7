//! The names by which objects refer to each other.

use std::{fmt, sync::Arc};

use super::{Kind, TunnelKind};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NamespacedName {
    /// Empty for a cluster-scoped object.
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl NamespacedName {
    pub fn new(namespace: impl Into<Arc<str>>, name: impl Into<Arc<str>>) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }

    pub fn of_kind(&self, kind: Kind) -> ObjectRef {
        ObjectRef { kind, namespace: self.namespace.clone(), name: self.name.clone() }
    }
}

impl fmt::Display for NamespacedName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.namespace.is_empty() {
            write!(f, "{}/", self.namespace)?;
        }
        f.write_str(&self.name)
    }
}

/// Written `Service/web/shop`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectRef {
    pub kind: Kind,
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl ObjectRef {
    /// Its kind is a standard one, or one of `own`.
    pub fn parse(text: &str, own: &[Kind]) -> Option<ObjectRef> {
        let (kind, rest) = text.split_once('/')?;
        let (namespace, name) = rest.split_once('/').unwrap_or(("", rest));
        Some(NamespacedName::new(namespace, name).of_kind(Kind::named(kind, own)?))
    }

    pub fn id(&self) -> NamespacedName {
        NamespacedName::new(self.namespace.clone(), self.name.clone())
    }

    pub fn as_tunnel(&self) -> Option<TunnelId> {
        let Kind::Tunnel(kind) = self.kind else { return None };
        Some(TunnelId::new(kind, &self.id()))
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.id())
    }
}

/// Tunnels of two kinds may have one name, and have nothing to do with each other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TunnelId {
    pub kind: TunnelKind,
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl TunnelId {
    pub fn new(kind: TunnelKind, id: &NamespacedName) -> TunnelId {
        TunnelId { kind, namespace: id.namespace.clone(), name: id.name.clone() }
    }

    pub fn id(&self) -> NamespacedName {
        NamespacedName::new(self.namespace.clone(), self.name.clone())
    }

    pub fn reference(&self) -> ObjectRef {
        ObjectRef { kind: Kind::Tunnel(self.kind), namespace: self.namespace.clone(), name: self.name.clone() }
    }
}

impl fmt::Display for TunnelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.kind.0.prefix, self.id())
    }
}
