//! Routes come back by themselves, and what is withdrawn stays so and is told truly.

use crate::site::*;

const GIT: &str = "protocol=tcp public-port=2222";

#[tokio::test]
async fn routes_come_back_after_frps_restarts_with_a_change_that_came_meanwhile() -> Result<()> {
    let mut site = Site::with_tunnel("").await?;
    let (git, old) = (site.serve("git", GIT).await?, site.serve("old", "protocol=tcp public-port=2223").await?);
    let pods = site.until_pods(1).await?;

    site.frps.stop();
    let status = site.until_status(&git, "agent-unavailable: no pod is logged in to server main").await?;
    assert_mentions(&status, &["kubectl logs deployment/frpc-edge-main-"]);
    site.until_condition(FRP, "Serving=False/AgentUnavailable").await?;
    site.until_field(&format!("Pod/net/{}", pods[0].0), "/status/conditions/0/status", json!("False")).await?;
    assert_eq!(site.command(&["doctor"]).await?.code, Some(1));

    site.delete(&old).await?;
    let new = site.app("new", "protocol=tcp public-port=2224").await?;
    site.until_status(&new, "agent-unavailable").await?;
    site.frps.start().await?;
    site.until_ready(&new).await?;
    site.until_tcp(site.frps.at(2222), "git").await?;
    site.until_tcp(site.frps.at(2224), "new").await?;
    assert_refused(visit::tcp(site.frps.at(2223), "hi").await, "is closed");
    assert_eq!(site.node.pods("frpc-"), pods);
    Ok(())
}

#[tokio::test]
async fn changes_that_land_during_reconnects_all_arrive() -> Result<()> {
    let mut site = Site::with_tunnel("").await?;
    for number in 3000..3003 {
        site.frps.stop();
        site.frps.start().await?;
        site.app(&format!("app{number}"), &format!("protocol=tcp public-port={number}")).await?;
        site.until_tcp(site.frps.at(number), &format!("app{number}")).await?;
    }
    site.until_field(FRP, "/status/summary", json!("3 ready")).await.map(drop)
}

/// What a reload that is lost leaves behind: the file is new, and the proxies are old.
#[tokio::test]
async fn a_pod_whose_file_is_current_but_whose_proxies_are_not_is_reloaded() -> Result<()> {
    let site = Site::with_tunnel("").await?;
    let name = site.get(FRP).await?["status"]["agents"][0]["name"].take();
    let secret = format!("Secret/net/{}", name.as_str().context("no connector")?);
    let empty = site.secret(&secret).await?;
    site.serve("git", GIT).await?;

    let address = site.list("Pod").await?[0]["status"]["podIP"].take();
    let admin = |method, path: &str| {
        let url = format!("http://{}:7400/api/{path}", address.as_str().unwrap_or_default());
        anyhow::Ok(reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?.request(method, url))
    };
    let call = async |method, path: &str, body: &str| {
        let request = admin(method, path)?.basic_auth("towonel-operator", Some(&empty["admin-password"]));
        anyhow::Ok(request.body(body.to_owned()).send().await?.error_for_status()?.status())
    };
    assert_eq!(admin(reqwest::Method::GET, "config")?.send().await?.status(), 401);
    call(reqwest::Method::PUT, "config", &empty["frpc.json"]).await?;
    let reloads = site.operator.metric("frpc_requests_total", &["reload"]).await?;
    call(reqwest::Method::GET, "reload", "").await?;
    call(reqwest::Method::PUT, "config", &site.secret(&secret).await?["frpc.json"]).await?;

    site.until("a reload", async || {
        (site.operator.metric("frpc_requests_total", &["reload"]).await? > reloads).then_some(()).context("none")
    })
    .await?;
    site.until_tcp(site.frps.at(2222), "git").await
}

