//! The keys of private routes.

use std::{
    collections::{BTreeMap, HashSet},
    time::Instant,
};

use futures::{StreamExt, stream};

use super::context::{Key, KeyPlace, Pass};
use crate::{
    backend::frp::rules::LONGEST_KEY_BYTES,
    model::RouteKey,
    plan::{PlannedRoute, Table},
    reconcile::secrets,
    reconcile::{POLL, Stop},
    render::Need,
};

const CONCURRENT_READS: usize = 8;

/// For each private route.
pub type Keys = BTreeMap<RouteKey, Key>;

/// A key is read again only after a while, so that many private routes do not slow every change.
pub async fn read_keys(pass: &mut Pass<'_>, table: &Table) -> Keys {
    let (store, known, now) = (&pass.leader.store, &mut pass.memory.keys, Instant::now());
    let places: HashSet<KeyPlace> = table.routes.values().filter_map(place).collect();
    known.retain(|place, _| places.contains(place));
    let due = places.into_iter().filter(|place| known.get(place).is_none_or(|(read, _)| now >= *read + POLL));
    let reads = stream::iter(due.collect::<Vec<_>>()).map(async |place| {
        let read = secrets::read(store, &place.0, &[Need { file: "key", secret: &place.1, key: &place.2 }]).await;
        (place, read.map(|files| files.get("key").to_owned()))
    });
    for (place, read) in reads.buffer_unordered(CONCURRENT_READS).collect::<Vec<_>>().await {
        let key = match read {
            Ok(key) if key.len() > LONGEST_KEY_BYTES => Key::Absent(format!(
                "the key in Secret {}/{} is over {LONGEST_KEY_BYTES} bytes; shorten it",
                place.0, place.1
            )),
            Ok(key) => Key::Known(key),
            Err(Stop::Blocked(_, why)) => Key::Absent(why),
            // Unknown is not absent.
            Err(_) if known.contains_key(&place) => continue,
            Err(_) => Key::Unknown(format!(
                "the operator cannot read Secret {}/{}; if that lasts, check its rights",
                place.0, place.1
            )),
        };
        known.insert(place, (now, key));
    }
    table.routes.iter().filter_map(|(key, route)| Some((key.clone(), known.get(&place(route)?)?.1.clone()))).collect()
}

fn place(route: &PlannedRoute) -> Option<KeyPlace> {
    let visitors = route.entry.options.visitors.as_ref()?;
    Some((route.holder.namespace.clone(), visitors.secret.clone(), visitors.key.clone()))
}
