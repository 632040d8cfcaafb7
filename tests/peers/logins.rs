//! Each way of reaching a server and of logging in carries traffic.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::{Json, Router, http::HeaderMap, routing};
use base64::prelude::*;
use rcgen::{KeyPair, SigningKey};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use towonel_sandbox::Identity;

use crate::site::*;

/// Publishes a port through a tunnel of its own, and visits it.
async fn carries(site: &Site, name: &str, port: u16, entry: &str) -> Result<()> {
    let route = format!("{{protocol: tcp, port: {port}, origin: 'app.web.svc:5000'}}");
    let id = format!("FrpTunnel/net/{name}");
    site.put(&id, "", &format!("servers: [{{name: main, host: {}, {entry}}}], routes: [{route}]", site.frps.address))
        .await?;
    site.until_field(&id, "/status/summary", json!("1 ready")).await.with_context(|| site.node.logs())?;
    site.until_tcp(site.frps.at(port), "app").await
}

fn serve<F>(tasks: &mut JoinSet<()>, listener: TcpListener, answer: impl Fn(TcpStream) -> F + Send + 'static)
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    tasks.spawn(async move {
        let mut connections = JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            connections.spawn(answer(stream));
        }
    });
}

#[tokio::test]
async fn every_protocol_carries_traffic_to_a_verified_server_and_none_to_an_impostor() -> Result<()> {
    let (mut site, identity) = (Site::new().await?, Identity::new(&["frps.example.com"])?);
    site.origins.add_at_its_port("app.web.svc:5000").await?;
    site.frps.stop();
    let files = json!({"certFile": site.frps.file("crt", &identity.certificate)?, "keyFile": site.frps.file("key", &identity.key)?});
    for (key, value) in
        [("transport", json!({"tls": files})), ("kcpBindPort", json!(7001)), ("quicBindPort", json!(7002))]
    {
        site.frps.config[key] = value;
    }
    site.frps.start().await?;
    // frps has no wss of its own.
    let (mut tasks, acceptor, frps) = (JoinSet::new(), identity.acceptor()?, site.frps.at(Frps::PORT));
    serve(&mut tasks, TcpListener::bind(site.frps.at(7443)).await?, move |stream| {
        let accepting = acceptor.accept(stream);
        async move { Ok(copy_bidirectional(&mut accepting.await?, &mut TcpStream::connect(frps).await?).await.map(drop)?) }
    });
    site.put_secret("Secret/net/ca", &[("ca.crt", &identity.ca), ("other", &Identity::new(&["frps.example.com"])?.ca)])
        .await?;

    let login = "tokenSecretRef: {name: frps}, tls: {caSecretRef: {name: ca}, serverName: frps.example.com}";
    let wires = [("tcp", 7000), ("websocket", 7000), ("kcp", 7001), ("quic", 7002), ("wss", 7443)];
    for (public, (wire, port)) in (3000..).zip(wires) {
        carries(&site, wire, public, &format!("{login}, protocol: {wire}, port: {port}")).await?;
    }

    let entry = server("main", &site.frps, "tls: {caSecretRef: {name: ca, key: other}, serverName: frps.example.com}");
    site.put(FRP, "", &format!("servers: [{entry}]")).await?;
    site.until_true("a refusal", || {
        site.node.logs().contains("session shutdown") || site.node.logs().contains("certificate")
    })
    .await?;
    site.until_condition(FRP, "Ready=False/AgentUnavailable").await?;
    let unverified = manifest("FrpTunnel/net/blind", "", &format!("servers: [{}]", server("main", &site.frps, "")));
    site.until_warned(&unverified, &["nothing verifies that server main is who it says", "[unverified-server]"]).await
}

