//! Writes an agent's Deployment, unless a rollout must finish first or someone keeps undoing the write.

use std::time::{Duration, Instant};

use k8s_openapi::{
    api::apps::v1::{Deployment, DeploymentSpec},
    jiff::Timestamp,
};

use super::{
    Driver, Leader, Pass, Place, Store, StoreError,
    budget::BudgetWrites,
    metadata::{annotation, id_of},
    pace::{Pace, Repeats, WRITE_UNDONE, undone},
    rolled::{Told, tell_owner, why_rolled},
    rollout::Rollout,
};
use crate::{
    api::{Kind, Meta, NamespacedName, PodSettings},
    model::naming::short_hash,
    render::remove_written,
};

/// A hash of the spec that we wrote, and the generation that the write made. Any edit by hand raises the generation.
const RENDERED: &str = "towonel.io/rendered";

/// The recent writes to one Deployment.
#[derive(Default)]
pub struct DeploymentWrites {
    pace: Pace,
    specs: Repeats,
    edits: Repeats,
    /// The hash of our spec, and one of what the API server made of it, without the count of pods.
    settled: Option<(String, String)>,
    budget: BudgetWrites,
}

/// A Deployment as it should be.
pub struct Wanted<'a> {
    pub deployment: Deployment,
    pub pods: &'a PodSettings,
    /// What differs between two versions, where the back end can say it better than by their fields.
    pub explain: fn(&Deployment, &Deployment) -> Option<String>,
}

impl<'a> Wanted<'a> {
    pub fn new(deployment: Deployment, pods: &'a PodSettings) -> Wanted<'a> {
        Wanted { deployment, pods, explain: |_, _| None }
    }
}

/// What becomes of a Deployment's spec.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    Current,
    Write {
        interrupts: bool,
    },
    /// A rollout must finish first.
    Queued(Duration),
    /// Someone keeps undoing this very spec.
    Undone(Duration),
}

impl DeploymentWrites {
    fn turn(&self, live: &Deployment, hash: &str, rollout: &Rollout, now: Instant) -> Turn {
        let interrupts = *rollout == Rollout::Progressing;
        // The API server fills in defaults, so comparing specs cannot show that nothing changed.
        if annotation(&live.metadata, RENDERED) == Some(&mark(hash, live.metadata.generation.unwrap_or_default())) {
            return Turn::Current;
        }
        match (self.specs.wait(hash, now), self.pace.wait(now).filter(|_| interrupts)) {
            (Some(wait), _) => Turn::Undone(wait),
            (None, Some(wait)) => Turn::Queued(wait),
            (None, None) => Turn::Write { interrupts },
        }
    }

    fn took(&mut self, turn: Turn, hash: &str, rollout: &Rollout, now: Instant) {
        match turn {
            Turn::Current if *rollout == Rollout::Finished => self.pace = Pace::default(),
            Turn::Write { interrupts } => {
                self.pace.begin(interrupts, now);
                self.specs.wrote(hash, now);
            }
            Turn::Current | Turn::Queued(_) | Turn::Undone(_) => {}
        }
    }

    /// Gives the Deployment as it is afterwards.
    pub async fn ensure(
        &mut self,
        leader: &Leader<'_>,
        Wanted { deployment: mut desired, pods, explain }: Wanted<'_>,
        time: Timestamp,
    ) -> Result<(Deployment, Turn), StoreError> {
        let (hash, now) = (hash_of(&desired.spec), Instant::now());
        desired.metadata.annotations.get_or_insert_default().insert(RENDERED.into(), mark(&hash, 1));
        let (mut turn, mut before) = (Turn::Write { interrupts: false }, None);
        let sync = |live: &mut Deployment, desired: &mut Deployment| {
            // No autoscaler goes to zero, and someone who does that by hand should find the pods put back.
            let scaled = replicas(live).filter(|count| pods.replicas.is_none() && *count > 0);
            let is_only_scaled = scaled.is_some() && self.settled == Some((hash.clone(), unscaled_hash(live)));
            turn = if is_only_scaled { Turn::Current } else { self.turn(live, &hash, &Rollout::of(live, time), now) };
            if let Turn::Write { .. } = turn {
                before = Some(live.clone());
                // With another's count in it, the spec must not pass for ours once a count is set.
                let mark = if scaled.is_some_and(|count| Some(count) != replicas(desired)) { "scaled" } else { &hash };
                desired.spec.iter_mut().for_each(|spec| spec.replicas = scaled.or(spec.replicas));
                replace_spec(live, desired, mark);
            } else {
                desired.metadata.annotations = None;
            }
        };
        let live = leader.store.ensure(desired, sync).await?;
        if matches!(turn, Turn::Current | Turn::Write { .. }) && pods.replicas.is_none() {
            self.settled = Some((hash.clone(), unscaled_hash(&live)));
        }
        self.took(turn, &hash, &Rollout::of(&live, time), now);
        if let Some(why) = before.and_then(|before| why_rolled(&before, &live, explain)) {
            tell_owner(leader, &live, Told::Rolled(&why)).await;
        }
        let budgeted = self.budget.ensure(&leader.store, &live, pods.disruption_budget.as_ref()).await;
        if let Some(error) = budgeted.err().filter(|_| pods.disruption_budget.is_some()) {
            tell_owner(leader, &live, Told::NoBudget(&error)).await;
        }
        Ok((live, turn))
    }

