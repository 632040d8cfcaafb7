//! The part of its status that every kind of tunnel has. It is also the record of who holds which route.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Record, record::Decoded};
use crate::{
    api::{AgentRecord, DecodeError, Kind, StatusOnly, TunnelPhase, decode, is_default},
    finding::{Code, list},
};

// With `StoredRoute` it is what the API server holds. The doc comments become the text of `kubectl explain`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(bound = "R: JsonSchema + Serialize")]
pub struct Status<R = Record> {
    /// Follows the Ready condition.
    #[serde(skip_serializing_if = "is_default")]
    pub phase: Option<TunnelPhase>,
    /// How many routes are ready, pending, refused and being withdrawn.
    #[serde(skip_serializing_if = "is_default")]
    pub summary: String,
    /// Every route, with its origin, sources and state. The first source of a route holds it against newcomers.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
    pub routes: Option<Vec<R>>,
    /// Routes that are no longer wanted, but that a pod may still serve. They count as public until they leave this list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
    pub withdrawing: Vec<R>,
    /// The agents whose pods may serve this tunnel.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
    pub agents: Vec<AgentRecord>,
    /// What works and what does not, with the fix.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: i64,
}

impl<R> Default for Status<R> {
    fn default() -> Self {
        Status {
            phase: None,
            summary: String::new(),
            routes: None,
            withdrawing: Vec::new(),
            agents: Vec::new(),
            conditions: Vec::new(),
            observed_generation: 0,
        }
    }
}

impl Status {
    /// From a whole tunnel. `own` are its back end's kinds, which may be among the sources.
    pub fn decode(json: &str, own: &[Kind]) -> Result<Status, DecodeError> {
        let Status { phase, summary, routes, withdrawing, agents, conditions, observed_generation } =
            decode::<StatusOnly<Status<Decoded>>>(json)?.status;
        let read = |routes: Vec<Decoded>| {
            let mut records: Vec<_> = routes.into_iter().map(|it| it.with_sources(own)).collect::<Result<_, _>>()?;
            records.shrink_to_fit();
            Ok(records)
        };
        let (routes, withdrawing) = (routes.map(read).transpose()?, read(withdrawing)?);
        Ok(Status { phase, summary, routes, withdrawing, agents, conditions, observed_generation })
    }

    pub fn routes(&self) -> &[Record] {
        self.routes.as_deref().unwrap_or_default()
    }

    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.type_ == name)
    }

    /// What to say when a withdrawal is late.
    pub fn late_withdrawals(&self) -> Option<String> {
        let mut late = self.withdrawing.iter().filter(|route| route.is_stalled_by(Code::StillPublic)).peekable();
        late.peek()?;
        let still = Record::still(late.clone());
        Some(format!("withdrawn, but {still}: {}; {}", list(late.map(Record::public_name)), self.way_to_stop()))
    }

    /// It holds whatever keeps the old pods alive, since it needs neither the remote side nor a new pod.
    pub fn way_to_stop(&self) -> String {
        if self.withdrawing.iter().any(|route| route.options.balanced.is_some()) {
            return "to stop it now, disable the Service's load balancer in the cloud".into();
        }
        let commands =
            self.agents.iter().map(|it| format!("`kubectl delete deployment {} -n {}`", it.name, it.namespace));
        format!("to stop it now, with all the tunnel's routes until new pods start, run {}", list(commands))
    }
}
