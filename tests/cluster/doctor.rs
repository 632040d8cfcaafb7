//! `doctor` against installations that work and that do not.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use towonel_sandbox::{Output, Sandbox};

use crate::BINARY;

async fn doctor(sandbox: &Sandbox, kubeconfig: &Path, arguments: &[&str]) -> Result<Output> {
    let mut command = tokio::process::Command::new(sandbox.binary());
    command.arg("doctor").arg("--kubeconfig").arg(kubeconfig).args(arguments);
    Ok(command.output().await?.into())
}

#[track_caller]
fn assert_says(output: &Output, code: i32, texts: &[&str]) {
    assert_eq!(output.code, Some(code), "{output}");
    for text in texts {
        assert!(output.to_string().contains(text), "expected {text:?} in:\n{output}");
    }
}

#[tokio::test]
async fn doctor_tells_a_working_installation_from_each_kind_of_broken_one() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    let admin = sandbox.kubeconfig();
    let absent = ["FAIL  ValidatingWebhookConfiguration/towonel-operator: not registered", "fix: install the chart"];
    assert_says(&doctor(&sandbox, &admin, &[]).await?, 1, &absent);

    sandbox.start_operator().await?;
    let working = ["ok    validation: a dry run of a faulty Service was refused", "ok    mutation", "warn  tunnels"];
    assert_says(&doctor(&sandbox, &admin, &[]).await?, 0, &working);
    assert_eq!(sandbox.list("Service").await?.len(), 1, "only the API server's own Service is stored");
    let nowhere = doctor(&sandbox, &admin, &["--namespace", "nowhere"]).await?;
    assert_says(&nowhere, 2, &["cannot try a Service in nowhere; pass a --namespace"]);
    let as_operator = doctor(&sandbox, &sandbox.operator_kubeconfig(), &[]).await?;
    assert_says(&as_operator, 1, &["fix: the webhooks skip towonel-operator"]);

    let keyless = "{apiVersion: towonel.io/v1alpha1, kind: TowonelTunnel, metadata: {name: edge, namespace: net},
        spec: {apiKeySecretRef: {name: no-such-secret, key: token}}}";
    sandbox.apply(keyless).await?;
    sandbox.until_condition("TowonelTunnel/net/edge", "Ready=False/InvalidConfig").await?;
    let tunnel = ["FAIL  TowonelTunnel/net/edge: Ready is False (InvalidConfig)", "no-such-secret"];
    assert_says(&doctor(&sandbox, &admin, &[]).await?, 1, &tunnel);

    sandbox.operator.kill();
    let report: Value = serde_json::from_str(&doctor(&sandbox, &admin, &["--format", "json"]).await?.stdout)?;
    let address = sandbox.operator.webhook_address();
    let failing_open = serde_json::json!({
        "outcome": "failed",
        "subject": "validation",
        "message": "a dry run of a faulty Service was admitted",
        "help": format!("check that the operator runs and that the API server can reach https://{address}/validate"),
    });
    assert_eq!(report["checks"][2], failing_open);
    Ok(())
}
