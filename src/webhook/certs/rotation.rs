//! The order of a certificate change that no API server notices: trust the new CA, wait, serve
//! the new certificate, wait, distrust the old CA. No I/O, and the time is passed in.

use std::collections::{BTreeSet, HashMap};

use time::{Duration, OffsetDateTime};

use super::x509::{Certificate, Identity};

/// For every API server to see a new `caBundle`.
const SETTLE: Duration = Duration::seconds(5);
/// For every other replica to stop serving under a CA that this one has no use for.
const OVERLAP: Duration = Duration::minutes(10);

#[derive(Default)]
pub struct Rotation {
    serving: Option<Identity>,
    /// The next certificate, and since when `caBundle` has trusted it.
    waiting: Option<(Certificate, OffsetDateTime)>,
    unneeded_since: HashMap<Certificate, OffsetDateTime>,
}

impl Rotation {
    pub fn serving(&self) -> Option<&Identity> {
        self.serving.as_ref()
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }

    /// What `caBundle` should hold, in an order that all replicas agree on.
    pub fn bundle(&mut self, stored: &[Certificate], next: &Identity, now: OffsetDateTime) -> Vec<Certificate> {
        let needed = self.serving.iter().chain([next]).flat_map(|identity| &identity.roots);
        let mut bundle: Vec<_> = needed.cloned().collect();
        self.unneeded_since.retain(|ca, _| stored.contains(ca) && !bundle.contains(ca));
        for ca in stored {
            if !bundle.contains(ca) && now - *self.unneeded_since.entry(ca.clone()).or_insert(now) < OVERLAP {
                bundle.push(ca.clone());
            }
        }
        bundle.retain(|ca| !ca.expired(now));
        bundle.sort_by(|a, b| (a.not_before, a.der.as_ref()).cmp(&(b.not_before, b.der.as_ref())));
        bundle.dedup();
        bundle
    }

    /// Moves to `next` once `bundle` has trusted it for a while, or at once if there is nothing to
    /// lose. Fails if `bundle` does not trust it, and then keeps a certificate that works.
    pub fn advance(
        &mut self,
        next: Identity,
        bundle: &[Certificate],
        names: &BTreeSet<String>,
        now: OffsetDateTime,
    ) -> anyhow::Result<()> {
        let verify = |identity: &Identity| names.iter().try_for_each(|name| identity.verify(bundle, name, now));
        let verdict = verify(&next);
        let waiting = self.waiting.take().filter(|(leaf, _)| *leaf == next.leaf);
        let works = self.serving.as_ref().is_some_and(|old| old.leaf != next.leaf && verify(old).is_ok());
        let since = waiting.map_or(now, |(_, since)| since);
        if !works || (verdict.is_ok() && now - since >= SETTLE) {
            self.serving = Some(next);
        } else if verdict.is_ok() {
            self.waiting = Some((next.leaf, since));
        }
        verdict
    }
}

#[cfg(test)]
mod tests {
    use super::super::authority::Authority;
    use super::super::authority::tests::{day, names};
    use super::*;

    fn identity() -> Identity {
        Authority::generate(None, day(0)).unwrap().issue(&names(), day(0)).unwrap()
    }

    /// One round of a replica, `seconds` in. Returns what it then serves.
    fn round(replica: &mut Rotation, stored: &mut Vec<Certificate>, next: &Identity, seconds: i64) -> Certificate {
        let now = day(0) + Duration::seconds(seconds);
        *stored = replica.bundle(stored, next, now);
        replica.advance(next.clone(), stored, &names(), now).unwrap();
        replica.serving().unwrap().leaf.clone()
    }

    #[test]
    fn a_new_ca_is_trusted_before_it_is_used_and_the_old_one_long_after() {
        let (old, new) = (identity(), identity());
        let (mut replica, mut stored) = (Rotation::default(), Vec::new());
        assert_eq!(round(&mut replica, &mut stored, &old, 0), old.leaf);
        assert_eq!((round(&mut replica, &mut stored, &new, 10), stored.len()), (old.leaf, 2));
        assert_eq!(round(&mut replica, &mut stored, &new, 15), new.leaf);
        round(&mut replica, &mut stored, &new, 20);
        round(&mut replica, &mut stored, &new, 619);
        assert_eq!(stored.len(), 2);
        round(&mut replica, &mut stored, &new, 620);
        assert_eq!(stored, new.roots);
    }

    #[test]
    fn replicas_whose_files_differ_agree_on_one_bundle_even_after_a_wipe() {
        let (old, new) = (identity(), identity());
        let (mut behind, mut ahead, mut stored) = (Rotation::default(), Rotation::default(), Vec::new());
        for second in [0, 60] {
            stored.clear();
            round(&mut behind, &mut stored, &old, second);
            round(&mut ahead, &mut stored, &new, second);
            let agreed = stored.clone();
            round(&mut behind, &mut stored, &old, second);
            assert_eq!((&stored, stored.len()), (&agreed, 2));
        }
    }

    #[test]
    fn a_certificate_for_the_wrong_name_does_not_replace_one_that_works() {
        let (mut replica, mut stored, good) = (Rotation::default(), Vec::new(), identity());
        round(&mut replica, &mut stored, &good, 0);
        let elsewhere = BTreeSet::from(["elsewhere.svc".to_owned()]);
        let wrong = Authority::generate(None, day(0)).unwrap().issue(&elsewhere, day(0)).unwrap();
        for now in [day(1), day(2)] {
            stored = replica.bundle(&stored, &wrong, now);
            let fault = replica.advance(wrong.clone(), &stored, &names(), now).unwrap_err();
            assert!(fault.to_string().contains("not valid for name"), "{fault}");
        }
        assert_eq!(replica.serving().unwrap().leaf, good.leaf);
    }
}
