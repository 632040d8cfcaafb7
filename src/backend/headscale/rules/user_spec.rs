//! A HeadscaleUser's own spec, and its standing with its tunnel.

use super::{
    grants::{grant, name_field},
    values,
};
use crate::{
    backend::headscale::api::{TunnelBody, UserBody},
    finding::{Code, Fault, Report},
    model::{Companion, Object, value},
    plan::{Lookup, not_found},
    source::fields::{self, optional},
};

const TUNNEL_FIELD: &str = "spec.tunnelRef";

pub fn check(user: &Companion, lookup: &Lookup, report: &mut Report) {
    let body = user.body::<UserBody>();
    let (spec, tunnel) = (&body.spec, &body.spec.tunnel_ref);
    report.check("spec.tunnelRef.name", fields::object_name(&tunnel.name));
    optional(report, "spec.tunnelRef.namespace", &tunnel.namespace, |it| value::exact(it, value::namespace));
    // With generateName it has no name yet when it is mutated.
    optional(report, name_field(&body), spec.user(&user.meta.id.name), values::user_name);
    if let Some(key) = &spec.key {
        optional(report, "spec.key.secretName", &key.secret_name, fields::object_name);
        report.check("spec.key.lifetime", values::lifetime(&key.lifetime));
        values::tags(report, "spec.key.tags", &key.tags);
    }
    if !report.is_invalid()
        && let Err((field, fault)) = check_with_tunnel(user, lookup)
    {
        report.add(field, fault);
    }
}

fn check_with_tunnel(user: &Companion, lookup: &Lookup) -> Result<(), (String, Fault)> {
    let Some(id) = &user.tunnel else { return Ok(()) };
    let reference = id.reference();
    let Some(Object::Tunnel(tunnel)) = lookup.object(&reference) else {
        let fault = not_found(Code::TunnelNotFound, "tunnel", &reference, lookup.neighbours(&reference));
        return Err((TUNNEL_FIELD.into(), fault));
    };
    let spec = &tunnel.body::<TunnelBody>().spec;
    if tunnel.meta.deleting {
        let fault = Fault::new(Code::TunnelNotFound, format!("tunnel {id} is being deleted"), "name another tunnel");
        return Err((TUNNEL_FIELD.into(), fault.missing(reference)));
    }
    // Its spec cannot be read, or files name it and do not hold it. Either way its policy is unknown.
    if spec.url.is_empty() { Ok(()) } else { grant(id, spec, user).map(drop) }
}