    /// Changes the live Deployment in place.
    pub async fn edit(
        &mut self,
        store: &Store,
        id: &NamespacedName,
        edit: Edit<'_>,
        time: Timestamp,
    ) -> Result<Edited, StoreError> {
        let (place, now) = (Place::of::<Deployment>(id), Instant::now());
        let Some(mut deployment) = store.get::<Deployment>(&place).await? else { return Ok(Edited::Absent) };
        let interrupts = !edit.is_urgent && Rollout::of(&deployment, time) == Rollout::Progressing;
        if let Some(wait) = self.pace.wait(now).filter(|_| interrupts).or(self.edits.wait(&edit.name, now)) {
            return Ok(Edited::Waits(wait));
        }
        (edit.change)(&mut deployment);
        let deployment = store.replace(&place, &deployment).await?;
        self.pace.begin(interrupts, now);
        self.edits.wrote(&edit.name, now);
        Ok(Edited::Written(deployment))
    }
}

pub struct Edit<'a> {
    /// Tells it from other edits.
    pub name: String,
    /// It waits for no rollout.
    pub is_urgent: bool,
    pub change: &'a dyn Fn(&mut Deployment),
}

pub enum Edited {
    Absent,
    Waits(Duration),
    Written(Box<Deployment>),
}

/// Asks for a pass when a write that had to wait is due. `owner` gets the Event if the write is being undone.
pub async fn follow_up<D: Driver>(pass: &mut Pass<'_, D>, turn: Turn, kind: Kind, owner: &Meta) {
    if let Turn::Undone(_) = turn {
        let message = undone(&format!("Deployment {}", owner.id));
        pass.leader.events.warn(&owner.id.of_kind(kind), &owner.uid, WRITE_UNDONE, &message).await;
    }
    if let Turn::Queued(wait) | Turn::Undone(wait) = turn {
        pass.again_in(wait);
    }
}

fn hash_of(spec: &Option<DeploymentSpec>) -> String {
    short_hash(&serde_json::to_string(spec).unwrap_or_default(), 16)
}

fn unscaled_hash(deployment: &Deployment) -> String {
    hash_of(&deployment.spec.clone().map(|spec| DeploymentSpec { replicas: None, ..spec }))
}

fn replicas(deployment: &Deployment) -> Option<i32> {
    deployment.spec.as_ref()?.replicas
}

fn mark(hash: &str, generation: i64) -> String {
    format!("{hash}/{generation}")
}

fn replace_spec(live: &mut Deployment, desired: &mut Deployment, hash: &str) {
    tracing::info!(agent = %id_of(&live.metadata), "updating the Deployment");
    let next = mark(hash, live.metadata.generation.unwrap_or_default() + 1);
    desired.metadata.annotations.get_or_insert_default().insert(RENDERED.into(), next);
    // Dropping what `kubectl rollout restart` or a reloader put on the pods would roll them a second time.
    let mut present = live.spec.take().and_then(|spec| spec.template.metadata?.annotations).unwrap_or_default();
    remove_written(&mut present);
    live.spec = desired.spec.take();
    if let Some(wanted) = live.spec.as_mut().and_then(|spec| spec.template.metadata.as_mut()?.annotations.as_mut()) {
        present.append(wanted);
        *wanted = present;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_write_waits_only_for_a_second_interruption_or_for_one_who_undoes_it() {
        let now = Instant::now();
        let live = json!({"metadata": {"generation": 7, "annotations": {RENDERED: "live/7"}}});
        let live: Deployment = serde_json::from_value(live).unwrap();
        let (write, interrupt) = (Turn::Write { interrupts: false }, Turn::Write { interrupts: true });
        let wait = Duration::from_secs(10);
        let cases = [
            (vec![], "live", Rollout::Progressing, Turn::Current),
            (vec![], "new", Rollout::Finished, write),
            (vec![(write, "old")], "new", Rollout::Progressing, interrupt),
            (vec![(interrupt, "old")], "new", Rollout::Progressing, Turn::Queued(wait)),
            (vec![(interrupt, "old")], "new", Rollout::Down, write),
            (vec![(interrupt, "old"), (Turn::Current, "old")], "new", Rollout::Progressing, interrupt),
            (vec![(write, "new"); 2], "new", Rollout::Finished, write),
            (vec![(write, "new"); 3], "new", Rollout::Finished, Turn::Undone(wait)),
        ];
        for (earlier, hash, rollout, expected) in cases {
            let mut writes = DeploymentWrites::default();
            earlier.iter().for_each(|(turn, hash)| writes.took(*turn, hash, &Rollout::Finished, now));
            assert_eq!(writes.turn(&live, hash, &rollout, now), expected, "after {earlier:?}");
        }
    }
}
