//! What a guarded route's Access application should be. One without our mark is never changed.

use std::collections::BTreeSet;

use crate::{
    backend::cloudflare::{
        api::{application_name, tunnel_of_application},
        client::{AccessApplication, AccessPolicy, PolicyLink},
    },
    finding::{Code, Fault, nearest, quote},
    model::RouteKey,
};

pub fn is_for(application: &AccessApplication, key: &RouteKey) -> bool {
    application.domain == key.to_string()
}

/// The application as it should be. `deleted` are tunnels whose applications we may take over.
pub fn decide(
    key: &RouteKey,
    tunnel: &str,
    existing: Option<&AccessApplication>,
    deleted: &BTreeSet<String>,
    policies: Vec<PolicyLink>,
) -> Result<AccessApplication, Fault> {
    let domain = key.to_string();
    let wanted = AccessApplication {
        name: application_name(&domain, tunnel),
        domain,
        policies,
        ..existing.cloned().unwrap_or_default()
    };
    let Some(existing) = existing else { return Ok(wanted) };
    if !tunnel_of_application(&existing.name).is_some_and(|owner| owner == tunnel || deleted.contains(owner)) {
        let message = format!("the Access application {} has {key}, and is not this tunnel's", quote(&existing.name));
        return Err(Fault::new(
            Code::AccessFailed,
            message,
            "delete it in Cloudflare's dashboard, and the operator makes its own",
        ));
    }
    let mut linked = existing.policies.clone();
    linked.sort_by_key(|link| link.precedence);
    let is_current =
        existing.name == wanted.name && linked.iter().map(|it| &it.id).eq(wanted.policies.iter().map(|it| &it.id));
    Ok(if is_current { existing.clone() } else { wanted })
}

pub fn links(names: &[String], policies: &[AccessPolicy]) -> Result<Vec<PolicyLink>, Fault> {
    let link = |(precedence, name): (usize, &String)| {
        let refuse =
            |flaw: &str, help: String| Err(Fault::new(Code::AccessFailed, format!("{flaw} {}", quote(name)), help));
        match Vec::from_iter(policies.iter().filter(|it| it.name == *name || it.id == *name))[..] {
            [policy] if policy.decision == "bypass" => refuse(
                "cloudflared would refuse all who get in by the bypass policy",
                "use a policy that allows them, or Service Auth".into(),
            ),
            [policy] => Ok(PolicyLink { id: policy.id.clone(), precedence }),
            [] => refuse(
                "the account has no reusable Access policy",
                nearest(name, policies.iter().map(|it| &it.name))
                    .map_or("create it in Cloudflare's dashboard, or correct the name".into(), |near| {
                        format!("did you mean {}?", quote(near))
                    }),
            ),
            _ => refuse("the account has several Access policies named", "write the id of one instead".into()),
        }
    };
    (1..).zip(names).map(link).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Protocol;

    const OURS: &str = "00000000-0000-0000-0000-000000000001";
    const DELETED: &str = "00000000-0000-0000-0000-000000000002";
    const OTHER: &str = "00000000-0000-0000-0000-000000000003";

    fn linked(ids: &[(&str, usize)]) -> Vec<PolicyLink> {
        ids.iter().map(|&(id, precedence)| PolicyLink { id: id.into(), precedence }).collect()
    }

    #[test]
    fn a_policy_is_found_by_its_name_or_id_and_any_doubt_closes_the_route() {
        let policies =
            [("1", "staff", "allow"), ("2", "twin", "allow"), ("3", "twin", "deny"), ("4", "office", "bypass")].map(
                |(id, name, decision)| AccessPolicy { id: id.into(), name: name.into(), decision: decision.into() },
            );
        let of = |names: &[&str]| {
            links(&Vec::from_iter(names.iter().map(ToString::to_string)), &policies).map_err(|it| it.to_string())
        };
        assert_eq!(of(&["3", "staff"]), Ok(linked(&[("3", 1), ("1", 2)])));
        for (name, words) in [
            ("Staff", r#"did you mean "staff"?"#),
            ("nobody", "create it"),
            ("twin", "write the id"),
            ("office", "bypass"),
        ] {
            assert!(of(&["staff", name]).unwrap_err().contains(words), "{name}");
        }
    }

    #[test]
    fn only_our_own_application_or_an_orphan_is_changed() {
        let key = RouteKey::recorded(Protocol::Http, "a.example.com");
        let existing = |name: String, policies| AccessApplication {
            id: "id".into(),
            aud: "aud".into(),
            name,
            domain: key.to_string(),
            policies,
        };
        let of = |tunnel, policies| existing(application_name("a.example.com", tunnel), policies);
        let wanted = || linked(&[("a", 1), ("b", 2)]);
        let decided = |it: &AccessApplication| decide(&key, OURS, Some(it), &[DELETED.into()].into(), wanted());
        let renumbered = of(OURS, linked(&[("b", 20), ("a", 10)]));
        assert_eq!(decided(&renumbered), Ok(renumbered));
        assert_eq!(decided(&of(OURS, linked(&[("b", 1), ("a", 2)]))), Ok(of(OURS, wanted())));
        assert_eq!(decided(&of(DELETED, wanted())), Ok(of(OURS, wanted())));
        for foreign in [of(OTHER, wanted()), existing("Admin".into(), wanted())] {
            assert!(decided(&foreign).unwrap_err().message.ends_with("has a.example.com, and is not this tunnel's"));
        }
    }
}
