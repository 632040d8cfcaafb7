//! Prints each step as it is taken.

use anyhow::{Context, Result, bail};
use towonel_sandbox::{Output, Sandbox};

pub fn heading(text: &str) {
    println!("\n== {text}");
}

pub fn show(command: &str, output: impl ToString) {
    println!("\n{command}");
    output.to_string().lines().for_each(|line| println!("  {line}"));
}

pub fn expect(text: &str, parts: &[&str]) -> Result<()> {
    match parts.iter().find(|part| !text.contains(**part)) {
        Some(part) => bail!("expected {part:?} in:\n{text}"),
        None => Ok(()),
    }
}

pub async fn kubectl(sandbox: &Sandbox, arguments: &str) -> Result<Output> {
    let output = sandbox.kubectl(arguments).await?;
    show(&format!("$ kubectl {arguments}"), &output);
    Ok(output)
}

pub async fn until_ready(sandbox: &Sandbox, object: &str) -> Result<()> {
    let ready = r"jsonpath={.metadata.annotations.towonel\.io/status}=Ready";
    let waited = sandbox.kubectl(&format!("wait -n demo {object} --timeout=90s --for={ready}")).await?;
    show(&format!("$ kubectl wait -n demo {object} --for='{ready}'"), &waited);
    waited.ok().map(drop).with_context(|| sandbox.operator.log_tail())
}
