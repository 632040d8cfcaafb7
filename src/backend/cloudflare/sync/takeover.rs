//! What replacing someone else's rules would take away, and how to take only our own out of them.

use std::collections::{BTreeSet, HashMap, HashSet};

use url::Url;

use crate::{
    backend::cloudflare::render::{IngressRule, TunnelConfig, closing_rule, rule_place, service_of},
    finding::quote,
    model::{Origin, Record, RouteKey},
    plan::{PlannedRoute, Table},
};

/// Each as it ends the sentence "taking over would". Our own routes, `withdrawn` or `closed`, are no loss.
pub fn losses(live: &TunnelConfig, table: &Table, withdrawn: &[Record], closed: &BTreeSet<RouteKey>) -> Vec<String> {
    let closed: HashSet<_> = closed.iter().map(rule_place).collect();
    let routes: HashMap<_, _> = table.routes.iter().map(|(key, route)| (rule_place(key), route)).collect();
    let withdrawn = Withdrawn::new(withdrawn);
    let loss = |rule: &IngressRule| {
        let (hostname, path) = rule.place();
        let name =
            if path.is_empty() { quote(&hostname) } else { format!("{} under {}", quote(&hostname), quote(&path)) };
        let route = routes.get(&(hostname.to_ascii_lowercase(), path));
        let access = rule.origin_request.access.as_ref().or(live.origin_request.access.as_ref());
        match route {
            _ if withdrawn.key_of(rule).is_some() => None,
            // It may keep a part of a wildcard private.
            _ if !rule.has_origin() => {
                let is_opened = route.is_none_or(|it| !it.entry.options.is_guarded()) && hostname != "*";
                (is_opened && !closed.contains(&rule.place())).then(|| format!("stop blocking {name}"))
            }
            None => Some(format!("withdraw {name}")),
            Some(route) if access.is_some_and(|it| it.required) && !route.entry.options.is_guarded() => {
                Some(format!("stop guarding {name}"))
            }
            Some(route) => (!leads_to(rule, route)).then(|| format!("send {name} to {}", route.origin())),
        }
    };
    live.ingress.iter().filter_map(loss).collect()
}

/// A rule of a route that `must_close` is replaced, since a wider one would take its requests.
pub fn without(live: &TunnelConfig, withdrawn: &[Record], must_close: impl Fn(&RouteKey) -> bool) -> TunnelConfig {
    let withdrawn = Withdrawn::new(withdrawn);
    let kept = |rule: &IngressRule| match withdrawn.key_of(rule) {
        None => Some(rule.clone()),
        // The last rule must stay one that takes everything.
        Some(key) => (must_close(key) || key.name() == "*").then(|| closing_rule(key)),
    };
    TunnelConfig { ingress: live.ingress.iter().filter_map(kept).collect(), ..live.clone() }
}

/// By the place and the service of their rules, and whether those have a guard.
struct Withdrawn<'a>(HashMap<((String, String), String, bool), &'a RouteKey>);

impl<'a> Withdrawn<'a> {
    fn new(records: &'a [Record]) -> Withdrawn<'a> {
        let rule = |it: &Record| {
            (rule_place(&it.key), service_of(it.options.origin_call.scheme, &it.origin), it.options.is_guarded())
        };
        Withdrawn(records.iter().map(|record| (rule(record), &record.key)).collect())
    }

    fn key_of(&self, rule: &IngressRule) -> Option<&'a RouteKey> {
        self.0.get(&(rule.place(), rule.service.clone(), rule.guard().is_some())).copied()
    }
}

/// However its author spelt the Service.
fn leads_to(rule: &IngressRule, route: &PlannedRoute) -> bool {
    let is_same = |url: Url| {
        let origin = Origin::parse(&format!("{}:{}", url.host_str()?, url.port_or_known_default()?)).ok()?;
        Some(url.scheme() == route.entry.options.origin_call.scheme.as_str() && origin.same_as(&route.origin()))
    };
    Url::parse(&rule.service).ok().and_then(is_same).unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::backend::cloudflare::tests::table_with;

    fn config(rules: &[Value]) -> TunnelConfig {
        serde_json::from_value(json!({"ingress": rules, "warp-routing": {"enabled": true}})).unwrap()
    }

    #[test]
    fn only_what_visitors_would_notice_is_a_loss() {
        let table = table_with(
            "[{hostname: a.example.com, origin: 'a:80'}, {hostname: g.example.com, origin: 'g:80', access: staff}]",
        );
        let withdrawn = table_with("[{hostname: old.example.com, origin: 'old:80'}]");
        let withdrawn: Vec<_> = withdrawn.routes.values().map(PlannedRoute::record).collect();
        let closed = table_with("[{hostname: faulty.example.com, origin: 'f:80'}]").routes.into_keys().collect();
        let guard = json!({"access": {"required": true}});
        let cases = [
            (json!({"service": "http_status:404"}), None),
            (json!({"hostname": "A.example.com", "service": "http://a.net.svc.cluster.local"}), None),
            (json!({"hostname": "old.example.com", "service": "http://old.net.svc:80"}), None),
            (json!({"hostname": "g.example.com", "service": "http_status:403"}), None),
            (json!({"hostname": "faulty.example.com", "service": "http_status:403"}), None),
            (
                json!({"hostname": "old.example.com", "service": "http://other:80"}),
                Some(r#"withdraw "old.example.com""#),
            ),
            (
                json!({"hostname": "a.example.com", "path": "x", "service": "http://a.net.svc"}),
                Some(r#"withdraw "a.example.com" under "x""#),
            ),
            (json!({"service": "hello_world"}), Some(r#"withdraw "*""#)),
            (
                json!({"hostname": "a.example.com", "service": "https://a.net.svc:80"}),
                Some(r#"send "a.example.com" to a.net.svc:80"#),
            ),
            (
                json!({"hostname": "a.example.com", "service": "http://a.net.svc", "originRequest": guard}),
                Some(r#"stop guarding "a.example.com""#),
            ),
            (
                json!({"hostname": "a.example.com", "path": "^/admin", "service": "http_status:403"}),
                Some(r#"stop blocking "a.example.com" under "^/admin""#),
            ),
        ];
        for (rule, loss) in cases {
            assert_eq!(
                losses(&config(std::slice::from_ref(&rule)), &table, &withdrawn, &closed),
                Vec::from_iter(loss),
                "{rule}"
            );
        }
    }

    #[test]
    fn our_own_rules_leave_and_all_else_stays_as_it_was_written() {
        let withdrawn = table_with(
            "[{hostname: a.example.com, origin: 'a:80'}, {hostname: b.example.com, origin: 'b:80'}, {hostname: '*', origin: 'c:80'}]",
        );
        let withdrawn: Vec<_> = withdrawn.routes.values().map(PlannedRoute::record).collect();
        let ours = |name: &str| json!({"hostname": format!("{name}.example.com"), "service": format!("http://{name}.net.svc:80")});
        let theirs = json!({"hostname": "x.example.com", "service": "bastion", "originRequest": {"bastionMode": true}});
        let live = config(&[ours("a"), ours("b"), theirs.clone(), json!({"service": "http://c.net.svc:80"})]);
        let closed = |hostname: &str| json!({"hostname": hostname, "service": "http_status:403"});
        let left = without(&live, &withdrawn, |key| key.name() == "b.example.com");
        assert_eq!(left, config(&[closed("b.example.com"), theirs, closed("*")]));
    }
}
