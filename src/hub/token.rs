//! An invite's token. The hub shows it once.

use secrecy::{ExposeSecret, SecretString};

const PREFIX: &str = "tt_inv_2_";
const INVITE_ID_CHARS: usize = 22;

#[derive(Clone, Debug)]
pub struct Token {
    text: SecretString,
    pub invite_id: String,
}

impl Token {
    pub(super) fn new(text: &str, invite_id: String) -> Token {
        Token { text: text.trim().into(), invite_id }
    }

    /// The second of a token's four parts is its invite's id. `noted_id` stands in when the layout is not that one.
    pub fn parse(stored: &[u8], noted_id: Option<&str>) -> Option<Token> {
        let text = str::from_utf8(stored).ok().map(str::trim).filter(|text| !text.is_empty())?;
        let parts: Vec<&str> = text.strip_prefix(PREFIX).unwrap_or_default().split('.').collect();
        let embedded = match parts[..] {
            [_, id, _, _] if id.len() == INVITE_ID_CHARS => Some(id),
            _ => None,
        };
        Some(Token::new(text, embedded.or(noted_id).filter(|id| !id.is_empty())?.into()))
    }

    pub fn expose(&self) -> &str {
        self.text.expose_secret()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKEN: &str = "tt_inv_2_aHR0cHM6Ly9odWI.q3Jx0mVbT9yK2cWf8LdZ-A.c2VjcmV0.c2VlZA";

    #[test]
    fn the_token_outranks_a_note_of_its_invite() {
        let token = Token::parse(format!("{TOKEN}\n").as_bytes(), Some("stale")).unwrap();
        assert_eq!((token.expose(), token.invite_id.as_str()), (TOKEN, "q3Jx0mVbT9yK2cWf8LdZ-A"));
        assert!(!format!("{token:?}").contains("c2VjcmV0"));
    }

    #[test]
    fn an_api_key_is_not_a_token() {
        assert!(Token::parse(b"twk_abcdef", None).is_none());
    }
}
