//! Reads a refusal of Octavia or Neutron, and puts it in our own words. The answer is never quoted.

use reqwest::StatusCode;
use serde::Deserialize;

use crate::reconcile::Stop;

pub enum Setback {
    /// This one call is refused.
    Refused(Refusal),
    /// No other call to this API would fare better.
    Stopped(Stop),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    NotFound,
    /// Another change is under way, or came first.
    Busy,
    Quota,
    NoAddressLeft,
    NoRouter,
    InUse,
    Unsupported,
    Forbidden,
    /// It was accepted, and then ended in `ERROR`.
    Failed,
    NoAnswer,
    Other(StatusCode),
    /// In neither format, as from a proxy. Its 404 does not say that anything is gone.
    Foreign(StatusCode),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Body {
    Octavia {
        faultstring: String,
    },
    Neutron {
        #[serde(rename = "NeutronError")]
        error: NeutronError,
    },
}

#[derive(Deserialize)]
struct NeutronError {
    #[serde(rename = "type")]
    kind: String,
}

impl Refusal {
    pub fn read(status: StatusCode, body: &[u8]) -> Refusal {
        let words = match serde_json::from_slice(body) {
            Ok(Body::Octavia { faultstring }) => faultstring,
            Ok(Body::Neutron { error }) => error.kind,
            Err(_) => return Refusal::Foreign(status),
        };
        let known = [
            ("Quota", Refusal::Quota),
            ("immutable", Refusal::Busy),
            ("Invalid state", Refusal::Busy),
            ("RevisionNumberConstraintFailed", Refusal::Busy),
            ("IpAddressGenerationFailure", Refusal::NoAddressLeft),
            ("ExternalIpAddressExhausted", Refusal::NoAddressLeft),
            ("No more IP addresses", Refusal::NoAddressLeft),
            ("ExternalGatewayForFloatingIPNotFound", Refusal::NoRouter),
            ("SecurityGroupInUse", Refusal::InUse),
        ];
        let by_status = match status {
            StatusCode::NOT_FOUND => Refusal::NotFound,
            StatusCode::FORBIDDEN => Refusal::Forbidden,
            StatusCode::NOT_IMPLEMENTED => Refusal::Unsupported,
            _ => Refusal::Other(status),
        };
        known.into_iter().find(|(sign, _)| words.contains(sign)).map_or(by_status, |(_, refusal)| refusal)
    }

    /// What is wrong, and the fix.
    pub fn explain(self, operation: &str) -> (String, &'static str) {
        let again = "it is tried again by itself";
        let (why, help) = match self {
            Refusal::NotFound => ("something that it needs does not exist".into(), "check the tunnel's spec"),
            Refusal::Busy => ("another change is under way".into(), again),
            Refusal::Quota => ("the project's quota is spent".into(), "raise it, or free some"),
            Refusal::NoAddressLeft => ("the network has no free address".into(), "free one, or ask the cloud's owner"),
            Refusal::NoRouter => (
                "no router leads from the floating network to the VIP's subnet".into(),
                "add the subnet to a router that has that network as its gateway",
            ),
            Refusal::InUse => ("a port still has it".into(), "take it off that port"),
            Refusal::Unsupported => ("the provider does not support it".into(), "use another provider or algorithm"),
            Refusal::Forbidden => (
                "the credential may not".into(),
                "make one with the roles member and load-balancer_member, and no access rules",
            ),
            Refusal::Failed => {
                ("the last attempt ended in ERROR".into(), "it is tried again; the cloud's log says why")
            }
            Refusal::NoAnswer => ("the last attempt got no answer".into(), again),
            Refusal::Other(status) => {
                (format!("it answers with status {}", status.as_u16()), "the cloud's log says why")
            }
            Refusal::Foreign(status) => {
                (format!("the answer has status {} and is not OpenStack's", status.as_u16()), again)
            }
        };
        (format!("the cloud does not {}: {why}", operation.replace('_', " ")), help)
    }
}

impl Setback {
    /// For a call that the whole pass depends on.
    pub fn stop(self, operation: &str) -> Stop {
        match self {
            Setback::Stopped(stop) => stop,
            Setback::Refused(refusal) => {
                let (message, help) = refusal.explain(operation);
                Stop::Failed(message).with_help(help)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn both_formats_are_read_and_a_proxys_page_is_neither() {
        let octavia = |text: &str| json!({"faultcode": "Client", "faultstring": text, "debuginfo": null}).to_string();
        let neutron = |kind: &str| json!({"NeutronError": {"type": kind, "message": "", "detail": ""}}).to_string();
        let cases = [
            (409, octavia("Load Balancer 1 is immutable and cannot be updated."), Refusal::Busy),
            (409, octavia("Invalid state PENDING_UPDATE of loadbalancer resource 1"), Refusal::Busy),
            (403, octavia("Quota has been met for resources: Listener"), Refusal::Quota),
            (403, octavia("Policy does not allow this request to be performed."), Refusal::Forbidden),
            (409, neutron("OverQuota"), Refusal::Quota),
            (412, neutron("RevisionNumberConstraintFailed"), Refusal::Busy),
            (404, neutron("ExternalGatewayForFloatingIPNotFound"), Refusal::NoRouter),
            (404, neutron("FloatingIPNotFound"), Refusal::NotFound),
            (404, "<h1>Not Found</h1>".into(), Refusal::Foreign(StatusCode::NOT_FOUND)),
        ];
        for (status, body, expected) in cases {
            assert_eq!(Refusal::read(status.try_into().unwrap(), body.as_bytes()), expected, "{body}");
        }
    }
}
