//! Proxies, other tools' conventions, and the manual's manifests for Flux and Argo CD.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use towonel_sandbox::{Operator, documents};

use crate::chart::{ROOT, find, render};
use crate::support::*;

/// Answers every CONNECT with `target`, and counts them.
async fn run_proxy(listener: TcpListener, target: String, calls: Arc<AtomicUsize>) -> Result<()> {
    loop {
        let (mut client, mut line) = (BufReader::new(listener.accept().await?.0), String::new());
        while !line.ends_with("\r\n\r\n") && client.read_line(&mut line).await? > 0 {}
        calls.fetch_add(1, Ordering::SeqCst);
        let mut server = TcpStream::connect(&target).await?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        tokio::spawn(async move { copy_bidirectional(&mut client, &mut server).await });
    }
}

#[tokio::test]
async fn a_proxy_in_the_environment_is_used_as_kubectl_uses_it() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    let mut config = documents(&std::fs::read_to_string(sandbox.kubeconfig())?)?.remove(0);
    let server = config["clusters"][0]["cluster"]["server"].as_str().context("no server")?.replace("https://", "");
    let (listener, calls) = (TcpListener::bind("127.0.0.1:0").await?, Arc::<AtomicUsize>::default());
    let proxy = listener.local_addr()?.to_string();
    let mut tasks = tokio::task::JoinSet::new();
    tasks.spawn(run_proxy(listener, server.clone(), calls.clone()));
    // This machine too, but not by a name that Go takes for loopback.
    config["clusters"][0]["cluster"]["server"] = json!(format!("https://{}", server.replace("127.0.0.1", "0.0.0.0")));
    config["clusters"][0]["cluster"]["tls-server-name"] = json!("127.0.0.1");
    let far = tempfile::NamedTempFile::new()?;
    std::fs::write(&far, config.to_string())?;

    let cases = [
        (far.path(), format!("http://{proxy}"), "example.com", true),
        (far.path(), proxy.clone(), "", true),
        (far.path(), format!("http://{proxy}"), "example.com,0.0.0.0/8", false),
        (&sandbox.kubeconfig(), format!("http://{proxy}"), "example.com", false),
    ];
    for (kubeconfig, proxy, no_proxy, is_proxied) in cases {
        let mut command = tokio::process::Command::new(sandbox.binary());
        command.arg("doctor").arg("--kubeconfig").arg(kubeconfig).env_clear();
        let output = Output::from(command.env("HTTPS_PROXY", &proxy).env("NO_PROXY", no_proxy).output().await?);
        assert_eq!(
            (output.code, calls.swap(0, Ordering::SeqCst) > 0),
            (Some(0), is_proxied),
            "{proxy} {no_proxy}: {output}"
        );
    }
    Ok(())
}

#[tokio::test]
async fn an_error_is_in_words_and_names_its_server() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    let mut config = documents(&std::fs::read_to_string(sandbox.kubeconfig())?)?.remove(0);
    let file = tempfile::NamedTempFile::new()?;
    let mut run = async |field: &str, value: Value| -> Result<String> {
        *config.pointer_mut(field).context("no such field")? = value;
        std::fs::write(&file, config.to_string())?;
        let mut command = tokio::process::Command::new(sandbox.binary());
        Ok(Output::from(command.args(["plan", "--cluster", "--kubeconfig"]).arg(file.path()).output().await?).stderr)
    };
    let refused = run("/users/0/user", json!({"token": "wrong"})).await?;
    assert_eq!(refused, "error: cannot talk to the API server at 127.0.0.1: Unauthorized\n");
    let closed = run("/clusters/0/cluster/server", json!("https://127.0.0.1:1")).await?;
    assert_mentions(&closed, &["cannot talk to the API server at 127.0.0.1: ", "Connection refused"]);
    assert!(!closed.contains(['{', '"']), "{closed}");

    sandbox.hub.fail_times("* /v1/invites", Fault::Status(503), usize::MAX);
    sandbox.put(TUNNEL, "", "").await?;
    let message = sandbox.until_condition(TUNNEL, "Ready=False/APIError").await?;
    assert_mentions(&message, &["503", sandbox.hub.url().trim_end_matches('/')]);
    Ok(())
}

