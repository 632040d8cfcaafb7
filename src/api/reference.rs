//! Kinds, and the names by which objects refer to each other.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

use super::names::GATEWAY_GROUP;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    GrpcRoute,
    Gateway,
    HttpRoute,
    Ingress,
    IngressClass,
    Namespace,
    Service,
    TlsRoute,
    Agent,
    Tunnel,
}

impl Kind {
    pub const ALL: [Kind; 10] = [
        Kind::GrpcRoute,
        Kind::Gateway,
        Kind::HttpRoute,
        Kind::Ingress,
        Kind::IngressClass,
        Kind::Namespace,
        Kind::Service,
        Kind::TlsRoute,
        Kind::Agent,
        Kind::Tunnel,
    ];

    pub fn of(api_version: &str, kind: &str) -> Option<Kind> {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        Kind::in_group(group, kind)
    }

    pub fn in_group(group: &str, kind: &str) -> Option<Kind> {
        Kind::named(kind).filter(|known| known.group() == group)
    }

    pub fn named(name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.as_str() == name)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Kind::GrpcRoute => "GRPCRoute",
            Kind::Gateway => "Gateway",
            Kind::HttpRoute => "HTTPRoute",
            Kind::Ingress => "Ingress",
            Kind::IngressClass => "IngressClass",
            Kind::Namespace => "Namespace",
            Kind::Service => "Service",
            Kind::TlsRoute => "TLSRoute",
            Kind::Agent => "TowonelAgent",
            Kind::Tunnel => "TowonelTunnel",
        }
    }

    pub fn group(self) -> &'static str {
        match self {
            Kind::Namespace | Kind::Service => "",
            Kind::Ingress | Kind::IngressClass => "networking.k8s.io",
            Kind::Agent | Kind::Tunnel => "towonel.io",
            Kind::Gateway | Kind::GrpcRoute | Kind::HttpRoute | Kind::TlsRoute => GATEWAY_GROUP,
        }
    }

    /// The versions that we read, the preferred first.
    pub fn versions(self) -> &'static [&'static str] {
        match self {
            Kind::Agent | Kind::Tunnel => &["v1alpha1"],
            Kind::TlsRoute => &["v1", "v1alpha2"],
            _ => &["v1"],
        }
    }

    pub fn api_version(self, version: &str) -> String {
        format!("{}/{version}", self.group()).trim_start_matches('/').into()
    }

    /// The URL path of its collection, in one namespace or in all.
    pub fn path(self, version: &str, namespace: Option<&str>) -> String {
        let root = if self.group().is_empty() { "api" } else { "apis" };
        let scope = namespace.map(|namespace| format!("namespaces/{namespace}/")).unwrap_or_default();
        let singular = self.as_str().to_ascii_lowercase();
        let ending = if singular.ends_with('s') { "es" } else { "s" };
        format!("/{root}/{}/{scope}{singular}{ending}", self.api_version(version))
    }

    pub fn is_namespaced(self) -> bool {
        !matches!(self, Kind::Namespace | Kind::IngressClass)
    }

    /// Whether it is read as a [`Route`](super::Route).
    pub fn is_route(self) -> bool {
        matches!(self, Kind::GrpcRoute | Kind::HttpRoute | Kind::TlsRoute | Kind::Ingress)
    }

    /// Whether it carries `towonel.io/status`. A Gateway does not: some controllers copy its annotations into pods.
    pub fn carries_status(self) -> bool {
        self == Kind::Service || self.is_route()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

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
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ObjectRef {
    pub kind: Kind,
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl ObjectRef {
    pub fn id(&self) -> NamespacedName {
        NamespacedName::new(self.namespace.clone(), self.name.clone())
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.id())
    }
}

impl FromStr for ObjectRef {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("{text:?} is not Kind/namespace/name");
        let (kind, rest) = text.split_once('/').ok_or_else(malformed)?;
        let (namespace, name) = rest.split_once('/').unwrap_or(("", rest));
        Ok(NamespacedName::new(namespace, name).of_kind(Kind::named(kind).ok_or_else(malformed)?))
    }
}

impl TryFrom<String> for ObjectRef {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<ObjectRef> for String {
    fn from(object: ObjectRef) -> String {
        object.to_string()
    }
}
