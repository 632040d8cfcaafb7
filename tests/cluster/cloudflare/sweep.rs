//! Takes a tunnel through its life once undisturbed, and then many times side by side with a fault at each step.

use towonel_sandbox::Trap;

use super::life::{Disturbance, Life, STEPS, Taken};
use super::site::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_of_crashes_at_each_write_and_each_call() -> Result<()> {
    sweep(|calm| {
        let traps = [Trap::StopBeforeAnswer, Trap::StopAfterAnswer, Trap::LoseAnswer];
        let writes = (1..=calm.writes).flat_map(|nth| traps.map(|trap| Disturbance::Write(nth, trap)));
        writes.chain((1..=calm.calls).map(Disturbance::KillAtCall)).collect()
    })
    .await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_of_faults_at_each_call() -> Result<()> {
    use Fault::*;
    let refusals = [Status(400), Status(403), Status(500), RateLimited(1), Html(200), Html(502), NoRoute];
    let faults = [&refusals[..], &[Disconnect, LoseAnswer, CutOff, Delay(2 * SECOND)]].concat();
    sweep(|calm| {
        (1..=calm.calls).flat_map(|nth| faults.iter().map(move |it| Disturbance::Call(nth, it.clone()))).collect()
    })
    .await
}

/// Tries all the disturbances of each step, or a seeded sample, and prints how many struck.
async fn sweep(disturbances: impl Fn(&Taken) -> Vec<Disturbance>) -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let (mut life, mut calm) = (Life::new(&cluster, "undisturbed").await?, Vec::new());
    for step in STEPS {
        calm.push(life.take(step, None, None).await.with_context(|| format!("{step:?}, undisturbed"))?);
    }
    life.finish().await?;

    let queues = Vec::from_iter(calm.iter().zip(STEPS).map(|(calm, step)| sampled(disturbances(calm), step)));
    let lives = (0..queues.iter().map(Vec::len).max().unwrap_or_default()).map(async |number| {
        let (mut life, mut struck) = (Life::new(&cluster, &format!("life-{number}")).await?, Vec::new());
        for ((step, queue), calm) in STEPS.into_iter().zip(&queues).zip(&calm) {
            let disturbance = queue.get(number);
            let taken = life.take(step, disturbance, Some(&calm.end)).await;
            struck.extend(taken.with_context(|| format!("{step:?} with {disturbance:?}"))?.has_struck.then_some(step));
        }
        life.finish().await.map(|()| struck)
    });
    let lived = side_by_side(lives).await?;
    for ((step, queue), calm) in STEPS.into_iter().zip(&queues).zip(&calm) {
        let struck = lived.iter().flatten().filter(|it| **it == step).count();
        println!(
            "{step:?}: {struck} of {} faults struck, at {} writes and {} calls",
            queue.len(),
            calm.writes,
            calm.calls
        );
        ensure!(struck > 0, "no fault struck in {step:?}");
    }
    Ok(())
}
