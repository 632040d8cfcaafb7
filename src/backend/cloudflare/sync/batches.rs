//! Sends a zone's changes in batches. A batch is all or nothing, so one that is refused is halved until the cause stands alone.

use std::time::Instant;

use super::context::RecordFaults;
use crate::{
    backend::cloudflare::client::{Account, ApiError, RecordChange, Zone},
    finding::{Code, Fault},
    reconcile::{Refusals, Stop},
};

/// What a free zone takes.
const MAX_CHANGES: usize = 200;
/// Enough to find a few causes. A zone that is full refuses every name, and the rest waits for the next look.
const MAX_REFUSALS: usize = 24;

/// Gives the names that could not be changed.
pub async fn send(
    account: &Account<'_>,
    zone: &Zone,
    changes: Vec<RecordChange>,
    refused: &mut Refusals<String, Fault>,
) -> Result<RecordFaults, ApiError> {
    let (now, mut faults) = (Instant::now(), RecordFaults::new());
    refused.forget_old(now);
    let (mut suspects, others): (Vec<_>, Vec<_>) = changes.into_iter().partition(|it| refused.has(&it.name().into()));
    suspects.retain(|change| {
        let standing = refused.standing(&change.name().into(), now).filter(|_| matches!(change, RecordChange::Put(_)));
        standing.map(|(fault, _)| faults.insert(change.name().into(), fault)).is_none()
    });
    let mut batches: Vec<&[RecordChange]> = others.chunks(MAX_CHANGES).chain(suspects.chunks(1)).rev().collect();
    let mut refusals = Vec::new();
    while let Some(batch) = batches.pop() {
        if let Some(fault) = refusals.get(MAX_REFUSALS) {
            faults.extend(batch.iter().map(|change| (change.name().into(), Fault::clone(fault))));
            continue;
        }
        match account.change_records(zone, batch).await {
            Ok(()) => batch.iter().for_each(|change| refused.forget(&change.name().into())),
            Err(error @ ApiError::Refused { .. }) => {
                let fault = refusal(zone, &error);
                if let [cause] = batch {
                    refused.note(cause.name().into(), fault.clone(), now);
                    faults.insert(cause.name().into(), fault.clone());
                } else {
                    let (first, second) = batch.split_at(batch.len() / 2);
                    batches.extend([second, first]);
                }
                refusals.push(fault);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(faults)
}

pub fn refusal(zone: &Zone, error: &ApiError) -> Fault {
    Fault::new(Code::HostnameRefused, format!("in zone {}, {error}", zone.name), "it is tried again")
}

pub fn not_deleted(name: &str, fault: &Fault) -> Stop {
    Stop::Failed(format!("the DNS record of {name} is still there: {}", fault.message))
}