#[tokio::test]
async fn an_egress_proxy_is_given_its_password_as_it_was_written() -> Result<()> {
    const PASSWORD: &str = "p@ss:w/rd %41 {{ .Envs.POD_IP }}";
    let site = Site::new().await?;
    site.origins.add_at_its_port("app.web.svc:5000").await?;
    let (mut tasks, seen) = (JoinSet::new(), Arc::new(Mutex::new(String::new())));
    let (heads, frps) = (seen.clone(), site.frps.at(Frps::PORT));
    serve(&mut tasks, TcpListener::bind(site.frps.at(3128)).await?, move |stream| {
        let heads = heads.clone();
        async move {
            let (mut stream, mut head) = (BufReader::new(stream), String::new());
            while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).await? > 0 {}
            heads.lock().map(|mut heads| heads.push_str(&head)).ok();
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            Ok(copy_bidirectional(&mut stream, &mut TcpStream::connect(frps).await?).await.map(drop)?)
        }
    });
    site.put_secret("Secret/net/proxy", &[("user", "me"), ("password", PASSWORD)]).await?;

    let secrets = "usernameSecretRef: {name: proxy, key: user}, passwordSecretRef: {name: proxy, key: password}";
    let entry = format!("tokenSecretRef: {{name: frps}}, proxy: {{url: 'http://{}', {secrets}}}", site.frps.at(3128));
    carries(&site, "edge", 3000, &entry).await?;
    let heads = seen.lock().map(|heads| heads.clone()).unwrap_or_default();
    assert_mentions(&heads, &[&format!("CONNECT {frps}"), &BASE64_STANDARD.encode(format!("me:{PASSWORD}"))]);
    Ok(())
}

/// Issues a token to the client `id` with the secret `secret`.
fn provider(address: SocketAddr) -> Result<Router> {
    let (key, issuer) = (KeyPair::generate_for(&rcgen::PKCS_ED25519)?, format!("http://{address}"));
    let part = |value: Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
    let claims = json!({"iss": issuer, "sub": "id", "aud": "frps", "exp": 4_000_000_000_u64});
    let signed = format!("{}.{}", part(json!({"alg": "EdDSA"})), part(claims));
    let token = format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(key.sign(signed.as_bytes())?));
    let keys =
        json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "x": BASE64_URL_SAFE_NO_PAD.encode(key.public_key_raw())}]});
    let discovery = json!({"issuer": issuer, "jwks_uri": format!("{issuer}/keys"), "id_token_signing_alg_values_supported": ["EdDSA"]});
    let issue = async move |headers: HeaderMap| {
        let is_client = headers
            .get("authorization")
            .is_some_and(|it| *it == format!("Basic {}", BASE64_STANDARD.encode("id:secret")));
        Json(if is_client {
            json!({"access_token": token, "token_type": "Bearer", "expires_in": 3600})
        } else {
            json!({})
        })
    };
    Ok(Router::new()
        .route("/.well-known/openid-configuration", routing::get(Json(discovery)))
        .route("/keys", routing::get(Json(keys)))
        .route("/token", routing::post(issue)))
}

#[tokio::test]
async fn oidc_client_credentials_log_in() -> Result<()> {
    let mut site = Site::new().await?;
    site.origins.add_at_its_port("app.web.svc:5000").await?;
    let (mut tasks, address) = (JoinSet::new(), site.frps.at(9000));
    tasks.spawn(axum::serve(TcpListener::bind(address).await?, provider(address)?).into_future());
    site.frps.stop();
    site.frps.config["auth"] =
        json!({"method": "oidc", "oidc": {"issuer": format!("http://{address}"), "audience": "frps"}});
    site.frps.start().await?;
    site.put_secret("Secret/net/oidc", &[("id", "id"), ("secret", "secret")]).await?;

    let secrets = "clientIdSecretRef: {name: oidc, key: id}, clientSecretRef: {name: oidc, key: secret}";
    carries(&site, "edge", 3000, &format!("oidc: {{tokenUrl: 'http://{address}/token', audience: frps, {secrets}}}"))
        .await
}