#[tokio::test]
async fn the_chart_takes_global_marks_and_variables_and_lets_teams_read() -> Result<()> {
    let (on, variable) = (json!({"enabled": true}), json!({"name": "HTTPS_PROXY", "value": "http://proxy:3128"}));
    let objects = render(json!({
        "global": {"labels": {"team": "net", "tier": 1, "app.kubernetes.io/name": "other"}, "annotations": {"owner": "net"}},
        "extraEnv": [variable], "tlsImage": "mirror.example.com/caddy:2", "crds": {"install": false},
        "serviceAccount": {"annotations": {"own": "kept"}}, "networkPolicy": on,
        "webhook": {"certificate": {"source": "cert-manager"}, "namespaceSelector": {"matchLabels": {"a": "b"}}},
        "observability": {"dashboards": on, "metrics": {"serviceMonitor": on, "prometheusRule": on}},
    }))
    .await?;
    for object in &objects {
        let (labels, kind) = (&object["metadata"]["labels"], &object["kind"]);
        let marks = json!([
            labels["team"],
            labels["tier"],
            labels["app.kubernetes.io/name"],
            object["metadata"]["annotations"]["owner"]
        ]);
        assert_eq!(marks, json!(["net", "1", "towonel-operator", "net"]), "{kind}");
    }
    assert_eq!(find(&objects, "ServiceAccount")?["metadata"]["annotations"]["own"], "kept");
    for kind in ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"] {
        assert_eq!(find(&objects, kind)?["metadata"]["annotations"]["admissions.enforcer/disabled"], "true");
    }
    let operator = container(find(&objects, "Deployment")?);
    assert_eq!(operator["env"].as_array().and_then(|all| all.last()), Some(&variable));
    assert_mentions(&operator["args"].to_string(), &["--tls-image=mirror.example.com/caddy:2"]);

    let is_view = |it: &&Value| it["metadata"]["labels"]["rbac.authorization.k8s.io/aggregate-to-view"] == "true";
    let readable = objects.iter().find(is_view).context("no role is aggregated")?["rules"][0]["resources"].to_string();
    for crd in render(json!({})).await?.iter().filter(|it| it["kind"] == "CustomResourceDefinition") {
        assert_mentions(&readable, &[&crd["spec"]["names"]["plural"].to_string()]);
    }
    Ok(())
}

/// No Flux or Argo CD controller runs here, so this does their part: Helm with what the manifest says, and an apply.
#[tokio::test]
async fn the_manuals_flux_and_argo_cd_manifests_install_the_chart() -> Result<()> {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/install.md"))?;
    let blocks = page.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let objects = documents(&Vec::from_iter(blocks.filter(|it| it.starts_with("apiVersion:"))).join("---\n"))?;
    let cluster = Cluster::private(BINARY, &[]).await?;
    cluster.create_namespace(Operator::NAMESPACE).await?;
    for object in &objects {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        cluster.create_namespace(text("/metadata/namespace")).await?;
        cluster.apply_object(&stand_in_crd(text("/apiVersion"), text("/kind"))).await?;
        let apply = async || cluster.kubectl_with("apply -f -", &object.to_string()).await?.ok();
        towonel_sandbox::eventually(text("/kind"), apply).await?;
    }
    let (flux, argo) = (&find(&objects, "HelmRelease")?["spec"], &find(&objects, "Application")?["spec"]);
    assert_eq!(flux["chart"]["spec"]["sourceRef"]["name"], find(&objects, "GitRepository")?["metadata"]["name"]);
    let helm = &argo["source"]["helm"];
    for (place, values) in [
        (json!([flux["chart"]["spec"]["chart"], flux["releaseName"], flux["targetNamespace"]]), &flux["values"]),
        (json!([argo["source"]["path"], helm["releaseName"], argo["destination"]["namespace"]]), &helm["valuesObject"]),
    ] {
        assert_eq!(place, json!(["charts/towonel-operator", "towonel-operator", Operator::NAMESPACE]));
        let release = json!({"apiVersion": "v1", "kind": "List", "items": render(values.clone()).await?});
        cluster.kubectl_with("apply --server-side --force-conflicts -f -", &release.to_string()).await?.ok()?;
        let deployment = cluster.get("Deployment/towonel-system/towonel-operator").await?;
        assert_eq!(container(&deployment)["image"], "registry.example.com/towonel-operator:0.1.0");
    }
    Ok(())
}
