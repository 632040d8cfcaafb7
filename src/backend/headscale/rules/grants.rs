//! Which namespace may have which user, and keys with which tags. No default policy opens this.

use crate::{
    api::{DeletionPolicy, TunnelId},
    backend::headscale::api::{HeadscaleTunnelSpec, TailnetRule, TunnelBody, UserBody},
    finding::{Code, Fault, list},
    model::{Companion, Tunnel},
    plan::Lookup,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grant {
    /// The user may be one that exists.
    ByName,
    /// Only a user that this namespace made.
    IfItsOwn,
}

/// A refusal comes with its field.
pub fn grant(tunnel: &TunnelId, spec: &HeadscaleTunnelSpec, user: &Companion) -> Result<Grant, (String, Fault)> {
    let (id, body) = (&user.meta.id, user.body::<UserBody>());
    if id.namespace == tunnel.namespace {
        return Ok(Grant::ByName);
    }
    let (name, all) = (body.spec.user(&id.name), spec.policy.as_deref().unwrap_or_default());
    let own = || all.iter().filter(|rule| rule.namespaces.iter().any(|it| it == "*" || **it == *id.namespace));
    let refuse = |field: String, what: &str, item: &str| {
        let message = format!("tunnel {tunnel} does not let namespace {} have the {what} {item}", id.namespace);
        let help =
            format!("its owner can add {{namespaces: [{}], {what}s: [\"{item}\"]}} to its spec.policy", id.namespace);
        let listed = own().flat_map(|rule| rule.users.iter().chain(&rule.tags)).map(String::as_str);
        (
            field,
            Fault::new(Code::PolicyDenied, message, help).about(tunnel).about(&id.namespace).about(item).among(listed),
        )
    };
    let names_it = |rule: &TailnetRule| rule.users.iter().any(|it| it == name);
    let covers_it =
        |rule: &TailnetRule| rule.users.iter().filter_map(|it| it.strip_suffix('*')).any(|it| name.starts_with(it));
    // A pattern must not win a race for a name that is meant for the node, or for another namespace.
    // Headscale's policy also finds a user by address, so one with an `@` may stand for a person.
    let is_spoken_for = name == spec.user || all.iter().any(names_it) || name.contains('@');
    let grant = match own().any(names_it) {
        true => Grant::ByName,
        false if own().any(covers_it) && !is_spoken_for => Grant::IfItsOwn,
        false => return Err(refuse(name_field(&body).into(), "user", name)),
    };
    let mut tags = body.spec.key.iter().flat_map(|key| &key.tags).enumerate();
    match tags.find(|(_, tag)| own().all(|rule| !rule.tags.contains(tag))) {
        Some((index, tag)) => Err(refuse(format!("spec.key.tags[{index}]"), "tag", tag)),
        None => Ok(grant),
    }
}

/// A tenant cannot keep a key beyond the reach of the rule that gave it.
pub fn retains_key(user: &Companion) -> bool {
    user.body::<UserBody>().spec.deletion_policy == DeletionPolicy::Retain
        && user.tunnel.as_ref().is_some_and(|tunnel| tunnel.namespace == user.meta.id.namespace)
}

pub fn name_field(user: &UserBody) -> &'static str {
    if user.spec.name.is_empty() { "metadata.name" } else { "spec.name" }
}

/// Tells of the keys that the tunnel's users lose when `next` replaces its spec, or with none when it goes.
pub fn revoked(tunnel: &Tunnel, next: Option<&HeadscaleTunnelSpec>, lookup: &Lookup) -> Option<Fault> {
    let (id, body) = (tunnel.id(), tunnel.body::<TunnelBody>());
    let loses_key = |user: &&Companion| {
        user.body::<UserBody>().spec.key.is_some()
            && grant(&id, &body.spec, user).is_ok()
            && next.map_or(!retains_key(user), |next| grant(&id, next, user).is_err())
    };
    let users: Vec<_> = lookup.companions(&id).filter(loses_key).map(|user| &user.meta.id).collect();
    let count = match users.len() {
        0 => return None,
        1 => "key of 1 HeadscaleUser".into(),
        count => format!("keys of {count} HeadscaleUsers"),
    };
    let message = format!("this expires the join {count}: {}", list(users));
    Some(Fault::new(Code::RevokesKeys, message, "undo it if that is not meant; nodes that have joined stay"))
}
