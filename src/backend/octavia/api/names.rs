//! Octavia's kind, and the names of what is made in a cloud. Clouds hold these, so they never change.

use crate::{
    api::{Kind, KindNames, NamespacedName, TunnelId, TunnelKind},
    model::{naming::short_hash, value},
};

pub const OCTAVIA: TunnelKind = TunnelKind(&KindNames {
    word: "octavia",
    resource: "OctaviaTunnel",
    short: "octaviatunnel",
    prefix: "octavia:",
    load_balancer_class: Some("towonel.io/octavia"),
    remote: "cloud",
});
pub const TUNNEL: Kind = Kind::Tunnel(OCTAVIA);
pub const KINDS: &[Kind] = &[TUNNEL];

/// What tells one tunnel's things from all others in a project.
#[derive(Clone, Copy)]
pub struct Mark<'a>(pub &'a str);

impl Mark<'_> {
    /// The same for a tunnel that is created again, and another in each cluster.
    pub fn usual(cluster_uid: &str, tunnel: &TunnelId) -> String {
        short_hash(&format!("{cluster_uid} {}", tunnel.id()), 16)
    }

    pub fn group_name(self) -> String {
        format!("towonel:{}", self.0)
    }

    /// The name of its balancer, and the description of its floating IP and its rules.
    pub fn name_for(self, service: &NamespacedName) -> String {
        format!("{}:{service}", self.group_name())
    }

    /// Nothing for a name that we cannot have given.
    pub fn service_in(self, name: Option<&str>) -> Option<NamespacedName> {
        let (namespace, name) = name?.strip_prefix(&self.group_name())?.strip_prefix(':')?.split_once('/')?;
        [namespace, name].into_iter().all(value::is_dns_label).then(|| NamespacedName::new(namespace, name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_name_with_this_very_mark_is_ours() {
        let (mark, service) = (Mark("prod"), NamespacedName::new("web", "shop"));
        assert_eq!(mark.name_for(&service), "towonel:prod:web/shop");
        assert_eq!(mark.service_in(Some("towonel:prod:web/shop")), Some(service));
        for name in ["towonel:prod2:web/shop", "towonel:prod", "towonel:prod:web/shop (copy)", "towonel:prod:shop", ""]
        {
            assert_eq!(mark.service_in(Some(name)), None, "{name}");
        }
    }
}
