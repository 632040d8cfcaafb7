//! One tunnel's life in a namespace of its own, with a guarded name, an open one and a wildcard.

use std::collections::BTreeSet;

use towonel_sandbox::{Proxy, Trap};

use super::guards::*;
use super::site::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Create,
    AddGuard,
    Withdraw,
    Delete,
}

pub const STEPS: [Step; 4] = [Step::Create, Step::AddGuard, Step::Withdraw, Step::Delete];

/// Each strikes at the step's Nth write to Kubernetes, or at its Nth call to Cloudflare.
#[derive(Clone, Debug)]
pub enum Disturbance {
    Write(usize, Trap),
    Call(usize, Fault),
    /// The call takes effect, and the operator never hears of it.
    KillAtCall(usize),
}

/// How a step went.
pub struct Taken {
    pub writes: usize,
    pub calls: usize,
    pub has_struck: bool,
    pub end: Value,
}

pub struct Life {
    sandbox: Sandbox,
    proxy: Proxy,
    namespace: String,
}

/// Each name that is visited, with the route that is its own.
const NAMES: [(&str, &str); 3] =
    [("admin", "admin.example.com"), ("shop", "shop.example.com"), ("rest", "*.example.com")];

impl Life {
    pub async fn new(cluster: &Cluster, namespace: &str) -> Result<Life> {
        let (mut sandbox, proxy) = Sandbox::within(cluster, namespace).await?;
        let cloudflare = &sandbox.cloudflare;
        cloudflare.add_policy("staff", Decision::Allow);
        let foreign = (
            cloudflare.add_tunnel(
                "other",
                ConfigSource::Cloudflare,
                json!({"ingress": [{"service": "hello_world"}]}),
            )?,
            cloudflare.add_record("A", "www.example.com", "192.0.2.1", None)?,
            cloudflare.add_application("Intranet", "www.example.com", &[])?,
        );
        cloudflare.watch(move |state| {
            let now = (state.tunnels.first(), state.records.first(), state.applications.first());
            ensure!(now == (Some(&foreign.0), Some(&foreign.1), Some(&foreign.2)), "something foreign changed");
            Ok(())
        });
        cloudflare.watch(rules_have_their_applications);
        cloudflare.watch(is_never_open("admin"));
        cloudflare.watch(stays_guarded("shop"));
        sandbox.put(&format!("Secret/{namespace}/cloudflare"), "", &format!("token: {API_TOKEN}")).await?;
        for (name, keys) in [("admin", "access=staff"), ("shop", "")] {
            let keys = format!("{ON} hostname={name}.example.com origin={name}.web.svc:80 {keys}");
            sandbox.put(&format!("Service/{namespace}/{name}"), &keys, HTTP).await?;
        }
        sandbox.operator.start().await?;
        Ok(Life { sandbox, proxy, namespace: namespace.into() })
    }

    /// `expected` is how it ended with nothing in its way.
    pub async fn take(
        &mut self,
        step: Step,
        disturbance: Option<&Disturbance>,
        expected: Option<&Value>,
    ) -> Result<Taken> {
        let (written, called) = (self.proxy.writes().len(), self.calls());
        match disturbance.cloned() {
            Some(Disturbance::Write(nth, trap)) => self.proxy.set_trap(nth, trap),
            Some(Disturbance::Call(nth, fault)) => self.sandbox.cloudflare.fail_nth("*", fault, nth),
            Some(Disturbance::KillAtCall(nth)) => self.sandbox.cloudflare.fail_nth("*", Fault::WithholdAnswer, nth),
            None => {}
        }
        self.begin(step).await?;
        let settled = tokio::select! {
            biased;
            () = self.until_fatal(disturbance, called) => None,
            end = self.settle(step, expected) => Some(end?),
        };
        if settled.is_none() {
            self.sandbox.operator.kill();
        }
        let has_struck = match disturbance {
            Some(Disturbance::Call(nth, _) | Disturbance::KillAtCall(nth)) => self.calls() >= called + nth,
            _ => self.proxy.remove_trap(),
        };
        self.sandbox.cloudflare.heal();
        let end = match settled {
            Some(end) => end,
            None => {
                self.check_listing().await.context("while the operator is down")?;
                self.sandbox.operator.start().await?;
                self.settle(step, expected).await?
            }
        };
        ensure!(self.sandbox.cloudflare.violations().is_empty(), "{:#?}", self.sandbox.cloudflare.violations());
        Ok(Taken { writes: self.proxy.writes().len() - written, calls: self.calls() - called, has_struck, end })
    }

    pub async fn finish(self) -> Result<()> {
        self.sandbox.check_conduct().await
    }

    fn id(&self, kind: &str, name: &str) -> String {
        format!("{kind}/{}/{name}", self.namespace)
    }

    fn calls(&self) -> usize {
        self.sandbox.cloudflare.requests("*").len()
    }

    async fn begin(&self, step: Step) -> Result<()> {
        match step {
            Step::Create => self.sandbox.put_tunnel(&self.id("CloudflareTunnel", "edge"), WILDCARD).await,
            Step::AddGuard => self.sandbox.annotate(&self.id("Service", "shop"), "access=staff").await,
            Step::Withdraw => self.sandbox.annotate(&self.id("Service", "admin"), "tunnel=false").await,
            Step::Delete => self.sandbox.delete(&self.id("CloudflareTunnel", "edge")).await,
        }
    }

