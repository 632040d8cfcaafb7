//! Tells our join keys from others', and decides when one is replaced.
//!
//! A key has no field for a note, so the microseconds of its expiry are the mark. By them a key whose answer never
//! arrived is found again, with nothing written beforehand.

use k8s_openapi::{
    apimachinery::pkg::apis::meta::v1::MicroTime,
    jiff::{SignedDuration, Timestamp},
};

use crate::{
    backend::headscale::client::{Id, Key, KeyRequest},
    model::naming::short_hash,
};

/// Between this clock and that of an earlier leader.
const SKEW: SignedDuration = SignedDuration::from_mins(1);

/// One resource's keys.
#[derive(Clone, Copy)]
pub struct Keyring<'a> {
    pub uid: &'a str,
    /// Absent when the server has no user of its name.
    pub user: Option<Id>,
    /// The key in its Secret, or empty.
    pub stored: &'a str,
}

pub struct Wish<'a> {
    pub reusable: bool,
    pub ephemeral: bool,
    pub tags: &'a [String],
    pub lifetime: SignedDuration,
}

#[derive(Debug, PartialEq)]
pub enum Standing {
    Fresh {
        expires: Timestamp,
    },
    /// It was for one node, and that has joined.
    Spent,
    /// It may serve until the next is stored.
    Due,
    /// There is none, or it is not what is asked for.
    Unfit,
}

impl Keyring<'_> {
    pub fn request<'w>(&self, user: Id, wish: &Wish<'w>, now: Timestamp) -> KeyRequest<'w> {
        let expiration = MicroTime(self.marked(now.saturating_add(wish.lifetime).unwrap_or(now)));
        KeyRequest { user, reusable: wish.reusable, ephemeral: wish.ephemeral, expiration, acl_tags: wish.tags }
    }

    /// Any two signs will do. The mark is lost in a restore, the user by a rename, and the Secret in many ways.
    pub fn owns(&self, key: &Key) -> bool {
        let is_marked = key.expiration.as_ref().is_some_and(|end| end.0 == self.marked(end.0));
        let signs = [is_marked, self.user.is_some_and(|user| key.is_of(user)), key.is_shown_for(self.stored)];
        signs.into_iter().filter(|sign| *sign).count() >= 2
    }

    pub fn standing(&self, keys: &[Key], wish: &Wish, now: Timestamp) -> Standing {
        let fits = |key: &&Key| {
            self.user.is_some_and(|user| key.is_of(user))
                && (key.reusable, key.ephemeral) == (wish.reusable, wish.ephemeral)
                && key.acl_tags.iter().all(|tag| wish.tags.contains(tag))
                && wish.tags.iter().all(|tag| key.acl_tags.contains(tag))
        };
        let is_in_time = |end: &Timestamp| wish.renewal(*end) > now && end.duration_since(now) <= wish.lifetime + SKEW;
        match keys.iter().find(|key| key.is_shown_for(self.stored)).filter(fits) {
            Some(key) if key.is_spent() => Standing::Spent,
            Some(Key { expiration: Some(MicroTime(end)), .. }) if is_in_time(end) => Standing::Fresh { expires: *end },
            Some(_) => Standing::Due,
            None => Standing::Unfit,
        }
    }

    /// PostgreSQL keeps nothing finer than microseconds. They are never 0, as a person's would be.
    fn marked(&self, time: Timestamp) -> Timestamp {
        let hash = short_hash(&format!("{} {}", self.uid, time.as_second()), 7);
        let micros = i32::from_str_radix(&hash, 16).unwrap_or_default() % 999_999 + 1;
        Timestamp::new(time.as_second(), micros * 1000).unwrap_or_default()
    }
}

impl Wish<'_> {
    pub fn renewal(&self, expires: Timestamp) -> Timestamp {
        expires.saturating_sub(self.lifetime / 3).unwrap_or(expires)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::headscale::client::User;

    const STORED: &str = "hskey-auth-aaaaaaaaaaaa-secret";
    const WISH: Wish = Wish { reusable: false, ephemeral: false, tags: &[], lifetime: SignedDuration::from_hours(3) };

    fn id(number: u8) -> Id {
        number.to_string().try_into().unwrap()
    }

    fn hour(hour: i64) -> Timestamp {
        Timestamp::from_second(1_800_000_000 + hour * 3600).unwrap()
    }

    fn listed(uid: &str, user: u8, start: &str) -> Key {
        let request = Keyring { uid, user: None, stored: "" }.request(id(user), &WISH, hour(0));
        let user = Some(User { id: id(user), name: String::new(), display_name: String::new() });
        Key { key: start.into(), user, expiration: Some(request.expiration), ..Key::default() }
    }

    #[test]
    fn a_key_is_ours_by_two_of_three_signs() {
        let (ring, own, other) = (
            Keyring { uid: "us", user: Some(id(1)), stored: STORED },
            "hskey-auth-aaaaaaaaaaaa-***",
            "hskey-auth-b-***",
        );
        let cases = [
            ("never stored", listed("us", 1, other), true),
            ("restored", listed("before", 1, own), true),
            ("of a renamed user", listed("us", 2, own), true),
            ("another resource's", listed("them", 1, other), false),
            ("copied into our Secret", listed("them", 2, own), false),
            ("masked whole", listed("them", 1, "***"), false),
            ("a person's", Key { expiration: Some(MicroTime(hour(3))), ..listed("us", 1, other) }, false),
        ];
        for (what, key, is_ours) in cases {
            assert_eq!(ring.owns(&key), is_ours, "{what}");
        }
    }

    #[test]
    fn a_key_is_replaced_when_it_is_old_or_not_as_asked_but_not_when_it_was_used() {
        let ring = Keyring { uid: "us", user: Some(id(1)), stored: STORED };
        let key = || listed("us", 1, "hskey-auth-aaaaaaaaaaaa-***");
        let fresh = || Standing::Fresh { expires: key().expiration.unwrap().0 };
        let tags = ["tag:a".to_owned()];
        let cases = [
            (key(), WISH, 1, fresh()),
            (key(), Wish { lifetime: SignedDuration::from_hours(7), ..WISH }, 1, Standing::Due),
            (key(), Wish { lifetime: SignedDuration::from_hours(1), ..WISH }, 1, Standing::Due),
            (key(), WISH, 3, Standing::Due),
            (key(), Wish { tags: &tags, ..WISH }, 1, Standing::Unfit),
            (Key { acl_tags: tags.to_vec(), ..key() }, WISH, 1, Standing::Unfit),
            (key(), Wish { ephemeral: true, ..WISH }, 1, Standing::Unfit),
            (Key { used: true, ..key() }, WISH, 9, Standing::Spent),
            (Key { used: true, reusable: true, ..key() }, Wish { reusable: true, ..WISH }, 1, fresh()),
            (listed("us", 2, "hskey-auth-aaaaaaaaaaaa-***"), WISH, 1, Standing::Unfit),
            (listed("us", 1, "hskey-auth-b-***"), WISH, 1, Standing::Unfit),
        ];
        for (index, (key, wish, now, expected)) in cases.into_iter().enumerate() {
            assert_eq!(ring.standing(&[key], &wish, hour(now)), expected, "case {index}");
        }
    }
}
