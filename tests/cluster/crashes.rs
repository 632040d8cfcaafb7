//! The operator is killed after each of its writes, or goes on without the answer.

use towonel_sandbox::Trap;

use crate::faults::*;
use crate::support::*;

/// How many status writes a rollout takes depends on timing.
const SPARE_WRITES: usize = 2;

fn at_every_write(writes: usize) -> Vec<Disturbance> {
    let traps = [Trap::StopAfterAnswer, Trap::StopBeforeAnswer, Trap::LoseAnswer];
    (1..=writes + SPARE_WRITES).flat_map(|nth| traps.map(|trap| Disturbance::Write(nth, trap))).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_from_creation_to_deletion() -> Result<()> {
    sweep(FRESH_LIFE, |step| at_every_write(step.writes)).await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_through_a_takeover() -> Result<()> {
    sweep(INHERITED_LIFE, |step| at_every_write(step.writes)).await
}
