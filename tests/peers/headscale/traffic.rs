//! What a member of the tailnet can reach, and what it cannot.

use super::tailnet::*;

const CLOSED: &str = "connection was refused";

#[tokio::test]
async fn a_member_reaches_what_is_published_and_nothing_else() -> Result<()> {
    in_own_network(async {
        let tailnet = Tailnet::with_tunnel("").await?;
        let db = tailnet.serve("db", "protocol=tcp public-port=5432").await?;
        let laptop = tailnet.member("laptop").await?;
        let (pods, at) = (tailnet.node.pods(), |port: u16| format!("{NODE}:{port}"));
        tailnet.until_reached(&laptop, &at(5432), "db").await?;
        tailnet.until_reached(&laptop, "100.64.0.1:5432", "db").await?;
        let urls = format!("tcp://100.64.0.1:5432#db, tcp://{NODE}:5432#db");
        tailnet.until_field(&db, "/metadata/annotations/towonel.io~1address", json!(urls)).await?;
        // The origin's own port, and the one of containerboot's health check and metrics.
        for port in [5000, 9002, 5433] {
            assert_refused(laptop.say(&at(port), "hi").await, CLOSED);
        }

        // Every other way to ask for a port.
        tailnet.serve("own", "main.tcp=true").await?;
        tailnet.serve("header", "protocol=tcp public-port=81 proxy-protocol=v2").await?;
        for name in ["listed", "balanced"] {
            tailnet.origins.add_at_its_port(&format!("{name}.web.svc:5000")).await?;
        }
        tailnet.edit(VPN, "routes: [{port: 22, origin: 'listed.web.svc:5000'}]").await?;
        let balancer = format!("{APP}, type: LoadBalancer, loadBalancerClass: towonel.io/headscale");
        tailnet.put("Service/web/balanced", "main.public-port=443", &balancer).await?;
        let addresses = json!([{"ip": "100.64.0.1", "ipMode": "Proxy"}, {"hostname": NODE}]);
        tailnet.until_field("Service/web/balanced", "/status/loadBalancer/ingress", addresses).await?;
        for (port, app) in [(5000, "own"), (22, "listed"), (443, "balanced")] {
            tailnet.until_reached(&laptop, &at(port), app).await?;
        }
        assert_eq!(laptop.say(&at(81), "hi").await?, "header.web.svc:5000 got hi via PROXY v2");

        // A withdrawal is not called done while the pod still forwards the port.
        let mut open = laptop.connect(&at(5432)).await?;
        tailnet.node.freeze(true);
        tailnet.annotate(&db, "tunnel=false").await?;
        tailnet.until_field(VPN, "/status/withdrawing/0/port", json!(5432)).await?;
        let status = tailnet.until_status(&db, "still-public").await?;
        assert_mentions(&status, &["still reachable", "private tcp port 5432"]);
        tailnet.until_reached(&laptop, &at(5432), "db").await?;
        tailnet.node.freeze(false);
        tailnet.until_field(VPN, "/status/withdrawing", Value::Null).await?;
        assert_refused(laptop.say(&at(5432), "hi").await, CLOSED);
        assert_eq!(open.say("still").await?, "db.web.svc:5000 got still");
        tailnet.until_event(&db, "kubectl rollout restart deployment headscale-node-vpn -n net").await?;
        tailnet.until_condition(VPN, "Serving=True").await?;
        assert_eq!(tailnet.node.pods(), pods);

        let plan = tailnet.command(&["plan", "--cluster", "--allow-loopback-servers"]).await?.ok()?.stdout;
        assert_mentions(&plan, &["Nothing is public.", "Private routes:", "22 (tcp-22)"]);
        let doctor = tailnet.command(&["doctor"]).await?.stdout;
        assert_mentions(&doctor, &["HeadscaleTunnel/net/vpn", "ready; 4 ready, 1 held", "HeadscaleUser/net/laptop"]);
        assert_eq!(variable(&tailnet.get("Deployment/net/headscale-node-vpn").await?, "TS_NO_LOGS_NO_SUPPORT"), "true");
        tailnet.assert_log_has_no_key();

        // A pod of the node as a service mesh would leave it.
        let mut pod = tailnet.get("Deployment/net/headscale-node-vpn").await?["spec"]["template"].take();
        let own = pod["spec"]["containers"][0].take();
        let mesh = json!({"name": "mesh", "image": "mesh", "securityContext": own["securityContext"]});
        pod["spec"]["containers"] = json!([own, mesh]);
        (pod["apiVersion"], pod["kind"], pod["metadata"]["name"]) = ("v1".into(), "Pod".into(), "meshed".into());
        tailnet.kubectl_with("create -n net -f -", &pod.to_string()).await?.ok()?;
        tailnet.edit(VPN, "routes: []").await?;
        let refusal = tailnet.until_condition(VPN, "Ready=False/ForeignContainer").await?;
        assert_mentions(&refusal, &["something added mesh to the node's pod", "spec.connector.podLabels"]);
        Ok(())
    })
    .await
}
