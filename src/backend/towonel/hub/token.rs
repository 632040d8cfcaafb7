//! An invite's token. The hub shows it once.

use secrecy::{ExposeSecret, SecretString};

use crate::model::naming::short_hash;

const PREFIX: &str = "tt_inv_2_";
const PREFIX_OF_ANY_VERSION: &str = "tt_inv_";
/// After the hub's address: the invite's id, its secret and the tenant's seed, in unpadded base64url.
const PART_CHARS: [usize; 3] = [22, 43, 43];

#[derive(Clone, Debug)]
pub struct Token {
    text: SecretString,
    pub invite_id: String,
}

impl Token {
    pub(super) fn new(text: &str, invite_id: String) -> Token {
        Token { text: text.trim().into(), invite_id }
    }

    /// Nothing for a damaged token. `noted_id` stands in for the invite's id in a later version's layout.
    pub fn parse(stored: &[u8], noted_id: Option<&str>) -> Option<Token> {
        let text = str::from_utf8(stored).ok()?.trim();
        let invite_id = match text.strip_prefix(PREFIX).map(|rest| rest.split('.').collect::<Vec<_>>()).as_deref() {
            Some(&[_, id, secret, seed]) if [id, secret, seed].map(str::len) == PART_CHARS => id,
            Some(_) => return None,
            None => noted_id.filter(|id| !id.is_empty() && text.starts_with(PREFIX_OF_ANY_VERSION))?,
        };
        Some(Token::new(text, invite_id.into()))
    }

    /// It gives nothing away, since a token is mostly random.
    pub fn hash(&self) -> String {
        short_hash(self.expose(), 16)
    }

    pub fn expose(&self) -> &str {
        self.text.expose_secret()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKEN: &str = "tt_inv_2_aHR0cHM6Ly9odWI.q3Jx0mVbT9yK2cWf8LdZ-A.\
        c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2U.c2VlZHNlZWRzZWVkc2VlZHNlZWRzZWVkc2VlZHNlZWQ";

    #[test]
    fn the_token_outranks_a_note_of_its_invite() {
        let token = Token::parse(format!("{TOKEN}\n").as_bytes(), Some("stale")).unwrap();
        assert_eq!((token.expose(), token.invite_id.as_str()), (TOKEN, "q3Jx0mVbT9yK2cWf8LdZ-A"));
        assert!(!format!("{token:?}").contains("c2VjcmV0"));
    }

    #[test]
    fn a_note_of_the_invite_makes_no_token_of_other_text() {
        for text in ["twk_abcdef", "changeme", "", &TOKEN[..TOKEN.len() - 9], &TOKEN[..40]] {
            assert!(Token::parse(text.as_bytes(), Some("noted")).is_none(), "{text}");
        }
        assert_eq!(Token::parse(b"tt_inv_3_later", Some("noted")).unwrap().invite_id, "noted");
    }
}
