//! When a site has come to rest, and its state in a form that two runs can be compared by.

use std::collections::{BTreeMap, BTreeSet};

use towonel_sandbox::towonel::Invite;

use super::{OWN, Route, Site};
use crate::support::*;

/// By object.
pub type State = BTreeMap<String, String>;

/// The label of a port that someone else reserved with the tunnel's token.
pub const BY_HAND: &str = "by hand";

/// Times, counters and hashes of the token differ in any two runs.
/// The hub names a port's edge only in the answer that reserves it, so that is lost with the answer.
const VARYING: [&str; 9] = [
    "tokenHash",
    "lastTransitionTime",
    "observedGeneration",
    "observedConfigHash",
    "towonel.io/config-hash",
    "towonel.io/rendered",
    "deployment.kubernetes.io/revision",
    "edge",
    "edges",
];

impl Site {
    /// The tunnel's one invite.
    pub fn invite(&self) -> Result<Invite> {
        match &self.hub.invites()[self.foreign.len()..] {
            [invite] => Ok(invite.clone()),
            others => anyhow::bail!("expected one invite, found {others:#?}"),
        }
    }

    /// Waits until just these routes are served and a further pass writes nothing. With none, the tunnel is gone.
    pub async fn settle(&self, routes: &[Route]) -> Result<State> {
        self.settle_like(routes, None).await
    }

    /// [`Site::settle`], in the state that another run ended in.
    pub async fn settle_like(&self, routes: &[Route], expected: Option<&State>) -> Result<State> {
        let at_rest = async || {
            if routes.is_empty() {
                self.is_gone().await?
            } else {
                self.serves(routes).await?
            };
            let written = self.proxy.writes().len();
            if !routes.is_empty() {
                self.cause_a_pass().await?;
            }
            let state = self.state(routes).await?;
            if let Some(sent) = self.proxy.writes().get(written) {
                anyhow::bail!("a further pass wrote {}", sent.call);
            }
            for (id, wanted) in expected.into_iter().flatten() {
                ensure!(state.get(id) == Some(wanted), "{id} is\n{}\nbut undisturbed it is\n{wanted}", state[id]);
            }
            Ok(state)
        };
        let state = self.until(&format!("{routes:?} at rest"), at_rest).await?;
        self.visit(routes).await?;
        Ok(state)
    }

    async fn serves(&self, routes: &[Route]) -> Result<()> {
        let invite = self.invite()?;
        let hostnames: BTreeSet<_> = routes.iter().filter_map(|route| route.hostname()).collect();
        for held in [&invite.hostnames, &invite.published] {
            ensure!(BTreeSet::from_iter(held.clone()) == hostnames, "the hub has {held:?}");
        }
        let mut reserved = self.hub.reservations();
        reserved.retain(|it| it.label.as_deref() != Some(BY_HAND));
        let reserved: Vec<_> = reserved.iter().map(|it| (it.protocol, it.port)).collect();
        let bound = self.hub.bindings().iter().map(|it| (it.protocol, it.first)).collect();
        let ports: Vec<_> = routes.iter().filter_map(|route| route.port()).collect();
        for held in [reserved, bound] {
            ensure!(held.len() == ports.len() && ports.iter().all(|port| held.contains(port)), "the hub has {held:?}");
        }

        let status = self.get(&self.tunnel()).await?["status"].take();
        let records = status["routes"].as_array().context("no status.routes")?;
        ensure!(records.len() == routes.len() && records.iter().all(|it| it["state"] == "Ready"), "{status:#}");
        let mut conditions = status["conditions"].as_array().into_iter().flatten();
        ensure!(conditions.all(|it| (it["status"] == "True") != (it["type"] == "TokenExpiringSoon")), "{status:#}");
        ensure!(status["inviteId"] == invite.id, "{status:#}");
        ensure!(self.token(&self.id("Secret", "edge-token")).await? == invite.token, "another token is stored");
        for route in routes.iter().filter(|route| **route != OWN) {
            let said = self.get(&self.source(*route)).await?["metadata"]["annotations"]["towonel.io/status"].take();
            ensure!(said == "Ready", "{route:?} is {said}");
        }
        Ok(())
    }

