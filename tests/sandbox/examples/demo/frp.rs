//! The tour through the real frp.

use anyhow::{Context, Result, ensure};
use towonel_sandbox::Sandbox;
use towonel_sandbox::frp::FrpNode;
use towonel_sandbox::visit::{self, Connection};

use crate::narration::{expect, heading, kubectl, show, until_ready};

pub async fn tour(sandbox: &Sandbox) -> Result<FrpNode> {
    let node = FrpNode::start(kube::Api::all(sandbox.client()), sandbox.origins.clone()).await?;
    for origin in
        ["shop.demo.svc:5443", "blog.demo.svc:5080", "git.demo.svc:5022", "dns.demo.svc:5053", "db.demo.svc:5432"]
    {
        sandbox.origins.add_at_its_port(origin).await?;
    }
    let public = async |port| node.service("demo", "frps-public", port).await;
    let told = |what: &str, answer: String, origin: &str| {
        show(what, &answer);
        expect(&answer, &[origin])
    };

    heading("An FrpServer runs frps, and an FrpTunnel logs in to it with a generated token and certificate");
    show("$ cat frp-tunnel.yaml", std::fs::read_to_string("frp-tunnel.yaml")?);
    kubectl(sandbox, "apply -f frp-tunnel.yaml").await?.ok()?;
    sandbox.until_condition("FrpTunnel/demo/edge", "Ready=True").await.with_context(|| node.logs())?;

    heading("A port that the server does not allow is told at once");
    expect(&kubectl(sandbox, "apply -f frp-forbidden.yaml --dry-run=server").await?.ok()?.stderr, &["[not-allowed]"])?;

    heading("Annotated Services carry HTTPS, HTTP, TCP and UDP");
    expect(&kubectl(sandbox, "apply -f frp-services.yaml").await?.ok()?.stderr, &["[no-tls]"])?;
    until_ready(sandbox, "service/shop service/blog service/git service/dns").await?;
    let answer = sandbox.origins.https(public(8443).await?, "shop.example.com").await?;
    told("GET https://shop.example.com/, through frps and frpc:", answer, "shop.demo.svc")?;
    told(
        "GET http://blog.example.com/news:",
        visit::http(public(8080).await?, "blog.example.com", "/news").await?,
        "blog.demo.svc",
    )?;
    let mut held = Connection::open(public(2222).await?).await?;
    told("Sending \"hello\" to TCP port 2222, and keeping the connection:", held.say("hello").await?, "git.demo.svc")?;
    let answer = sandbox.until("UDP port 5353", async || visit::udp(public(5353).await?, "hello").await).await?;
    told("Sending \"hello\" to UDP port 5353:", answer, "dns.demo.svc")?;

    heading("A private route has no public port. An FrpVisitor with its key makes it a ClusterIP Service");
    let pods = node.pods("frpc-");
    kubectl(sandbox, "apply -f frp-private.yaml").await?.ok()?;
    until_ready(sandbox, "service/db").await?;
    sandbox.until_condition("FrpVisitor/demo/remote-db", "Ready=True").await?;
    let answer = visit::tcp(node.service("demo", "remote-db", 5432).await?, "hello").await?;
    told("Sending \"hello\" to remote-db.demo.svc:5432:", answer, "db.demo.svc")?;

    heading("That change was a reload: no pod restarted, and the connection is still open");
    told("Sending \"again\" on it:", held.say("again").await?, "got again")?;
    ensure!(node.pods("frpc-") == pods, "frpc was restarted");
    expect(&kubectl(sandbox, "get frptunnels,frpservers,frpvisitors -n demo").await?.ok()?.stdout, &["5 ready"])?;
    Ok(node)
}
