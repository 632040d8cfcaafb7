//! What the operator wrote, from the API server's audit log.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use anyhow::Result;
use serde_json::Value;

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
        let mut file = File::open(self.folder.join("audit.log"))?;
        file.seek(SeekFrom::Start(self.audit_start))?;
        let mut log = String::new();
        file.read_to_string(&mut log)?;
        // The last line may be half written.
        let events = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let writes = events.map(|event| {
            let text = |pointer| event.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
            let resource = format!("{}/{}", text("/objectRef/resource"), text("/objectRef/subresource"));
            Write {
                verb: text("/verb").into(),
                resource: resource.trim_end_matches('/').into(),
                namespace: text("/objectRef/namespace").into(),
                name: text("/objectRef/name").into(),
                code: event["responseStatus"]["code"].as_u64().unwrap_or_default(),
            }
        });
        // Asking "who am I?" is a create that stores nothing.
        Ok(writes.filter(|write| !write.resource.starts_with("selfsubject")).collect())
    }
}
