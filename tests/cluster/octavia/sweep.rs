//! Takes a tunnel through its life once undisturbed, and then many times side by side with a fault at each step.

use std::collections::BTreeMap;

use towonel_sandbox::Trap;

use super::life::{Disturbance, Life, STEPS, Taken, faults};
use super::project::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_of_crashes_at_each_write() -> Result<()> {
    let traps = [Trap::StopBeforeAnswer, Trap::StopAfterAnswer, Trap::LoseAnswer];
    sweep(|calm| (1..=calm.writes).flat_map(|nth| traps.map(|trap| Disturbance::Write(nth, trap))).collect()).await
}

/// Every write is spoiled, and of each kind of read the first two, since every pass repeats them.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_of_faults_at_each_call() -> Result<()> {
    sweep(|calm| {
        let mut counts = BTreeMap::<&str, usize>::new();
        calm.calls.iter().for_each(|call| *counts.entry(call).or_default() += 1);
        let calls = counts.into_iter().flat_map(|(call, count)| {
            (1..=if call.starts_with("GET") { count.min(2) } else { count }).map(move |nth| (call, nth))
        });
        calls.flat_map(|(call, nth)| faults().map(|fault| Disturbance::Call(call.into(), nth, fault))).collect()
    })
    .await
}

/// Tries all the disturbances of each step, or a seeded sample, and prints how many struck.
async fn sweep(disturbances: impl Fn(&Taken) -> Vec<Disturbance>) -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    put_node(&cluster, 1, true).await?;
    put_node(&cluster, 2, true).await?;
    let (mut life, mut queues) = (Life::new(&cluster, 0).await?, Vec::new());
    for step in STEPS {
        let calm = life.take(step, None).await.with_context(|| format!("{step:?}, undisturbed"))?;
        queues.push(sampled(disturbances(&calm), step));
    }
    drop(life);

    let lives = (1..=u16::try_from(queues.iter().map(Vec::len).max().unwrap_or_default())?).map(async |number| {
        let (mut life, mut struck) = (Life::new(&cluster, number).await?, 0);
        for (step, queue) in STEPS.into_iter().zip(&queues) {
            let disturbance = queue.get(usize::from(number) - 1);
            let taken = life.take(step, disturbance).await.with_context(|| format!("{step:?} with {disturbance:?}"))?;
            struck += usize::from(taken.has_struck);
        }
        anyhow::Ok(struck)
    });
    let lived = side_by_side(lives).await?;
    let (struck, tried): (usize, usize) = (lived.iter().sum(), queues.iter().map(Vec::len).sum());
    println!("{struck} of {tried} faults struck");
    // A life may need a few writes fewer than the calm one.
    ensure!(struck * 2 > tried, "only {struck} of {tried} faults struck");
    Ok(())
}
