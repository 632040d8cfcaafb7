//! The refusals that the operator's tests rely on the simulation to make.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::*;
use crate::{Network, eventually};

/// Sends `METHOD /path` with our key. Returns the status, with the error code if there is one, and the body.
async fn call(hub: &Hub, request: &str, body: Value) -> Result<(String, Value)> {
    let (method, path) = request.split_once(' ').unwrap();
    let request = crate::tls::http_client("")?.request(method.parse()?, format!("{}{path}", hub.url()));
    let answer = request.bearer_auth(API_KEY).json(&body).send().await?;
    let status = answer.status().as_u16();
    let body: Value = answer.json().await.unwrap_or_default();
    let code = body["error"]["code"].as_str().unwrap_or_default();
    Ok((format!("{status} {code}").trim().into(), body))
}

fn config(variables: &[(&str, &str)]) -> Result<AgentConfig> {
    let all = [("TOWONEL_INVITE_TOKEN", "unused")].iter().chain(variables);
    AgentConfig::from_env(&all.map(|(name, value)| (name.to_string(), value.to_string())).collect())
}

#[tokio::test]
async fn the_hub_refuses_what_towonel_refuses() -> Result<()> {
    let hub = Hub::start().await?;
    let ours = hub.add_invite(API_KEY, "ours", &["a.example.org"])?;
    let theirs = hub.add_invite(STRANGER_KEY, "theirs", &["b.example.org"])?;
    for line in [
        r#"POST /v1/invites | {"hostnames": []} | 400 invalid_request"#,
        r#"POST /v1/invites | {"hostnames": ["a_b.org"]} | 400 invalid_request"#,
        r#"POST /v1/invites | {"hostnames": ["c.org"], "expires_in_secs": 2592001} | 400 invalid_request"#,
        r#"POST /v1/invites | {"hostnames": ["c.org"], "failover_regions": null} | 422"#,
        r#"POST /v1/invites | {"hostnames": ["B.example.org"]} | 409 hostname_conflict"#,
        r#"POST /v1/invites/OURS/hostnames | {"hostnames": ["c.org", "a.example.org"]} | 409 hostname_conflict"#,
        "DELETE /v1/invites/OURS/hostnames/c.org | null | 400 invalid_request",
        r#"POST /v1/invites/OURS/hostnames | {"hostnames": ["*.org"]} | 200"#,
        "DELETE /v1/invites/OURS/hostnames/c.org | null | 404 not_found",
        "DELETE /v1/invites/OURS/hostnames/%2A.ORG | null | 200",
        "GET /v1/invites/THEIRS | null | 404 not_found",
        "GET /v1/invites/short | null | 400 invalid_request",
        "GET /v1/regions | null | 404",
        r#"POST PORTS | {"protocol": "TCP"} | 400 invalid_request"#,
        r#"POST PORTS | {"protocol": "tcp", "preferred": 22} | 400 invalid_request"#,
        r#"POST PORTS | {"protocol": "tcp", "preferred": 8443} | 400 invalid_request"#,
        r#"POST PORTS | {"protocol": "tcp", "port_start": 2000, "port_end": 2001} | 400 invalid_request"#,
        r#"POST PORTS | {"protocol": "udp", "port_start": 2000, "port_end": 2512} | 400 invalid_request"#,
        r#"POST PORTS | {"protocol": "udp", "port_start": 2000, "port_end": 2511} | 201"#,
        r#"POST PORTS | {"protocol": "udp", "preferred": 2100} | 409 port_in_use"#,
        r#"POST PORTS | {"protocol": "tcp", "preferred": 2100} | 201"#,
        "DELETE PORTS/udp/2100 | null | 200",
        "DELETE PORTS/udp/2000 | null | 404 not_found",
        "DELETE /v1/invites/OURS | null | 200",
        "DELETE /v1/invites/OURS | null | 404 not_found",
        "GET PORTS | null | 403 forbidden",
    ] {
        let [request, body, expected] = line.split(" | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        let request = request.replace("OURS", &ours.id).replace("THEIRS", &theirs.id);
        let request = request.replace("PORTS", &format!("/v1/tenants/{}/ports", ours.tenant));
        assert_eq!(call(&hub, &request, body.parse()?).await?.0, expected, "{line}");
    }
    assert_eq!(hub.reservations(), []);
    Ok(())
}

#[tokio::test]
async fn a_lost_answer_leaves_the_invite_made() -> Result<()> {
    let hub = Hub::start().await?;
    hub.fail_times("POST /v1/invites", Fault::LoseAnswer, 1);
    let create = async || call(&hub, "POST /v1/invites", json!({"hostnames": ["a.org"]})).await;
    assert!(create().await.is_err());
    assert_eq!(create().await?.0, "409 hostname_conflict");
    let (_, list) = call(&hub, "GET /v1/invites", Value::Null).await?;
    assert_eq!(list["invites"][0]["invite_id"], hub.invite()?.id);
    assert!(!list.to_string().contains("tt_inv_"));
    Ok(())
}

#[test]
fn a_faulty_list_ends_the_agent() {
    for line in [
        "SERVICES |  | EOF",
        "SERVICES | null | expected a sequence",
        r#"SERVICES | [{"hostname": "a", "origin": "b", "tls_mode": "passthrough"}] | invalid type"#,
        r#"SERVICES | [{"hostname": "a", "origin": "b", "proxy_protocol": "v1"}] | unknown variant"#,
        r#"TCP_SERVICES | [{"name": "a", "origin": "b:1", "listen_port": 0}] | port 0"#,
        r#"UDP_SERVICES | [{"name": "a", "origin": "b:1", "listen_port": 1, "proxy_protocol": "v2"}] | unknown field"#,
        r#"UDP_SERVICES | [{"name": "a", "origin": "b:1", "listen_port_range": [1, 2]}] | only a host"#,
        r#"UDP_SERVICES | [{"name": "a", "origin": "b", "listen_port_range": [1, 9]}, {"name": "b", "origin": "b:1", "listen_port": 5}] | shares a port"#,
    ] {
        let [list, value, expected] = line.split(" | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        let error = config(&[(&format!("TOWONEL_AGENT_{list}"), value)]).err().expect(line);
        assert!(format!("{error:#}").contains(expected), "{line}: {error:#}");
    }
}

#[tokio::test]
async fn a_binding_outlives_its_agent_until_another_starts_without_it() -> Result<()> {
    let (hub, network) = (Hub::start().await?, Network::new()?);
    let _edge = Edge::start(&hub).await?;
    let invite = hub.add_invite(API_KEY, "ours", &["a.org"])?;
    hub.add_reservation(&invite.tenant, Protocol::Tcp, 2222, "ssh")?;
    let run_agent = async |tcp| {
        let variables = [("TOWONEL_INVITE_TOKEN", invite.token.as_str()), ("TOWONEL_AGENT_TCP_SERVICES", tcp)];
        let agent = Agent::start(config(&variables)?, Some(network.clone()));
        eventually("the agent", async || {
            let readiness = agent.readiness.borrow();
            ensure!(readiness.is_ok(), "{:?}", *readiness);
            Ok(())
        })
        .await
    };
    let release = format!("DELETE /v1/tenants/{}/ports/tcp/2222", invite.tenant);

    run_agent(r#"[{"name": "ssh", "origin": "git:22", "listen_port": 2222}]"#).await?;
    assert_eq!(call(&hub, &release, Value::Null).await?.0, "409 port_in_use");
    run_agent("[]").await?;
    assert_eq!(call(&hub, &release, Value::Null).await?.0, "200");
    Ok(())
}
