//! What an FrpVisitor is made of: its tunnel's login, and its key.

use super::password::kept_or_random;
use crate::{
    api::{Visitors, conditions::INVALID_CONFIG},
    backend::frp::{
        api::{FrpVisitorSpec, ServerEntry, TunnelBody, VisitorBody},
        render::{Login, Objects, needs, visitor_objects},
        rules::resolve,
    },
    finding::Class,
    model::Companion,
    plan::Plan,
    reconcile::{Stop, Store, secrets},
    render::{Files, Need, Owner},
};

/// Nothing when the tunnel or the server is gone, or may not be used. An error when the entry is at fault.
pub fn server_of(plan: &Plan, visitor: &Companion) -> Option<Result<ServerEntry, String>> {
    let (id, wanted) = (visitor.tunnel.as_ref()?, &visitor.body::<VisitorBody>().spec.server);
    let server = plan.profile(id)?.pool.as_ref()?.0.iter().find(|it| wanted.is_empty() || *it.name == **wanted)?;
    let body = plan.snapshot().tunnel(id)?.body::<TunnelBody>();
    let Some((index, entry)) = body.spec.servers.iter().enumerate().find(|(_, it)| *it.name == *server.name) else {
        return Some(Err(format!("the spec of tunnel {id} cannot be read")));
    };
    let at = format!("spec.servers[{index}]");
    let fault =
        plan.findings_of(&id.reference()).find(|it| it.code.class() != Class::Advice && it.field.starts_with(&at));
    Some(match fault {
        Some(finding) => Err(format!("tunnel {id} has a fault in {finding}")),
        None => Ok(resolve(entry, &id.namespace, &plan.lookup())),
    })
}

pub async fn objects(
    store: &Store,
    owner: &Owner<'_>,
    spec: &FrpVisitorSpec,
    server: &Result<ServerEntry, String>,
) -> Result<Objects, Stop> {
    let server = server.as_ref().map_err(|why| Stop::Blocked(INVALID_CONFIG, why.clone()))?;
    let mut wanted = needs(server);
    wanted.push(Need::of(Visitors::KEY, &spec.key_secret_ref, Visitors::KEY));
    let values = secrets::read(store, &owner.meta.id.namespace, &wanted).await?;
    let stored =
        secrets::own(store, owner, &owner.workload).await?.and_then(|secret| Login::stored(&Files::of(&secret)));
    let password = kept_or_random(stored.as_ref().map_or("", Login::password))?;
    let login = Login::new(server, spec.connector.log_level, &values, &password);
    Ok(visitor_objects(owner, spec, &login, values.get(Visitors::KEY)))
}
