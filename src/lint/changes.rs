//! What a change makes public, alters or withdraws.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ipnet::Ipv4Net;
use serde::Serialize;

use super::exposure::{Exposure, Reach};
use super::report::CheckReport;
use crate::model::{Hostname, Origin, ranges::is_within_by};

#[derive(Debug, Serialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum ExposureChange<'a> {
    Added {
        after: &'a Exposure,
    },
    Changed {
        before: &'a Exposure,
        after: &'a Exposure,
    },
    Withdrawn {
        before: &'a Exposure,
        /// The route that now sends a guarded one's requests to the same origin, without that guard.
        #[serde(rename = "openedBy", skip_serializing_if = "Option::is_none")]
        opened_by: Option<&'a Exposure>,
    },
}

impl ExposureChange<'_> {
    /// Whether something can be reached that could not before: a name, a port, another origin or one more route.
    pub fn is_newly_public(&self) -> bool {
        match self {
            Self::Added { after } | Self::Changed { after, .. } if after.reach == Reach::Private => false,
            Self::Added { .. } => true,
            Self::Withdrawn { opened_by, .. } => opened_by.is_some(),
            Self::Changed { before, after } => {
                let address = |it: &Exposure| (it.port, it.port_end, it.port_variable.clone(), it.origin.clone());
                let was_reached = |covered| before.also_reaches().binary_search(covered).is_ok();
                let (old, new) = (before.details(), after.details());
                before.reach == Reach::Private
                    || new.server_addresses.iter().any(|server| !old.server_addresses.contains(server))
                    || new.host_header != old.host_header
                    // Any other list may admit more: a policy that denies counts by its place.
                    || !old.access.is_empty() && new.access != old.access
                    || !is_within_by(&new.source_ranges, &old.source_ranges, |old, new| contains(old, new))
                    || after.origin.is_some() && address(before) != address(after)
                    || after.origin.is_some() && after.sources.iter().any(|source| !before.sources.contains(source))
                    || !after.also_reaches().iter().all(was_reached)
            }
        }
    }
}

/// A range that is a variable is within only itself.
fn contains(outer: &str, inner: &str) -> bool {
    match (outer.parse::<Ipv4Net>(), inner.parse::<Ipv4Net>()) {
        (Ok(outer), Ok(inner)) => outer.contains(&inner),
        _ => outer == inner,
    }
}

/// Gives each cluster that only the earlier version has the name of its successor, if it has one.
pub fn follow_renames(before: &mut CheckReport, after: &CheckReport) {
    let names = |report: &CheckReport| -> BTreeSet<_> {
        if report.clusters.is_empty() { [None].into() } else { report.clusters.iter().cloned().map(Some).collect() }
    };
    let (old, new) = (names(before), names(after));
    let mut successors: Vec<_> = new.difference(&old).collect();
    for gone in old.difference(&new) {
        let had: BTreeSet<_> =
            before.exposures.iter().filter(|it| it.cluster == *gone).map(Exposure::identity).collect();
        // `clusters/staging` does not become `clusters/prod` by having the same routes.
        let may_succeed = |name: &Option<String>| {
            let [old_path, new_path] = [gone, name].map(|name| Path::new(name.as_deref().unwrap_or(".")));
            let is_declared = |path: &Path| path.parent().is_some_and(|parent| parent.ends_with("clusters"));
            old_path.file_name() == new_path.file_name()
                || old.len() == 1 && !is_declared(old_path)
                || new.len() == 1 && !is_declared(new_path)
        };
        let kept = |name: &Option<String>| {
            after.exposures.iter().filter(|it| it.cluster == *name && had.contains(&it.identity())).count()
        };
        let best = successors.iter().enumerate().filter(|(_, name)| may_succeed(name));
        let best = best.map(|(index, name)| (kept(name), index)).max();
        if let Some((_, index)) = best.filter(|(kept, _)| *kept > 0 || old.len() + new.len() == 2) {
            let successor = successors.remove(index);
            let own = before.exposures.iter_mut().filter(|exposure| exposure.cluster == *gone);
            own.for_each(|exposure| exposure.cluster.clone_from(successor));
        }
    }
}

/// Sorted by cluster, tunnel, protocol and address.
pub fn between<'a>(before: &'a [Exposure], after: &'a [Exposure]) -> Vec<ExposureChange<'a>> {
    // Two tunnels of one name, each in an unknown namespace, give one identity twice.
    let mut namesakes = BTreeMap::<_, [BTreeSet<&Exposure>; 2]>::new();
    for (side, exposures) in [before, after].into_iter().enumerate() {
        for exposure in exposures {
            namesakes.entry((&exposure.cluster, exposure.identity())).or_default()[side].insert(exposure);
        }
    }
    let mut changes = Vec::new();
    for [earlier, later] in namesakes.values() {
        let (mut gone, mut new) = (earlier.difference(later), later.difference(earlier));
        changes.extend(std::iter::from_fn(|| match (gone.next(), new.next()) {
            (Some(before), Some(after)) => Some(ExposureChange::Changed { before, after }),
            (None, Some(after)) => Some(ExposureChange::Added { after }),
            (Some(before), None) => Some(ExposureChange::Withdrawn { before, opened_by: opener(before, after) }),
            (None, None) => None,
        }));
    }
    changes
}

fn opener<'a>(gone: &Exposure, routes: &'a [Exposure]) -> Option<&'a Exposure> {
    let (hostname, guard) = (gone.hostname.as_deref()?, Some(&gone.details().access).filter(|it| !it.is_empty())?);
    let path = format!("{}/", gone.path.as_deref().unwrap_or_default());
    let closeness = |route: &Exposure| {
        let (name, prefix) = (route.hostname.as_deref()?, route.path.as_deref().unwrap_or_default());
        let takes_it = Hostname::is_within(hostname, name) && path.starts_with(&format!("{prefix}/"));
        takes_it.then_some((name == hostname, name.len(), prefix.len()))
    };
    let on_its_tunnel = routes.iter().filter(|it| (&it.cluster, &it.tunnel) == (&gone.cluster, &gone.tunnel));
    let (_, closest) = on_its_tunnel.filter_map(|route| Some((closeness(route)?, route))).max()?;
    // Another spelling or port of one Service counts, and so does a proxy that the files do not name.
    let service = |it: &Exposure| Origin::parse_any(it.origin.as_deref()?).ok().map(|it| it.without_port());
    let is_same_origin = service(gone).zip(service(closest)).is_none_or(|(a, b)| a.same_as(&b));
    (is_same_origin && closest.details().access != *guard).then_some(closest)
}
