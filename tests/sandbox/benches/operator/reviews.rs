//! The rows that send reviews straight to a webhook.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::figures::{Table, median, millis_until};
use crate::fixtures;
use crate::load::{Round, Target, Webhook};
use crate::machine::Cores;
use crate::opa::Opa;
use crate::planning;
use crate::world::World;

const SCALE: usize = 10;
const STARTS: usize = 5;

pub struct Rounds {
    pub cores: Cores,
    pub count: usize,
    pub length: Duration,
}

impl Rounds {
    /// The median of each figure. The servers take turns, so that a slow spell of the machine hits them alike.
    async fn run<const N: usize>(&self, servers: [(Target, u32); N]) -> Result<[Round; N]> {
        let mut rounds = [const { Vec::new() }; N];
        let turns = async {
            for _ in 0..=self.count {
                for ((target, process), rounds) in servers.iter().zip(&mut rounds) {
                    rounds.push(target.round(*process, self.length).await?);
                }
            }
            Ok(())
        };
        self.cores.on_generator_core(turns).await?;
        Ok(rounds.map(|rounds| {
            // The first round only warms up.
            let of = |figure: fn(&Round) -> f64| median(rounds.iter().skip(1).map(figure));
            Round {
                rate: of(|round| round.rate),
                p99_millis: of(|round| round.p99_millis),
                server_micros: of(|round| round.server_micros),
                generator_load: of(|round| round.generator_load),
            }
        }))
    }
}

pub async fn beside_opa(world: &mut World, rounds: &Rounds, table: &mut Table) -> Result<()> {
    rounds.cores.on_server_core(world.restart()).await?;
    let (opa, operator) = (rounds.cores.on_server_core(Opa::start()).await?, world.operator_id()?);
    let reviews = fixtures::reviews(world.sources, world.tunnels);
    let bytes = reviews.iter().map(|review| review.body.len()).sum::<usize>() / reviews.len();
    let servers = [
        (Target::new(Webhook::Opa, opa.address(), opa.ca.as_bytes(), reviews)?, opa.process.id()),
        (world.target(Webhook::Validate).await?, operator),
        (world.target(Webhook::Mutate).await?, operator),
    ];
    let [peer, validate, mutate] = rounds.run(servers).await?;
    world.restart().await?;

    let figures =
        |it: &Round| format!("{:.0}/s, p99 {:.2} ms, {:.0} µs of CPU", it.rate, it.p99_millis, it.server_micros);
    table.report(format!("OPA, reviews of {bytes} bytes on average"), figures(&peer));
    let ratio = validate.rate / peer.rate;
    table.judge(
        format!("`/validate`, {} sources loaded", world.sources),
        format!("{}; {ratio:.1} times OPA", figures(&validate)),
        "11 times OPA, lower p99",
        ratio >= 11.0 && validate.p99_millis < peer.p99_millis,
    );
    let ratio = mutate.rate / validate.rate;
    table.judge("`/mutate`", format!("{}; {ratio:.2} of `/validate`", figures(&mutate)), "half or more", ratio >= 0.5);
    table.report("Load generator during `/validate`", format!("{:.0}% of its core", validate.generator_load * 100.0));
    Ok(())
}

pub async fn at_scale(small: &mut World, rounds: &Rounds, table: &mut Table) -> Result<()> {
    let large = &mut World::build(small.sandbox.binary(), small.sources * SCALE, SCALE).await?;
    let [small_plan, large_plan] = planning::replan_millis([small, large]).await?;
    rounds.cores.on_server_core(small.restart()).await?;
    rounds.cores.on_server_core(large.restart()).await?;
    let servers = [
        (small.target(Webhook::Validate).await?, small.operator_id()?),
        (large.target(Webhook::Validate).await?, large.operator_id()?),
    ];
    let [few, many] = rounds.run(servers).await?;
    small.restart().await?;

    let measure = |what: &str| format!("{} sources on {SCALE} tunnels: {what}", large.sources);
    let ratio = many.rate / few.rate;
    let figure = format!("{:.0}/s against {:.0}/s; {ratio:.2} times", many.rate, few.rate);
    table.judge(measure("`/validate`"), figure, "within 20%", ratio >= 0.8);
    for (what, unit, few, many, limit) in [
        ("replan", "ms", small_plan, large_plan, 1.5),
        ("peak memory", "MiB", small.burst.peak_memory, large.burst.peak_memory, 12.0),
    ] {
        let figure = format!("{many:.2} {unit} against {few:.2} {unit}; {:.2} times", many / few);
        table.judge(measure(what), figure, &format!("{limit} times at most"), many / few <= limit);
    }
    table.report(measure("applied at once"), large.burst.to_string());
    let ratio = large.burst.api_writes as f64 / small.burst.api_writes as f64;
    table.judge(measure("API writes"), format!("{ratio:.1} times"), "linear, 12 times at most", ratio <= 12.0);
    Ok(())
}

pub async fn first_verdict(world: &mut World, table: &mut Table) -> Result<()> {
    let target = world.target(Webhook::Validate).await?;
    let operator = &mut world.sandbox.operator;
    let (mut verdicts, mut readies) = (Vec::new(), Vec::new());
    for _ in 0..STARTS {
        operator.stop().await?;
        let began = Instant::now();
        operator.spawn()?;
        verdicts.push(millis_until(began, async || target.expect_denial().await).await?);
        let ready = async || {
            ensure!(operator.probe("/readyz").await? == 200, "the operator is not ready");
            Ok(())
        };
        readies.push(millis_until(began, ready).await?);
    }
    let figure = format!("first verdict {:.0} ms, `/readyz` {:.0} ms", median(verdicts), median(readies));
    table.report(format!("From start, with {} sources", world.sources), figure);
    world.until_idle().await
}
