//! The webhook server at its limits, and as it stops.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;
use towonel_sandbox::Sandbox;

use crate::BINARY;
use crate::certificates::{bundle, connect};

const MIB: usize = 1 << 20;

fn review() -> String {
    let object = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a", "namespace": "b"}});
    let request = json!({"uid": "the-uid", "operation": "CREATE", "namespace": "b", "name": "a", "userInfo": {},
        "kind": {"group": "", "version": "v1", "kind": "Service"},
        "resource": {"group": "", "version": "v1", "resource": "services"}, "object": object});
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string()
}

fn head(length: usize) -> String {
    format!("POST /validate HTTP/1.1\r\nhost: x\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n")
}

fn post(body: &str) -> String {
    head(body.len()) + body
}

/// All that the server says before it closes the connection.
async fn exchange(mut stream: TlsStream<TcpStream>, request: &str) -> String {
    // It may answer and close before it has read everything.
    let _ = stream.write_all(request.as_bytes()).await;
    let _ = stream.flush().await;
    let mut answer = Vec::new();
    let _ = stream.read_to_end(&mut answer).await;
    String::from_utf8_lossy(&answer).into_owned()
}

fn assert_answer(answer: &str, status: u16, text: &str) {
    let expected = answer.starts_with(&format!("HTTP/1.1 {status}")) && answer.contains(text);
    assert!(expected, "expected {status} with {text:?}, got {answer:?}");
}

#[tokio::test]
async fn an_endless_body_and_a_crowd_of_connections_do_not_stop_reviews() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    let (operator, ca) = (&sandbox.operator, bundle(&sandbox).await?);
    let ask = async |request: &str| anyhow::Ok(exchange(connect(operator, &ca).await?, request).await);

    assert_answer(&ask(&post(&(review() + &" ".repeat(MIB)))).await?, 200, "the-uid");
    let chunk = format!("{MIB:x}\r\n{}\r\n", " ".repeat(MIB));
    ask(&(head(0).replace("content-length: 0", "transfer-encoding: chunked") + &chunk.repeat(8))).await?;
    assert_eq!(operator.metric("bad_requests_total", &["too_large"]).await?, 1.0);

    // More silent connections than the server keeps open.
    let mut silent = Vec::new();
    for _ in 0..520 {
        silent.push(TcpStream::connect(operator.webhook_address()).await?);
    }
    assert_answer(&ask(&post(&review())).await?, 200, "the-uid");
    for mut stream in silent {
        assert_eq!(stream.read(&mut [0]).await.unwrap_or(0), 0);
    }
    operator.admitting(&sandbox).await
}

#[tokio::test]
async fn a_stopping_replica_is_unready_but_answers_until_its_delay_is_over() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("shutdown-delay", 600);
    sandbox.start_operator().await?;
    let ca = bundle(&sandbox).await?;
    sandbox.operator.process()?.signal("TERM")?;

    let keep_alive = post(&review()).replace("connection: close\r\n", "");
    let told_to_go = async || {
        ensure!(sandbox.operator.probe("/readyz").await? == 503, "it is still ready");
        let mut stream = connect(&sandbox.operator, &ca).await?;
        stream.write_all(keep_alive.as_bytes()).await?;
        let mut answer = [0; 4096];
        let length = stream.read(&mut answer).await?;
        let answer = String::from_utf8_lossy(&answer[..length]).into_owned();
        answer.contains("connection: close").then_some(answer).context("the connection is kept")
    };
    assert_answer(&sandbox.until("the replica to drain", told_to_go).await?, 200, "");
    Ok(())
}

#[tokio::test]
async fn a_review_under_way_is_finished_before_the_exit() -> Result<()> {
    let mut sandbox = Sandbox::start(BINARY).await?;
    let mut stream = connect(&sandbox.operator, &bundle(&sandbox).await?).await?;
    let head = head(review().len()).replace("host: x", "host: x\r\nexpect: 100-continue");
    stream.write_all(head.as_bytes()).await?;
    let mut reading = *b"HTTP/1.1 100 Continue\r\n\r\n";
    stream.read_exact(&mut reading).await?;

    sandbox.operator.process()?.signal("TERM")?;
    let closed = async || TcpStream::connect(sandbox.operator.webhook_address()).await.err().context("it listens");
    sandbox.until("the listener to close", closed).await?;
    assert_answer(&exchange(stream, &review()).await, 200, "the-uid");
    assert_eq!(sandbox.operator.process()?.exit().await?.code(), Some(0));
    Ok(())
}
