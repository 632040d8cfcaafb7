//! Bad input to the webhook server is turned away while reviews go on.

use std::sync::Arc;

use k8s_openapi::api::admissionregistration::v1::ValidatingWebhookConfiguration;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::{TlsConnector, client::TlsStream};

use crate::support::*;

/// Connects as the API server does, trusting only the registered `caBundle`.
async fn connect(sandbox: &Sandbox) -> Result<TlsStream<TcpStream>> {
    let registered = sandbox.get("ValidatingWebhookConfiguration/towonel-operator").await?;
    let registered: ValidatingWebhookConfiguration = serde_json::from_value(registered)?;
    let bundle = registered.webhooks.into_iter().flatten().find_map(|webhook| webhook.client_config.ca_bundle);
    let client = TlsConnector::from(Arc::new(towonel_sandbox::client_config(&bundle.context("no caBundle")?.0)?));
    let address = sandbox.operator.webhook_address();
    Ok(client.connect(address.ip().into(), TcpStream::connect(address).await?).await?)
}

async fn post(sandbox: &Sandbox, path: &str, length: usize, body: &str) -> Result<TlsStream<TcpStream>> {
    let mut stream = connect(sandbox).await?;
    let head = format!("POST {path} HTTP/1.1\r\nhost: webhook\r\nconnection: close\r\ncontent-type: application/json");
    stream.write_all(format!("{head}\r\ncontent-length: {length}\r\n\r\n{body}").as_bytes()).await?;
    stream.flush().await?;
    Ok(stream)
}

/// All that the server says before it closes the connection.
async fn until_closed(mut stream: impl AsyncRead + Unpin) -> Result<String> {
    let mut said = Vec::new();
    let reading = tokio::time::timeout(std::time::Duration::from_secs(60), stream.read_to_end(&mut said));
    // A reset is a close too.
    let _ = reading.await.context("the connection stays open")?;
    Ok(String::from_utf8_lossy(&said).into_owned())
}

#[tokio::test]
async fn bad_input_gets_a_4xx_or_a_closed_connection_and_reviews_go_on() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    let before_handshake = TcpStream::connect(sandbox.operator.webhook_address()).await?;
    let before_request = connect(&sandbox).await?;
    let inside_body = post(&sandbox, "/validate", 100, "{").await?;

    let request = json!({"uid": "1", "operation": "CREATE", "userInfo": {}, "object": manifest(SHOP, "", HTTPS),
        "kind": {"group": "", "version": "v1", "kind": "Service"}});
    let future = json!({"apiVersion": "admission.k8s.io/v2", "kind": "AdmissionReview", "request": request});
    let empty = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"});
    for path in ["/validate", "/mutate"] {
        for (body, says) in [
            ("hello".into(), "AdmissionReview"),
            (manifest(SHOP, "", HTTPS).to_string(), "AdmissionReview"),
            ("[".repeat(100_000), "AdmissionReview"),
            (empty.to_string(), "request"),
            (future.to_string(), "admission.k8s.io/v1"),
        ] {
            let answer = until_closed(post(&sandbox, path, body.len(), &body).await?).await?;
            assert_mentions(&answer, &["HTTP/1.1 400", says]);
        }
        let answer = until_closed(post(&sandbox, path, (7 << 20) + 1, "").await?).await?;
        assert_mentions(&answer, &["HTTP/1.1 413", "7 MiB"]);
    }
    assert_mentions(&until_closed(post(&sandbox, "/other", 0, "").await?).await?, &["HTTP/1.1 404"]);

    let denial = sandbox.put(SHOP, "tunnel=maybe", HTTPS).await.err().context("admitted")?;
    assert_mentions(&format!("{denial:#}"), &["invalid-boolean"]);

    assert_mentions(&until_closed(inside_body).await?, &["HTTP/1.1 408"]);
    assert_eq!(until_closed(before_request).await?, "");
    assert_eq!(until_closed(before_handshake).await?, "");
    assert_eq!(sandbox.operator.probe("/readyz").await?, 200);
    Ok(())
}
