//! Reads a refusal in either of Headscale's formats, and a version, and puts them in our own words.

use reqwest::StatusCode;
use serde::Deserialize;

use crate::reconcile::Stop;

const OLDEST: (u32, u32) = (0, 28);
const OUTDATED: &str = "OutdatedServer";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    NotFound,
    NameTaken,
    HasNodes,
    BadTag,
    Other(StatusCode),
    /// In neither format, as from a proxy. Its 404 does not say that anything is gone.
    Foreign(StatusCode),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Body {
    /// Up to 0.29, where nearly every refusal has the status 500.
    Grpc {
        #[serde(rename = "code")]
        _code: u8,
        message: String,
    },
    /// RFC 9457, from 0.30.
    Problem {
        #[serde(rename = "status")]
        _status: u16,
        detail: String,
        #[serde(default)]
        errors: Vec<Cause>,
    },
}

#[derive(Deserialize)]
struct Cause {
    message: String,
}

impl Refusal {
    pub fn read(status: StatusCode, body: &[u8]) -> Refusal {
        let words = match serde_json::from_slice(body) {
            Ok(Body::Grpc { message, .. }) => message,
            Ok(Body::Problem { detail, errors, .. }) => {
                errors.into_iter().fold(detail, |all, it| all + ": " + &it.message)
            }
            Err(_) => return Refusal::Foreign(status),
        };
        let known = [
            ("node(s) found", Refusal::HasNodes),
            ("UNIQUE constraint", Refusal::NameTaken),
            ("duplicate key", Refusal::NameTaken),
            ("already exists", Refusal::NameTaken),
            // In lower case. A route that the server lacks is `Not Found`.
            ("not found", Refusal::NotFound),
            ("tag", Refusal::BadTag),
        ];
        known.into_iter().find(|(sign, _)| words.contains(sign)).map_or(Refusal::Other(status), |(_, refusal)| refusal)
    }

    pub fn why(self) -> String {
        match self {
            Refusal::NotFound => "it has no such user, key or node".into(),
            Refusal::NameTaken => "it has a user of that name".into(),
            Refusal::HasNodes => "the user still has nodes".into(),
            Refusal::BadTag => "it does not take one of the tags".into(),
            Refusal::Other(status) => format!("it answers with status {}, and its log says why", status.as_u16()),
            Refusal::Foreign(status) => format!(
                "the answer has status {} and is not Headscale's; check spec.url, and that a proxy lets /api/v1 through",
                status.as_u16()
            ),
        }
    }
}

/// The release that `/version` tells of. Only its numbers are kept.
pub fn release(status: StatusCode, body: &[u8]) -> Result<String, Stop> {
    #[derive(Deserialize)]
    struct Told {
        version: String,
    }
    let needed = format!("{}.{} or later", OLDEST.0, OLDEST.1);
    if status.is_server_error() {
        return Err(Stop::Failed(format!("the Headscale server answers with status {}", status.as_u16())));
    }
    let Ok(Told { version }) = serde_json::from_slice(body) else {
        let message = format!(
            "the server tells no version at /version (status {}), as Headscale before 0.27 does not; \
             upgrade it to {needed}, or correct spec.url",
            status.as_u16()
        );
        return Err(Stop::Blocked(OUTDATED, message));
    };
    let mut numbers = version.trim_start_matches('v').split(['.', '-', '+']).map(|part| part.parse::<u32>().ok());
    match [(); 3].map(|()| numbers.next().flatten()) {
        // Go calls a build from a checkout with no tags v0.0.0.
        [Some(major), Some(minor), Some(patch)] if (major, minor) != (0, 0) => match (major, minor) < OLDEST {
            true => Err(Stop::Blocked(
                OUTDATED,
                format!(
                    "the server is Headscale {major}.{minor}.{patch}, which cannot expire a key by its id; upgrade it to {needed}"
                ),
            )),
            false => Ok(format!("{major}.{minor}.{patch}")),
        },
        _ => Ok("unreleased".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_formats_are_read_and_a_proxys_page_is_neither() {
        let problem = |status: u16, detail: &str, cause: &str| {
            let body =
                serde_json::json!({"title": "x", "status": status, "detail": detail, "errors": [{"message": cause}]});
            (status, body.to_string())
        };
        let grpc = |status: u16, message: &str| {
            (status, serde_json::json!({"code": 2, "message": message, "details": []}).to_string())
        };
        let taken = "creating user: constraint failed: UNIQUE constraint failed: users.name (2067)";
        let cases = [
            (grpc(500, taken), Refusal::NameTaken),
            (problem(409, "creating user", taken), Refusal::NameTaken),
            (grpc(500, "user not empty: node(s) found"), Refusal::HasNodes),
            (problem(400, "deleting user", "user not empty: node(s) found"), Refusal::HasNodes),
            (grpc(500, "user not found"), Refusal::NotFound),
            (problem(404, "deleting user", "user not found"), Refusal::NotFound),
            ((404, r#"{"title":"Not Found","status":404,"detail":"node not found"}"#.into()), Refusal::NotFound),
            (grpc(400, "tag should be lowercase"), Refusal::BadTag),
            (grpc(404, "Not Found"), Refusal::Other(StatusCode::NOT_FOUND)),
            ((404, "<h1>page not found</h1>".into()), Refusal::Foreign(StatusCode::NOT_FOUND)),
            ((404, r#"{"message":"route not found"}"#.into()), Refusal::Foreign(StatusCode::NOT_FOUND)),
        ];
        for ((status, body), expected) in cases {
            assert_eq!(Refusal::read(status.try_into().unwrap(), body.as_bytes()), expected, "{body}");
        }
    }

    #[test]
    fn a_server_that_is_too_old_is_named() {
        let cases = [
            (200, r#"{"version":"v0.29.2"}"#, r#"Ok("0.29.2")"#),
            (200, r#"{"version":"v0.28.0-beta.1+dirty"}"#, r#"Ok("0.28.0")"#),
            (200, r#"{"version":"1.0.0"}"#, r#"Ok("1.0.0")"#),
            (200, r#"{"version":"dev <secret>"}"#, r#"Ok("unreleased")"#),
            (200, r#"{"version":"v0.0.0-20260721080706-f20f1f12"}"#, r#"Ok("unreleased")"#),
            (
                200,
                r#"{"version":"v0.27.1"}"#,
                "is Headscale 0.27.1, which cannot expire a key by its id; upgrade it to 0.28",
            ),
            (200, "<html>secret</html>", "tells no version at /version (status 200), as Headscale before 0.27"),
            (502, "secret", "Failed(\"the Headscale server answers with status 502"),
        ];
        for (status, body, expected) in cases {
            let told = format!("{:?}", release(status.try_into().unwrap(), body.as_bytes()));
            assert!(told.contains(expected) && !told.contains("secret"), "{told}");
        }
    }
}