    /// Ends only when the operator is to be killed.
    async fn until_fatal(&self, disturbance: Option<&Disturbance>, called: usize) {
        match disturbance {
            Some(Disturbance::Write(_, trap)) if *trap != Trap::LoseAnswer => self.proxy.until_sprung().await,
            Some(Disturbance::KillAtCall(nth)) => {
                while self.calls() < called + nth {
                    tokio::time::sleep(SECOND / 50).await;
                }
            }
            _ => std::future::pending().await,
        }
    }

    async fn status(&self) -> Result<Value> {
        Ok(self.sandbox.find(&self.id("CloudflareTunnel", "edge")).await?.unwrap_or_default()["status"].take())
    }

    /// Whatever a visitor reaches is in the status, and with no guard if it needs no login.
    async fn check_listing(&self) -> Result<()> {
        let (status, state) = (self.status().await?, self.sandbox.cloudflare.state());
        let listed = Vec::from_iter(["routes", "withdrawing"].iter().flat_map(|it| status[it].as_array()).flatten());
        for ((name, route), logged_in) in NAMES.into_iter().flat_map(|it| [(it, false), (it, true)]) {
            let is_served = state.visits(&format!("{name}.example.com"), "/", logged_in).contains(&origin(name));
            let tells = |it: &&Value| it["hostname"] == route && (logged_in || it["options"]["access"].is_null());
            ensure!(!is_served || listed.iter().any(tells), "{route} is served, but the status is {status:#}");
        }
        Ok(())
    }

    async fn settle(&self, step: Step, expected: Option<&Value>) -> Result<Value> {
        let (login, rest) = (|| Visit::LoginPage, || origin("rest"));
        let (visits, summary, sources) = match step {
            Step::Create => ([login(), origin("shop"), rest()], json!("3 ready"), json!(["Ready", "Ready"])),
            Step::AddGuard => ([login(), login(), rest()], json!("3 ready"), json!(["Ready", "Ready"])),
            Step::Withdraw => ([rest(), login(), rest()], json!("2 ready"), json!([null, "Ready"])),
            Step::Delete => ([const { Visit::NoRecord }; 3], Value::Null, json!([null, "tunnel-not-found"])),
        };
        let is_settled = async || {
            let seen = NAMES.map(|(name, _)| self.sandbox.visit(&format!("{name}.example.com")));
            ensure!(seen == visits, "visitors get {seen:?}, and the status is {:#}", self.status().await?);
            let end = self.end_state().await?;
            let is_green = end["conditions"].as_array().into_iter().flatten().all(|it| it[1] == "True");
            let is_guard_listed = step != Step::AddGuard || end["routes"][2]["options"]["access"].is_array();
            let is_told = end["summary"] == summary && end["sources"] == sources;
            ensure!(is_green && is_guard_listed && is_told, "it is {end}");
            ensure!(step != Step::Delete || end["children"] == json!([]), "it is {end}");
            ensure!(expected.is_none_or(|it| *it == end), "it is {end}\nand not {}", json!(expected));
            Ok(end)
        };
        self.sandbox.until(&format!("{step:?} to settle"), is_settled).await
    }

    /// Without what differs from one life to the next.
    async fn end_state(&self) -> Result<Value> {
        let (status, state) = (self.status().await?, self.sandbox.cloudflare.state());
        let conditions = status["conditions"].as_array().into_iter().flatten();
        let mut conditions = Vec::from_iter(conditions.map(|it| json!([it["type"], it["status"], it["reason"]])));
        conditions.sort_by_key(Value::to_string);
        let (mut sources, mut children) = (Vec::new(), Vec::new());
        for name in ["admin", "shop"] {
            let source = self.sandbox.get(&self.id("Service", name)).await?;
            sources.push(json!(source.pointer(STATUS).and_then(|it| it.as_str()?.split(':').next())));
        }
        for child in [CONNECTOR, CONNECTOR_SECRET].map(|it| it.replace("/net/", &format!("/{}/", self.namespace))) {
            children
                .extend(self.sandbox.find(&child).await?.map(|it| json!([it["kind"], it["metadata"]["generation"]])));
        }
        let records = state.records.iter().map(|it| format!("{} {} {:?}", it.name, it.content, it.comment));
        let mut text = json!({
            "summary": status["summary"], "routes": status["routes"], "conditions": conditions,
            "noted": [status["zones"].as_array().map(Vec::len), status["hasApplications"]],
            "sources": sources, "children": children,
            "tunnels": Vec::from_iter(state.tunnels.iter().map(|it| (it.is_deleted, (!it.is_deleted).then_some(&it.config)))),
            "records": BTreeSet::from_iter(records),
            "applications": BTreeSet::from_iter(state.applications.iter().map(|it| (&it.name, it.policies.len()))),
        })
        .to_string();
        let ids = state.tunnels.iter().map(|it| (&it.id, "ID")).chain([(&self.namespace, "NAMESPACE")]);
        for (own, common) in ids.chain(state.applications.iter().map(|it| (&it.aud, &*it.domain))) {
            text = text.replace(own, common);
        }
        Ok(serde_json::from_str(&text)?)
    }
}
