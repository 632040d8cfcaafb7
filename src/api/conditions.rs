//! Condition types, and the reasons that code acts on. All of them are a stable interface.

use k8s_openapi::{
    apimachinery::pkg::apis::meta::v1::{Condition, Time},
    jiff::Timestamp,
};

pub const READY: &str = "Ready";
pub const SERVING: &str = "Serving";
pub const DNS_ENDPOINT_SYNCED: &str = "DNSEndpointSynced";
/// The one condition that is bad when it holds.
pub const TOKEN_EXPIRING_SOON: &str = "TokenExpiringSoon";

pub const SYNCED: &str = "Synced";
pub const API_ERROR: &str = "APIError";
pub const INVALID_CONFIG: &str = "InvalidConfig";
pub const SECRET_CLASH: &str = "SecretClash";
pub const FOREIGN_OBJECT: &str = "ForeignObject";
pub const WITHDRAWAL_LATE: &str = "WithdrawalLate";
pub const AGENT_UNAVAILABLE: &str = "AgentUnavailable";
/// These three pass by themselves.
pub const RECONCILING: &str = "Reconciling";
pub const PENDING: &str = "Pending";
pub const UNAVAILABLE: &str = "Unavailable";

const MAX_MESSAGE_BYTES: usize = 32_768;

/// The conditions of one object, as of one moment and one generation.
pub struct Conditions<'a> {
    pub list: &'a mut Vec<Condition>,
    pub generation: i64,
    pub now: Timestamp,
}

impl Conditions<'_> {
    /// Keeps the transition time unless the status changes, so that a pass with no news writes nothing.
    pub fn set(&mut self, name: &str, holds: bool, reason: &str, message: impl Into<String>) {
        let mut message = message.into();
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        let mut condition = Condition {
            type_: name.into(),
            status: if holds { "True" } else { "False" }.into(),
            reason: reason.into(),
            message,
            observed_generation: Some(self.generation),
            last_transition_time: Time(self.now),
        };
        match self.list.iter_mut().find(|old| old.type_ == name) {
            Some(old) => {
                if old.status == condition.status {
                    condition.last_transition_time = old.last_transition_time.clone();
                }
                *old = condition;
            }
            None => self.list.push(condition),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.list.retain(|condition| condition.type_ != name);
    }
}

pub fn is_true(list: &[Condition], name: &str) -> bool {
    list.iter().any(|condition| condition.type_ == name && condition.status == "True")
}

pub fn is_troubled(condition: &Condition) -> bool {
    (condition.status == "True") == (condition.type_ == TOKEN_EXPIRING_SOON)
}

/// Whether a person has to do something about it.
pub fn needs_attention(condition: &Condition) -> bool {
    is_troubled(condition) && ![RECONCILING, PENDING, UNAVAILABLE].contains(&condition.reason.as_str())
}

/// Whether a tunnel is down or stuck. One whose pods serve while a change rolls out is neither.
pub fn is_out_of_service(list: &[Condition]) -> bool {
    list.iter().any(|it| it.type_ == SERVING && is_troubled(it) && it.reason != RECONCILING)
}
