//! Which of a pool's servers a claim goes to: those that it names, the one that it is on, or the first with room.

use std::collections::BTreeMap;

use crate::{
    api::ObjectRef,
    finding::{Code, Fault},
    model::{Claim, Entry, Pool, RouteKey, Server, Servers},
};

/// Of a source's claims, when servers are compared. It keeps the review of a huge Service short.
const MAX_COMPARED: usize = 64;

/// The server that each source is on. Each of a tunnel's own routes counts as a source.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Homes(BTreeMap<(ObjectRef, Option<RouteKey>), String>);

/// One claim, with all of those that its source makes.
#[derive(Clone, Copy)]
pub(super) struct Asked<'a> {
    pub source: &'a ObjectRef,
    pub entry: &'a Entry,
    pub siblings: &'a [Claim],
}

impl Homes {
    pub fn note(&mut self, pool: Option<&Pool>, source: &ObjectRef, key: &RouteKey, servers: &Servers) {
        if let Some(first) = servers.first().filter(|_| pool.is_some_and(|pool| pool.0.len() > 1)) {
            self.0.insert(Homes::key(source, key), first.clone());
        }
    }

    fn key(source: &ObjectRef, key: &RouteKey) -> (ObjectRef, Option<RouteKey>) {
        (source.clone(), source.kind.is_tunnel().then(|| key.clone()))
    }
}

/// `fits` judges an entry on some servers. The answer may be a server that refuses this one claim of several.
pub(super) fn choose(
    pool: &Pool,
    homes: &Homes,
    Asked { source, entry, siblings }: Asked,
    fits: impl Fn(&Entry, &Servers) -> Result<(), Fault>,
) -> Result<Servers, Fault> {
    let pinned = &entry.options.pinned_servers;
    let first = match &pool.0[..] {
        [] => {
            let message = "the tunnel has no server that it may use";
            return Err(Fault::new(Code::TunnelNotReady, message, "see its Ready condition"));
        }
        _ if !pinned.is_empty() => {
            return pinned.iter().try_for_each(|name| pool.find(name).map(drop)).map(|()| pinned.clone().into());
        }
        [only] => return Ok(only.into()),
        [first, ..] => first,
    };
    let others = siblings.iter().map(|claim| &claim.entry).filter(|it| !source.kind.is_tunnel() && it.key != entry.key);
    let together = || std::iter::once(entry).chain(others.clone()).take(MAX_COMPARED);
    let fitting = |server: &Server| {
        let (servers, fits) = (Servers::from(server), &fits);
        together().filter(move |entry| fits(entry, &servers).is_ok())
    };
    // A move changes the public address, so it takes a server that is left with nothing of the source's.
    let home = homes.0.get(&Homes::key(source, &entry.key)).and_then(|name| pool.get(name));
    if let Some(home) = home.filter(|home| fitting(home).next().is_some()) {
        return Ok(home.into());
    }
    let counted = pool.0.iter().rev().map(|server| (fitting(server).count(), server));
    match counted.max_by_key(|(count, _)| *count).filter(|(count, _)| *count > 0) {
        Some((_, best)) => Ok(best.into()),
        None => {
            let server = Servers::from(home.unwrap_or(first));
            let nowhere = |fault: Fault| Fault { message: format!("no server has room: {}", fault.message), ..fault };
            fits(entry, &server).map(|()| server).map_err(nowhere)
        }
    }
}
