//! Private routes, and visitors to them.

use crate::site::*;

const KEY: &str = "a key with {{ .Envs.POD_NAME }} and \"quotes\" in it";

/// The tunnel `far/edge` stands for another cluster's: it shares nothing with the first but the server.
async fn with_visitors_tunnel(more: &str) -> Result<Site> {
    let site = Site::new().await?;
    for namespace in ["net", "far"] {
        site.put_secret(&format!("Secret/{namespace}/frps"), &[("token", FRPS_TOKEN)]).await?;
        let spec = format!(
            "servers: [{}], policy: {}",
            server("main", &site.frps, more),
            if namespace == "far" { "[]" } else { "null" }
        );
        site.put(&format!("FrpTunnel/{namespace}/edge"), "", &spec.replace(", policy: null", "")).await?;
    }
    site.put_secret("Secret/far/key", &[("secretKey", KEY), ("wrong", "another")]).await?;
    Ok(site)
}

async fn visitor(site: &Site, name: &str, spec: &str) -> Result<std::net::SocketAddr> {
    let id = format!("FrpVisitor/far/{name}");
    site.put(&id, "", &format!("tunnelRef: {{name: edge}}, port: 5432, {spec}")).await?;
    site.logged_in(&id).await?;
    assert_eq!(site.get(&id).await?["status"]["address"], format!("{name}.far.svc:5432"));
    site.node.service("far", name, 5432).await
}

#[tokio::test]
async fn only_a_visitor_with_the_key_reaches_a_private_route() -> Result<()> {
    let site = with_visitors_tunnel("").await?;
    let db = site.app("db", "protocol=tcp visitor-secret=key").await?;
    site.until_status(&db, "key-not-found: Secret web/key does not exist; create it, with the key secretKey").await?;
    site.put_secret("Secret/web/key", &[("secretKey", KEY)]).await?;
    site.until_ready(&db).await?;
    site.serve("dns", "protocol=udp visitor-secret=key").await?;
    let route = site.route("web.db").await?;
    assert_eq!((&route["port"], &route["address"]), (&Value::Null, &Value::Null));

    let right = visitor(&site, "db", "route: web.db, keySecretRef: {name: key}").await?;
    site.until_tcp(right, "db").await?;
    site.until_udp(visitor(&site, "dns", "route: web.dns, protocol: udp, keySecretRef: {name: key}").await?, "dns")
        .await?;
    let wrong = visitor(&site, "guess", "route: web.db, keySecretRef: {name: key, key: wrong}").await?;
    assert!(visit::tcp(wrong, "hi").await.is_err());
    site.until_true("the server to refuse it", || site.node.logs().contains("auth failed")).await?;
    assert_eq!(site.get("Service/far/db").await?["spec"]["type"], "ClusterIP");
    assert_mentions(&site.command(&["plan", "--cluster"]).await?.stdout, &["tcp  private (web.db)"]);

    // Deleting the key closes the route.
    site.delete("Secret/web/key").await?;
    site.until_status(&db, "key-not-found").await?;
    assert!(visit::tcp(right, "hi").await.is_err());
    site.until_event(&db, "Withdrawn: connections that were already open").await?;

    // A visitor's copy of the token goes with its tunnel.
    site.delete("FrpTunnel/far/edge").await?;
    assert_mentions(&site.until_condition("FrpVisitor/far/db", "Ready=False").await?, &["[tunnel-not-found]"]);
    site.until_gone("Secret/far/frpv-db").await?;
    site.until_gone("Deployment/far/frpv-db").await
}

#[tokio::test]
async fn a_peer_to_peer_visitor_falls_back_while_there_is_no_direct_path() -> Result<()> {
    // Nothing answers there, and frp's own default would be a public server.
    let site = with_visitors_tunnel("stunServer: '127.0.0.1:9'").await?;
    site.put_secret("Secret/web/key", &[("secretKey", KEY)]).await?;
    site.serve("direct", "protocol=tcp visitor-secret=key peer-to-peer=true").await?;
    site.serve("relayed", "protocol=tcp visitor-secret=key").await?;
    assert_mentions(&site.frps.log(), &["new proxy [web.direct] type [xtcp] success"]);

    let spec = "route: web.direct, peerToPeer: true, fallbackRoute: web.relayed, keySecretRef: {name: key}";
    site.until_tcp(visitor(&site, "db", spec).await?, "relayed").await
}

/// A new leader remembers no key, and one failed read must not close the route.
#[tokio::test]
async fn a_key_that_cannot_be_read_is_not_taken_for_a_deleted_one() -> Result<()> {
    let mut site = with_visitors_tunnel("").await?;
    site.put_secret("Secret/web/key", &[("secretKey", KEY)]).await?;
    let db = site.serve("db", "protocol=tcp visitor-secret=key").await?;
    let address = visitor(&site, "db", "route: web.db, keySecretRef: {name: key}").await?;
    site.sandbox.operator.stop().await?;

    let proxy = towonel_sandbox::Proxy::before(&mut site.sandbox, None).await?;
    proxy.delay_lists("web/secrets/key", std::time::Duration::MAX);
    site.sandbox.operator.start().await?;
    site.until_status(&db, "key-not-found: the operator cannot read Secret web/key").await?;
    site.until_tcp(address, "db").await
}
