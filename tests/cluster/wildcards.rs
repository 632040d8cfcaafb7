//! A hostname that a wildcard already serves costs no rollout.

use towonel_sandbox::visit::Connection;

use crate::support::*;

const GATEWAY: &str = "Gateway/net/public";
const PROXY: &str = "proxy.net.svc:443";

async fn with_wildcard() -> Result<Sandbox> {
    let sandbox = with_tunnel("").await?;
    sandbox.origins.add(PROXY).await?;
    sandbox.put("Service/net/proxy", "", HTTPS).await?;
    let gateway = OPEN_GATEWAY.replace("port: 443", "port: 443, hostname: '*.example.com'");
    sandbox.put(GATEWAY, "tunnel=true gateway-service=proxy", &gateway).await?;
    sandbox.until_route("hostname: '*.example.com', state: Ready").await?;
    Ok(sandbox)
}

async fn add_route(sandbox: &Sandbox, name: &str, keys: &str) -> Result<String> {
    let id = format!("HTTPRoute/web/{name}");
    sandbox.put(&id, keys, &on_public_gateway(&format!("{name}.example.com"))).await.map(|()| id)
}

#[tokio::test]
async fn ten_routes_come_and_go_under_a_wildcard_and_a_held_connection_stays_open() -> Result<()> {
    let sandbox = with_wildcard().await?;
    sandbox.origins.add("git.web.svc:443").await?;
    sandbox.put("Service/web/git", "tunnel=true protocol=tcp public-port=2222", HTTPS).await?;
    sandbox.until_ready("Service/web/git").await?;
    sandbox.until_true("the old pod to go", || sandbox.kubelet.pods().len() == 1).await?;
    let mut held = Connection::open(sandbox.edge.address(Protocol::Tcp, 2222).await?).await?;
    assert_eq!(held.say("before").await?, "git.web.svc:443 got before");
    let rollouts = sandbox.rollouts(DEPLOYMENT).await?;

    let names: Vec<_> = (0..10).map(|number| format!("app{number}")).collect();
    for name in &names {
        sandbox.until_ready(&add_route(&sandbox, name, "tunnel=true").await?).await?;
        let hostname = format!("{name}.example.com");
        assert!(sandbox.hub.invite()?.hostnames.contains(&hostname));
        assert_eq!(sandbox.https(&hostname).await?, format!("{PROXY} got {hostname} via PROXY v2"));
    }
    for name in &names {
        sandbox.delete(&format!("HTTPRoute/web/{name}")).await?;
    }
    sandbox.until_invite_holds(&["*.example.com"]).await?;
    sandbox.until_field(TUNNEL, "/status/summary", json!("2 ready")).await?;
    assert_eq!(held.say("after").await?, "git.web.svc:443 got after");
    assert_eq!(sandbox.rollouts(DEPLOYMENT).await?, rollouts);

    // With another setting the wildcard does not serve it as asked.
    sandbox.until_ready(&add_route(&sandbox, "bare", "tunnel=true proxy-protocol=none").await?).await?;
    assert_eq!(sandbox.rollouts(DEPLOYMENT).await?, rollouts + 1);
    sandbox.until_event(AGENT, "which ends their connections: it adds bare.example.com").await.map(drop)
}

#[tokio::test]
async fn a_covered_name_outlives_its_wildcard_even_while_the_hub_refuses_the_key() -> Result<()> {
    let sandbox = with_wildcard().await?;
    sandbox.until_ready(&add_route(&sandbox, "shop", "tunnel=true").await?).await?;
    sandbox.until_pods_serve(&["*.example.com"]).await?;

    sandbox.hub.configure(|settings| settings.keys.clear());
    sandbox.annotate(GATEWAY, "tunnel=false").await?;
    sandbox.until_pods_serve(&["shop.example.com"]).await?;
    sandbox.until_served("shop.example.com", PROXY).await
}
