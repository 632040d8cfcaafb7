//! `doctor SITE`, as far as it goes with no real pods. tests/e2e has the steps that ask the origin's pod.

use std::path::{Path, PathBuf};

use crate::cloudflare::site::{HTTP, ON, with_edge};
use crate::support::*;

async fn doctor(sandbox: &Sandbox, kubeconfig: &Path, arguments: &str) -> Result<Output> {
    let authority = tempfile::NamedTempFile::new()?;
    std::fs::write(&authority, sandbox.origins.ca())?;
    let mut command = tokio::process::Command::new(sandbox.binary());
    command.arg("doctor").args(arguments.split(' ')).arg("--kubeconfig").arg(kubeconfig);
    command.arg(format!("--resolve={}", sandbox.edge.https_address())).env("SSL_CERT_FILE", authority.path());
    Ok(command.output().await?.into())
}

#[track_caller]
fn assert_ends(output: &Output, code: i32, last: &str) {
    let line = output.stdout.lines().rfind(|line| !line.starts_with(' ')).unwrap_or_default();
    assert!(output.code == Some(code) && line.starts_with(last), "expected {last:?} at the end of:\n{output}");
}

/// No controller here makes them.
async fn add_endpoint(sandbox: &Sandbox, service: &str, is_ready: bool) -> Result<()> {
    let slice = json!({"apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "addressType": "IPv4",
        "metadata": {"name": service, "namespace": "web", "labels": {"kubernetes.io/service-name": service}},
        "ports": [{"name": "https", "port": 8443}],
        "endpoints": [{"addresses": ["192.0.2.1"], "conditions": {"ready": is_ready}}]});
    sandbox.apply_object(&slice).await.map(drop)
}

/// A user who may read the namespace `web`, and nothing else.
async fn team(sandbox: &Sandbox, folder: &Path) -> Result<PathBuf> {
    sandbox
        .kubectl("create role reader -n web --verb=get,list --resource=services,endpointslices,httproutes")
        .await?
        .ok()?;
    sandbox.kubectl("create rolebinding reader -n web --role=reader --user=team").await?.ok()?;
    let mut config = towonel_sandbox::documents(&std::fs::read_to_string(sandbox.kubeconfig())?)?.remove(0);
    config["users"][0]["user"]["as"] = json!("team");
    std::fs::write(folder.join("team"), config.to_string())?;
    Ok(folder.join("team"))
}

#[tokio::test]
async fn an_administrator_and_a_team_are_told_the_first_broken_step() -> Result<()> {
    let sandbox = with_tunnel("policy: [{namespaces: [web], hostnames: ['*.example.com'], allowOrigin: true}]").await?;
    let broken = [
        ("silent", "tunnel-", "", "FAIL  source: Service/web/silent: nothing is published"),
        ("private", "tunnel=false", "", "FAIL  source: Service/web/private opts out"),
        ("foreign", "hostname=foreign.example.org", "policy-denied", "FAIL  policy: Service/web/foreign"),
        ("lost", "tunnel-ref=net/egde", "tunnel-not-found", "FAIL  tunnel: Service/web/lost: tunnel net/egde"),
        ("idle", "agent-ref=absent", "agent-not-found", "FAIL  connector: Service/web/idle"),
        ("typo", "origin=shopp:443", "Ready", "FAIL  Service: the origin is shopp.web.svc:443, but"),
        ("port", "origin=shop:444", "Ready", "FAIL  Service: Service web/shop has no TCP port 444"),
        ("empty", "", "Ready", "FAIL  endpoints: Service web/empty has no endpoints"),
        ("sick", "", "Ready", "FAIL  endpoints: Service web/sick has pods, but none is ready"),
        ("mute", "", "Ready", "FAIL  handshake: a visit to mute.example.com fails"),
    ];
    for (name, keys, ..) in broken {
        sandbox.annotate(&sandbox.offer(name, "").await?, keys).await?;
    }
    sandbox.origins.remove("mute.web.svc:443");
    sandbox.publish("shop", "").await?;
    for (service, is_ready) in [("shop", true), ("mute", true), ("sick", false)] {
        add_endpoint(&sandbox, service, is_ready).await?;
    }
    for (name, _, status, _) in broken.iter().filter(|(_, _, status, _)| !status.is_empty()) {
        sandbox.until_status(&format!("Service/web/{name}"), status).await?;
    }
    sandbox.until_condition(TUNNEL, "Serving=True").await?;

    let folder = tempfile::tempdir()?;
    for kubeconfig in [sandbox.kubeconfig(), team(&sandbox, folder.path()).await?] {
        for site in ["shop.example.com", "https://Shop.example.com/cart", "shop", "svc/shop", "Service/web/shop"] {
            let output = doctor(&sandbox, &kubeconfig, &format!("{site} -n web")).await?;
            assert_ends(&output, 0, "ok    handshake: shop.example.com answers 200 OK");
        }
        for (name, _, _, last) in broken {
            let zone = if name == "foreign" { "org" } else { "com" };
            for site in [format!("{name}.example.{zone}"), name.into()] {
                let output = doctor(&sandbox, &kubeconfig, &format!("{site} -n web")).await?;
                assert_ends(&output, 1, last);
                assert_mentions(&output.stdout, &["\n      fix: "]);
            }
        }
    }
    let misspelt = doctor(&sandbox, &sandbox.kubeconfig(), "shoq.example.com").await?;
    assert_mentions(&misspelt.stdout, &["nothing asks for shoq.example.com", "did you mean shop.example.com?"]);
    let nonsense = doctor(&sandbox, &sandbox.kubeconfig(), "pod/shop").await?;
    assert_eq!((nonsense.code, nonsense.stderr.contains("\"pod\" is not a kind of source")), (Some(2), true));
    Ok(())
}

#[tokio::test]
async fn wait_outlasts_a_rollout_and_gives_up_in_time() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.kubelet.hold(true);
    sandbox.offer("shop", "").await?;
    add_endpoint(&sandbox, "shop", true).await?;
    sandbox.until_condition(TUNNEL, "Ready=True").await?;
    let admin = sandbox.kubeconfig();
    assert_ends(&doctor(&sandbox, &admin, "shop.example.com --wait=1s").await?, 1, "FAIL  connector");
    let (waited, ()) =
        tokio::join!(doctor(&sandbox, &admin, "--wait shop.example.com"), async { sandbox.kubelet.hold(false) });
    assert_ends(&waited?, 0, "ok    handshake");
    Ok(())
}

#[tokio::test]
async fn a_site_on_cloudflare_is_walked_too() -> Result<()> {
    let sandbox = with_edge("").await?;
    for (name, keys, status, last) in [
        ("zoneless", "hostname=shop.example.edu", "zone-not-found", "FAIL  DNS: Service/web/zoneless"),
        ("guarded", "hostname=admin.example.com access=nobody", "access-failed", "FAIL  edge: Service/web/guarded"),
        ("empty", "hostname=empty.example.com", "Ready", "FAIL  endpoints: Service web/empty has no endpoints"),
    ] {
        let id = format!("Service/web/{name}");
        sandbox.put(&id, &format!("{ON} {keys}"), HTTP).await?;
        sandbox.until_status(&id, status).await?;
        assert_ends(&doctor(&sandbox, &sandbox.kubeconfig(), &id).await?, 1, last);
    }
    Ok(())
}
