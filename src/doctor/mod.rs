//! Examines a live installation from outside. It only reads and makes dry runs.

mod admission;
mod tunnels;

use std::fmt;

use anyhow::Context;
use kube::Client;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    /// Worth knowing, or could not be checked. It does not change the exit code.
    Warning,
    Failed,
}

#[derive(Serialize)]
pub struct Check {
    pub outcome: Outcome,
    subject: String,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
}

impl Check {
    fn new(outcome: Outcome, subject: &str, message: impl Into<String>) -> Self {
        Self { outcome, subject: subject.into(), message: message.into(), help: None }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// A call that failed says nothing about the installation.
    fn unchecked(subject: &str, error: &kube::Error) -> Self {
        let why = match error {
            kube::Error::Api(status) => status.message.clone(),
            other => other.to_string(),
        };
        Self::new(Outcome::Warning, subject, format!("not checked: {why}"))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Messages come from the cluster, and must not steer the terminal.
        let plain = |text: &str| text.replace(char::is_control, " ");
        let mark = match self.outcome {
            Outcome::Ok => "ok",
            Outcome::Warning => "warn",
            Outcome::Failed => "FAIL",
        };
        write!(f, "{mark:4}  {}: {}", self.subject, plain(&self.message))?;
        self.help.iter().try_for_each(|help| write!(f, "\n      fix: {}", plain(help)))
    }
}

pub async fn examine(client: &Client, namespace: &str) -> anyhow::Result<Vec<Check>> {
    let user = crate::cluster::user_name(client).await.context("cannot talk to the API server")?;
    let mut checks = admission::examine(client, namespace, &user).await?;
    checks.extend(tunnels::examine(client).await);
    Ok(checks)
}
