//! What the operator wrote, from the API server's audit log.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::time::SystemTime;

use anyhow::Result;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use serde::Deserialize;

use super::Cluster;

/// One create, update, patch or delete by the operator's user, whether or not it changed anything.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub verb: String,
    /// The plural, with any subresource: `services`, `towoneltunnels/status`.
    pub resource: String,
    pub namespace: String,
    pub name: String,
    pub code: u64,
}

impl Cluster {
    /// The operator's writes since this cluster was handed out, oldest first.
    pub fn writes(&self) -> Result<Vec<Write>> {
        self.writes_since(self.handed_out)
    }

    /// The writes of an operator that was started after `start`, but for those that every start makes.
    pub fn changes_since(&self, start: SystemTime) -> Result<Vec<Write>> {
        let mut writes = self.writes_since(start)?;
        writes.retain(|write| !write.resource.ends_with("webhookconfigurations"));
        // An Event's name follows from its text, so one that is there already is refused.
        writes.retain(|write| (write.resource.as_str(), write.code) != ("events", 409));
        Ok(writes)
    }

    fn writes_since(&self, start: SystemTime) -> Result<Vec<Write>> {
        let mut file = File::open(self.folder.join("audit.log"))?;
        file.seek(SeekFrom::Start(self.audit_start))?;
        let mut log = String::new();
        file.read_to_string(&mut log)?;
        received_since(&log, start)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    verb: String,
    #[serde(default)]
    object_ref: ObjectRef,
    #[serde(default)]
    response_status: ResponseStatus,
    request_received_timestamp: MicroTime,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ObjectRef {
    resource: String,
    subresource: String,
    namespace: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResponseStatus {
    code: u64,
}

/// A call is logged when it ends, which for the last one of a killed operator can be during the next test.
fn received_since(log: &str, start: SystemTime) -> Result<Vec<Write>> {
    let mut writes = Vec::new();
    // The last line may be half written.
    for line in log.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        let Event { verb, object_ref, response_status, request_received_timestamp } = serde_json::from_str(line)?;
        let ObjectRef { resource, subresource, namespace, name } = object_ref;
        // Asking "who am I?" is a create that stores nothing.
        if SystemTime::from(request_received_timestamp.0) >= start && !resource.starts_with("selfsubject") {
            let resource = format!("{resource}/{subresource}").trim_end_matches('/').into();
            writes.push(Write { verb, resource, namespace, name, code: response_status.code });
        }
    }
    Ok(writes)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::json;

    use super::*;

    #[test]
    fn a_write_counts_from_when_it_arrived_however_late_it_is_logged() {
        let line = |name: &str, second: u8| {
            let received = format!("1970-01-01T00:00:0{second}.000000Z");
            json!({"verb": "patch", "objectRef": {"name": name}, "requestReceivedTimestamp": received})
        };
        let log = format!("{}\n{}\n{{\"verb\": \"pa", line("new", 3), line("old", 1));
        let writes = received_since(&log, SystemTime::UNIX_EPOCH + Duration::from_secs(2)).unwrap();
        assert_eq!(Vec::from_iter(writes.into_iter().map(|write| write.name)), ["new"]);
    }
}