#[tokio::test]
async fn a_new_pod_and_a_restarted_container_have_the_latest_routes_without_the_operator() -> Result<()> {
    let mut site = Site::new().await?;
    let old = site.app("old", "protocol=tcp public-port=2223").await?;
    site.put(FRP, "", &format!("servers: [{}]", server("main", &site.frps, ""))).await?;
    site.until_ready(&old).await?;
    site.delete(&old).await?;
    site.serve("git", GIT).await?;
    site.serve("dns", "protocol=udp public-port=5353").await?;
    let (pod, _) = site.until_pods(1).await?.remove(0);
    site.sandbox.operator.stop().await?;

    // Its mounted Secret still has the route that was withdrawn.
    site.node.signal(&pod, "KILL")?;
    site.until_true("a restart", || site.node.pods(&pod) == [(pod.clone(), 2)]).await?;
    site.until_tcp(site.frps.at(2222), "git").await?;
    assert_refused(visit::tcp(site.frps.at(2223), "hi").await, "is closed");

    site.delete(&format!("Pod/net/{pod}")).await?;
    site.until_true("the pod to go", || site.node.pods(&pod).is_empty()).await?;
    site.until_tcp(site.frps.at(2222), "git").await?;
    site.until_udp(site.frps.at(5353), "dns").await?;
    assert_refused(visit::tcp(site.frps.at(2223), "hi").await, "is closed");
    Ok(())
}

#[tokio::test]
async fn a_route_is_called_public_while_a_pod_does_not_answer() -> Result<()> {
    let site = Site::with_tunnel("").await?;
    let git = site.serve("git", GIT).await?;
    let (pod, _) = site.until_pods(1).await?.remove(0);

    site.node.signal(&pod, "STOP")?;
    site.annotate(&git, "tunnel=false").await?;
    site.until_field(FRP, "/status/servers/0/loggedIn", Value::Null).await?;
    site.until_status(&git, "still-public").await?;
    assert_mentions(&site.command(&["plan", "--cluster"]).await?.stdout, &["2222 (git)", "still public"]);
    site.until("the deadline to be moved", async || site.backdate(FRP, "withdrawing").await).await?;
    let message = site.until_condition(FRP, "Serving=False/WithdrawalLate").await?;
    assert_mentions(&message, &["tcp port 2222", "`kubectl delete deployment frpc-edge-main-"]);

    site.node.signal(&pod, "CONT")?;
    site.until_field(FRP, "/status/withdrawing", Value::Null).await?;
    assert_refused(visit::tcp(site.frps.at(2222), "hi").await, "is closed");
    Ok(())
}

#[tokio::test]
async fn a_missing_or_wrong_token_takes_no_route_down_and_holds_up_no_withdrawal() -> Result<()> {
    let site = Site::with_tunnel("").await?;
    let (git, old) = (site.serve("git", GIT).await?, site.serve("old", "protocol=tcp public-port=2223").await?);

    site.delete("Secret/net/frps").await?;
    site.delete(&old).await?;
    let message = site.until_condition(FRP, "Ready=False/InvalidConfig").await?;
    assert_eq!(message, "Secret net/frps does not exist; create it, with the key token");
    site.until_event(FRP, "Withdrawn: tcp port 2223").await?;
    assert_refused(visit::tcp(site.frps.at(2223), "hi").await, "is closed");

    site.put("Secret/net/frps", "", "token: wrong").await?;
    site.until_true("a second pod", || site.node.logs().contains("token in login doesn't match")).await?;
    site.miss_deadline(&format!(
        "Deployment/net/{}",
        site.get(FRP).await?["status"]["agents"][0]["name"].as_str().unwrap_or_default()
    ))
    .await?;
    assert_mentions(&site.until_condition(FRP, "Ready=False/AgentUnavailable").await?, &["missed the deadline"]);
    site.until_ready(&git).await?;
    assert_eq!(visit::tcp(site.frps.at(2222), "hi").await?, "git.web.svc:5000 got hi");

    site.put("Secret/net/frps", "", &format!("token: {FRPS_TOKEN}")).await?;
    site.logged_in(FRP).await.map(drop)
}

#[tokio::test]
async fn a_deleted_tunnel_goes_only_after_its_pods_and_its_records() -> Result<()> {
    let site = Site::with_tunnel("dns: {mode: DNSEndpoint}").await?;
    let shop = site.serve("shop", "hostname=shop.example.com").await?;
    site.until_exists("DNSEndpoint/net/frp.net.edge").await?;

    let warnings = site.kubectl("delete frptunnel edge -n net --timeout=90s").await?.ok()?.stderr;
    assert_mentions(&warnings, &["this withdraws 1 route: shop.example.com"]);
    for kind in ["Pod", "Deployment", "DNSEndpoint"] {
        assert_eq!(site.list(kind).await?, [Value::Null; 0], "{kind}");
    }
    site.until("the name to go", async || {
        site.get_https("shop.example.com").await.err().context("it is served").map(drop)
    })
    .await?;
    site.until_status(&shop, "tunnel-not-found").await.map(drop)
}
