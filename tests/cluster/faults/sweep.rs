//! Takes a tunnel through its life once undisturbed, and then many times side by side with a fault at each step.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use futures::StreamExt;
use towonel_sandbox::Trap;

use super::state::{BY_HAND, State};
use super::{BLOG, GAME, GIT, INHERITED, INHERITED_GIT, MAIL, Route, SHOP_ROUTE, Site, WIKI};
use crate::support::*;

/// `all`, or the seed of a sample.
const SWEEP: &str = "TOWONEL_SWEEP";
const SAMPLED_LIVES: usize = 4;
const SIDE_BY_SIDE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Create,
    AddRoute,
    AddPort,
    RemoveRoute,
    RemovePort,
    Reissue,
    Delete,
    TakeOver,
    WithdrawInherited,
}

/// Each step, with the routes that are served after it.
type Life = [(Step, &'static [Route])];

/// The lowest port is free again by the time of the reissue, so a fresh pick would show.
pub const FRESH_LIFE: &Life = &[
    (Step::Create, &[SHOP_ROUTE, GIT, GAME]),
    (Step::AddRoute, &[SHOP_ROUTE, GIT, GAME, BLOG]),
    (Step::AddPort, &[SHOP_ROUTE, GIT, GAME, BLOG, MAIL]),
    (Step::RemoveRoute, &[SHOP_ROUTE, GIT, GAME, MAIL]),
    (Step::RemovePort, &[SHOP_ROUTE, GAME, MAIL]),
    (Step::Reissue, &[SHOP_ROUTE, GAME, MAIL]),
    (Step::Delete, &[]),
];
pub const INHERITED_LIFE: &Life = &[(Step::TakeOver, &INHERITED), (Step::WithdrawInherited, &[WIKI, GAME])];

#[derive(Clone, Debug)]
pub enum Disturbance {
    /// At the step's Nth write.
    Write(usize, Trap),
    /// For the step's first two calls to the hub that fit the pattern.
    Hub(String, Fault),
    /// For every call to the hub, until the operator has done all that it can without it.
    HubDown(Fault),
    /// No new pod starts, until the operator has done all that it can without one.
    StuckRollout,
}

/// How a step went when nothing disturbed it.
pub struct Undisturbed {
    pub writes: usize,
    /// As patterns.
    pub hub_calls: BTreeSet<String>,
    state: State,
}

/// Tries all the disturbances of each step, or a seeded sample, and prints how many struck.
pub async fn sweep(life: &Life, disturbances: impl Fn(&Undisturbed) -> Vec<Disturbance>) -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = Site::new(&cluster, "undisturbed").await?;
    let mut undisturbed = Vec::new();
    for index in 0..life.len() {
        let taken = site.take_step(life, index, None, None).await;
        undisturbed.push(taken.with_context(|| format!("{:?}, undisturbed", life[index].0))?.0);
    }
    site.finish().await?;

    let seed = std::env::var(SWEEP).unwrap_or_default();
    let mut queues: Vec<Vec<Disturbance>> = undisturbed.iter().map(disturbances).collect();
    for (queue, (step, _)) in queues.iter_mut().zip(life) {
        queue.sort_by_cached_key(|it| {
            BuildHasherDefault::<DefaultHasher>::new().hash_one((&seed, step, format!("{it:?}")))
        });
        queue.truncate(if seed == "all" { usize::MAX } else { SAMPLED_LIVES });
    }
    let lives = (0..queues.iter().map(Vec::len).max().unwrap_or_default()).map(async |number| {
        let mut site = Site::new(&cluster, &format!("life-{number}")).await?;
        let last = queues.iter().rposition(|queue| number < queue.len()).unwrap_or_default();
        let mut struck = Vec::new();
        for (index, (step, _)) in life.iter().enumerate().take(last + 1) {
            let disturbance = queues[index].get(number);
            let taken = site.take_step(life, index, disturbance, Some(&undisturbed[index].state)).await;
            if taken.with_context(|| format!("{step:?} with {disturbance:?}"))?.1 {
                struck.extend(disturbance.map(|disturbance| (*step, disturbance.kind())));
            }
        }
        site.finish().await.map(|()| struck)
    });

    let (mut counts, mut failures) = (BTreeMap::<Step, BTreeMap<String, u32>>::new(), 0);
    let mut lives = futures::stream::iter(lives).buffer_unordered(SIDE_BY_SIDE);
    while let Some(lived) = lives.next().await {
        for (step, kind) in lived.inspect_err(|error| eprintln!("FAILED: {error:#}\n")).unwrap_or_else(|_| {
            failures += 1;
            Vec::new()
        }) {
            *counts.entry(step).or_default().entry(kind).or_default() += 1;
        }
    }
    for (step, kinds) in &counts {
        println!("{step:?}: {} faults, {kinds:?}", kinds.values().sum::<u32>());
    }
    ensure!(failures == 0, "{failures} lives failed");
    ensure!(counts.len() == life.len(), "no fault struck in some step");
    Ok(())
}

impl Disturbance {
    fn kind(&self) -> String {
        match self {
            Disturbance::Write(_, trap) => format!("{trap:?}"),
            Disturbance::Hub(_, fault) => format!("{fault:?}"),
            lasting => format!("{lasting:?}"),
        }
    }
}

impl Site {
    /// Also says whether the disturbance struck: a step may need fewer writes than it did undisturbed.
    async fn take_step(
        &mut self,
        life: &Life,
        index: usize,
        disturbance: Option<&Disturbance>,
        expected: Option<&State>,
    ) -> Result<(Undisturbed, bool)> {
        let (step, routes) = life[index];
        let kept: Vec<Route> = match step {
            Step::TakeOver => routes.into(),
            // The hub lets only one invite have a hostname or port, so a reissue has a gap.
            Step::Create | Step::Reissue => Vec::new(),
            _ => life[index - 1].1.iter().copied().filter(|route| routes.contains(route)).collect(),
        };
        if step == Step::TakeOver {
            self.inherit(routes).await?;
        }
        let (written, asked) = (self.proxy.writes().len(), self.hub.requests("*").len());
        match disturbance.cloned() {
            Some(Disturbance::Write(nth, trap)) => self.proxy.set_trap(nth, trap),
            Some(Disturbance::Hub(pattern, fault)) => self.hub.fail_times(&pattern, fault, 2),
            Some(Disturbance::HubDown(fault)) => self.hub.fail("*", fault),
            Some(Disturbance::StuckRollout) => self.kubelet.hold(true),
            None => {}
        }
        let before = self.invite().ok();
        self.begin(step, routes).await?;

        let is_lasting = self.watching_plan(routes, self.sit_out(disturbance, step, routes, &kept)).await?;

        let stops = matches!(disturbance, Some(Disturbance::Write(_, trap)) if *trap != Trap::LoseAnswer);
        let settle = async |site: &Site| {
            let settled = async {
                if let Some(old) = before.as_ref().filter(|_| step == Step::Reissue) {
                    site.until_true("the old invite to go", || site.hub.invites().iter().all(|it| it.id != old.id))
                        .await?;
                }
                site.settle_like(routes, expected).await
            };
            site.watching_plan(routes, settled).await
        };
        let settled = tokio::select! {
            biased;
            () = self.proxy.until_sprung(), if stops => None,
            state = settle(self) => Some(state?),
        };
        if settled.is_none() {
            self.kill().await?;
        }
        let mut has_struck = self.proxy.remove_trap() || is_lasting;
        let state = match settled {
            Some(state) => state,
            None => {
                self.visit(&kept).await.context("while the operator is down")?;
                self.check_plan().await.context("while the operator is down")?;
                self.sandbox.operator.start().await?;
                settle(self).await?
            }
        };
        self.hub.heal();
        self.kept(&kept, written)?;
        self.conclude(step).await?;

        let hub_calls: BTreeSet<_> = self.hub.requests("*")[asked..].iter().map(pattern).collect();
        has_struck |= matches!(disturbance, Some(Disturbance::Hub(pattern, _)) if hub_calls.contains(pattern));
        Ok((Undisturbed { writes: self.proxy.writes().len() - written, hub_calls, state }, has_struck))
    }

    /// Waits until the operator reports a lasting fault, and then ends it. False for any other.
    async fn sit_out(&self, fault: Option<&Disturbance>, step: Step, routes: &[Route], kept: &[Route]) -> Result<bool> {
        let withdraws = matches!(step, Step::RemoveRoute | Step::RemovePort | Step::WithdrawInherited);
        match fault {
            Some(Disturbance::HubDown(_)) => {
                self.until_condition(&self.tunnel(), "Ready=False/APIError").await?;
                if withdraws || step == Step::Delete {
                    self.until_true("the withdrawal to arrive", || self.serves_only(routes)).await?;
                }
            }
            Some(Disturbance::StuckRollout) => {
                self.until_true("a pod to wait", || self.kubelet.pods().iter().any(|pod| pod.state.is_err())).await?;
                // With a new port the operator would leave that out, which `outages` tries by itself.
                if withdraws || matches!(step, Step::AddRoute | Step::TakeOver) {
                    self.miss_deadline(&self.id("Deployment", &self.generated_name())).await?;
                    self.until_condition(&self.tunnel(), "Serving=False/AgentUnavailable").await?;
                }
            }
            _ => return Ok(false),
        }
        self.check_plan().await?;
        self.visit(kept).await?;
        self.hub.heal();
        self.kubelet.hold(false);
        Ok(true)
    }

    async fn begin(&mut self, step: Step, routes: &[Route]) -> Result<()> {
        match step {
            Step::Create => self.create(routes).await,
            Step::AddRoute => self.add(BLOG, "").await.map(drop),
            Step::AddPort => self.add(MAIL, "").await.map(drop),
            Step::RemoveRoute => self.delete(&self.source(BLOG)).await,
            Step::RemovePort => self.annotate(&self.source(GIT), "tunnel=false").await,
            Step::Reissue => self.annotate(&self.tunnel(), "reissue=1").await,
            Step::Delete => self.delete(&self.tunnel()).await,
            Step::TakeOver => self.sandbox.operator.start().await,
            Step::WithdrawInherited => {
                self.delete(&self.source(SHOP_ROUTE)).await?;
                self.annotate(&self.source(INHERITED_GIT), "tunnel=false").await
            }
        }
    }

    async fn conclude(&self, step: Step) -> Result<()> {
        match step {
            Step::Create => drop(self.hub.add_reservation(&self.invite()?.tenant, Protocol::Tcp, 20_000, BY_HAND)?),
            Step::RemovePort => ensure!(self.hub.reservations().iter().any(|it| it.port == 20_000), "it is released"),
            Step::TakeOver => {
                ensure!(self.hub.writes().is_empty(), "the hub got {:?}", self.hub.writes());
                let rollouts = self.rollouts(&self.id("Deployment", &self.generated_name())).await?;
                ensure!(rollouts <= 2, "the agent rolled {} times", rollouts - 1);
            }
            _ => {}
        }
        Ok(())
    }
}

/// `DELETE /v1/invites/*/hostnames/*`
fn pattern(request: &towonel_sandbox::towonel::Request) -> String {
    let parts = request.path.split('/').enumerate().map(|(at, part)| if at == 3 || at > 4 { "*" } else { part });
    format!("{} {}", request.method, parts.collect::<Vec<_>>().join("/"))
}
