//! Whatever a ready pod serves is listed by `plan --cluster`.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{Route, Site};
use crate::support::*;

impl Site {
    /// Runs `work`, and checks the plan whenever the pods change, or a write may have hidden what they still serve.
    pub async fn watching_plan<T>(&self, wanted: &[Route], work: impl Future<Output = Result<T>>) -> Result<T> {
        let watch = async {
            let mut checked = Default::default();
            loop {
                let writes = if self.serves_only(wanted) { 0 } else { self.proxy.writes().len() };
                let state = (self.reachable(), writes);
                if state != checked {
                    self.check_plan().await?;
                    checked = state;
                }
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        };
        tokio::select! {
            failed = watch => failed,
            done = work => done,
        }
    }

    /// Of what was served both before and after the plan was read.
    pub async fn check_plan(&self) -> Result<()> {
        let before = self.reachable();
        if before.is_empty() {
            return Ok(());
        }
        // The operator's own way in shows just this site.
        let mut plan = tokio::process::Command::new(self.binary());
        plan.args(["plan", "--cluster", "--format=json", "--kubeconfig", &self.operator.env["KUBECONFIG"]]);
        let output = Output::from(plan.kill_on_drop(true).output().await?);
        let plan: Value = serde_json::from_str(&output.stdout).with_context(|| output.to_string())?;
        for (name, port) in before.intersection(&self.reachable()) {
            // A port is listed as `auto` until its number is on record.
            let is_it =
                |it: &Value| it["hostname"] == *name || it["name"] == *name && it["port"].as_u64().or(*port) == *port;
            let is_listed = plan["routes"].as_array().is_some_and(|routes| routes.iter().any(is_it));
            ensure!(is_listed, "a pod serves {name} {port:?}, but the plan is {plan:#}\n{}", self.operator.log_tail());
        }
        Ok(())
    }

    pub fn serves_only(&self, routes: &[Route]) -> bool {
        let is_wanted = |name: &str| routes.iter().any(|it| it.hostname().as_deref().unwrap_or(it.name()) == name);
        self.reachable().iter().all(|(name, _)| is_wanted(name))
    }

    /// The routes of the ready pods. No edge sends anything to one whose invite has gone.
    fn reachable(&self) -> BTreeSet<(String, Option<u64>)> {
        let (invites, mut pods) = (self.hub.invites(), self.kubelet.pods());
        pods.retain(|pod| pod.state.is_ok() && invites.iter().any(|it| it.token == pod.env["TOWONEL_INVITE_TOKEN"]));
        pods.iter().flat_map(routes_of).collect()
    }
}