    async fn is_gone(&self) -> Result<()> {
        let left = (&self.hub.invites()[self.foreign.len()..], self.hub.reservations(), self.hub.bindings());
        ensure!(left.0.is_empty() && left.1.is_empty() && left.2.is_empty(), "the hub still has {left:?}");
        for id in self.parts() {
            ensure!(self.find(&id).await?.is_none(), "{id} is still there");
        }
        Ok(())
    }

    async fn cause_a_pass(&self) -> Result<()> {
        let passes = async || self.operator.metric("passes_total", &[r#"outcome="ok""#]).await;
        let before = passes().await?;
        let version = self.get(&self.tunnel()).await?["metadata"]["resourceVersion"].take();
        self.patch(&self.tunnel(), json!({"metadata": {"labels": {"nudged": version}}})).await?;
        self.until("a pass", async || (passes().await? > before).then_some(()).context("none yet")).await
    }

    /// The tunnel, and what is made for it.
    fn parts(&self) -> [String; 7] {
        let agent = self.generated_name();
        [
            self.tunnel(),
            self.id("Secret", "edge-token"),
            self.id("DNSEndpoint", &format!("towonel.{}.edge", self.namespace)),
            self.id("TowonelAgent", &agent),
            self.id("Deployment", &agent),
            self.id("ServiceAccount", &agent),
            self.id("Secret", &format!("{agent}-token")),
        ]
    }

    async fn state(&self, routes: &[Route]) -> Result<State> {
        let ports = self.hub.reservations().into_iter().map(|it| format!("{} {:?} {:?}", it.port, it.label, it.ip));
        let mut state = vec![("reservations".into(), json!(ports.collect::<BTreeSet<_>>()))];
        for id in self.parts().into_iter().chain(routes.iter().map(|route| self.source(*route))) {
            let object = self.find(&id).await?.map(essence);
            state.push((id, json!(object)));
        }
        let mut own_names = vec![(self.generated_name(), "<agent>"), (self.namespace.clone(), "<namespace>")];
        own_names.extend(self.invite().into_iter().flat_map(|it| [(it.id, "<invite>"), (it.tenant, "<tenant>")]));
        let general = |text: String| own_names.iter().fold(text, |text, (own, word)| text.replace(own, word));
        Ok(state.into_iter().map(|(id, object)| (general(id), general(object.to_string()))).collect())
    }
}

fn essence(mut object: Value) -> Value {
    forget_varying(&mut object);
    let (kind, meta) = (&object["kind"], &object["metadata"]);
    let owners: Vec<_> = meta["ownerReferences"].as_array().into_iter().flatten().map(|it| &it["name"]).collect();
    let managers = meta["managedFields"].as_array().into_iter().flatten().filter_map(|it| it["manager"].as_str());
    let mut status = object["status"].clone();
    if let Some(Value::Array(conditions)) = status.get_mut("conditions") {
        conditions.sort_by_key(|condition| condition["type"].to_string());
    }
    json!({
        "annotations": meta["annotations"],
        "finalizers": meta["finalizers"],
        "owners": owners,
        "sourceManagers": managers.filter(|manager| manager.starts_with("towonel-src:")).count(),
        "keys": object["data"].as_object().map(|data| data.keys().collect::<Vec<_>>()),
        "spec": (kind != "Service").then_some(&object["spec"]),
        "status": (kind != "Deployment").then_some(status),
    })
}

fn forget_varying(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| !VARYING.contains(&key.as_str()));
            fields.values_mut().for_each(forget_varying);
        }
        Value::Array(items) => items.iter_mut().for_each(forget_varying),
        _ => {}
    }
}
