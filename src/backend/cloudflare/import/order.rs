//! In cloudflared's list the first match wins, and among our routes the closest.
//!
//! A rule becomes a route only if it gets no request that an earlier one blocked, guarded or would lose to it.

use super::{
    hostname::Overlap,
    pattern::Pattern,
    rule::Rule,
    target::{Forward, Target},
};
use crate::{backend::registration::Imported, finding::list};

#[derive(Default)]
pub struct Settled {
    pub forwards: Vec<Forward>,
    pub fallback_status: Option<u16>,
}

pub fn settle(rules: Vec<Rule>, imported: &mut Imported) -> Settled {
    let rules = reachable(rules, imported);
    for (index, rule) in rules.iter().enumerate() {
        let (earlier, later) = (&rules[..index], &rules[index + 1..]);
        let own = rule.forward().into_iter().flat_map(|forward| forward.notes.iter().cloned());
        let notes = own.chain(narrowing(rule, later)).chain(assumption(rule, earlier));
        imported.notes.extend(notes.map(|note| format!("{}: {note}", rule.label)));
    }
    let mut settled = Settled::default();
    for rule in rules {
        let (is_catch_all, label) = (rule.is_catch_all(), rule.label);
        match rule.target {
            Ok(Target::Origin(forward)) => settled.forwards.push(*forward),
            Ok(Target::Status(status)) if is_catch_all => settled.fallback_status = Some(status).filter(|it| *it != 404),
            Ok(Target::Status(status)) => imported.notes.push(format!(
                "{label}: it is left out, so its requests get the fallback's status in place of {status}; a wider route that you add would serve them"
            )),
            Err(reason) => imported.refusals.push(format!("{label} is not converted: {reason}")),
        }
    }
    settled
}

/// Without those that are shadowed, and with a refusal on those that would get another's requests.
fn reachable(rules: Vec<Rule>, imported: &mut Imported) -> Vec<Rule> {
    let mut kept: Vec<Rule> = Vec::new();
    for mut rule in rules {
        if let Some(first) = kept.iter().find(|first| shadows(first, &rule)) {
            imported.notes.push(format!(
                "{}: it is left out, since {} comes first and takes its requests",
                rule.label, first.label
            ));
            continue;
        }
        if let Some(reason) = kept.iter().find_map(|first| clash(first, &rule)) {
            rule.target = Err(reason);
        }
        kept.push(rule);
    }
    kept
}

fn shadows(first: &Rule, rule: &Rule) -> bool {
    matches!(first.host.overlap(&rule.host), Overlap::Same | Overlap::Wider)
        && match rule.forward() {
            Some(forward) => first.pattern.matches_all_under(&forward.route.path),
            None => first.pattern == Pattern::Everything,
        }
}

fn clash(first: &Rule, rule: &Rule) -> Option<String> {
    let (prefix, overlap, label) = (&rule.forward()?.route.path, first.host.overlap(&rule.host), &first.label);
    if overlap == Overlap::Apart || !first.pattern.may_match_under(prefix) {
        return None;
    }
    let gets = if overlap == Overlap::Unknown { "might get" } else { "would get" };
    match &first.target {
        Err(_) => Some(format!("it {gets} the requests of {label}, which is not converted; settle that one first")),
        Ok(Target::Status(status)) => Some(format!(
            "it {gets} the requests that {label} answers with {status}; guard those with `access`, or list what may be public"
        )),
        Ok(Target::Origin(other)) => (overlap == Overlap::Wider && other.route.path.starts_with(&format!("{prefix}/")))
            .then(|| {
                format!(
                    "it {gets} requests of {label}, since the closer hostname now wins; repeat that rule for this one"
                )
            }),
    }
}

fn narrowing(rule: &Rule, later: &[Rule]) -> Option<String> {
    let (prefix, lost) = (&rule.forward()?.route.path, rule.pattern.lost_path()?);
    let is_heir = |other: &&Rule| {
        other.forward().is_some_and(|it| rule.pattern.may_match_under(&it.route.path))
            && rule.host.overlap(&other.host) != Overlap::Apart
    };
    let heirs: Vec<_> = later.iter().filter(is_heir).map(|other| &other.label).collect();
    let fate = if heirs.is_empty() { "are no longer served".into() } else { format!("may now go to {}", list(heirs)) };
    Some(format!("it now takes only {prefix} and what is under it; paths such as {lost} {fate}"))
}

/// To refuse these would refuse every file with two zones in variables.
fn assumption(rule: &Rule, earlier: &[Rule]) -> Option<String> {
    let origin = &rule.forward()?.route.origin;
    let may_shadow = |first: &&Rule| {
        first.forward().is_some_and(|it| it.route.origin != *origin)
            && first.host.is_wildcard()
            && first.host.overlap(&rule.host) == Overlap::Unknown
    };
    let first = earlier.iter().find(may_shadow)?;
    Some(format!("remove it if its name lies under {}, which then takes its requests today", first.label))
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;

    use proptest::{collection::vec, prelude::*, sample::select};

    use super::{super::request::Request, *};
    use crate::model::Hostname;

    type Matcher = fn(&str) -> bool;

    const HOSTS: [&str; 5] = ["a.x.org", "a.b.x.org", "*.b.x.org", "*.x.org", "*"];
    /// With what Go's regular expressions make of each.
    const PATTERNS: [(&str, Matcher); 7] = [
        ("", |_| true),
        ("^/a(/|$)", |path| is_under(path, "/a")),
        ("^/a/b(/|$)", |path| is_under(path, "/a/b")),
        ("^/ab(/|$)", |path| is_under(path, "/ab")),
        ("^/a", |path| path.starts_with("/a")),
        ("/b", |path| path.contains("/b")),
        ("b$", |path| path.ends_with('b')),
    ];
    const SERVICES: [&str; 4] = ["http://N.x:80", "http://N.x:80", "http_status:403", "bastion"];

    fn is_under(path: &str, prefix: &str) -> bool {
        format!("{path}/").starts_with(&format!("{prefix}/"))
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn a_route_gets_another_rules_request_only_where_a_prefix_is_narrower_than_its_pattern(
            written in vec((select(&HOSTS[..]), select(&PATTERNS[..]), select(&SERVICES[..])), 1..5),
        ) {
            let rules = || written.iter().enumerate().map(|(index, (host, (path, _), service))| {
                let target = Target::parse(&service.replace('N', &format!("r{index}")), &Request::default(), None);
                Rule::new(index, host, path, target)
            });
            let routes = settle(rules().collect(), &mut Imported::default()).forwards;
            for host in ["a.x.org", "c.x.org", "a.b.x.org", "c.b.x.org", "y.org"] {
                for path in ["/", "/a", "/a/b", "/a/b/c", "/ab", "/ab/b", "/b", "/c/b"] {
                    let ours = (routes.iter().map(|it| &it.route))
                        .filter(|it| Hostname::is_within(host, &it.hostname) && is_under(path, &it.path))
                        .min_by_key(|it| (it.hostname.starts_with('*'), Reverse((it.hostname.len(), it.path.len()))));
                    let Some(ours) = ours else { continue };
                    let first = written.iter().position(|(name, (_, takes), _)| Hostname::is_within(host, name) && takes(path));
                    let theirs = rules().nth(first.unwrap()).unwrap();
                    let is_fine = |it: &Forward| it.route.origin == ours.origin || !is_under(path, &it.route.path);
                    prop_assert!(theirs.forward().is_some_and(is_fine), "{host}{path} goes to {}", ours.origin);
                }
            }
        }
    }
}
