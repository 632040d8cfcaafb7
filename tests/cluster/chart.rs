//! The Helm chart and the plain manifests. Pods run them in tests/e2e.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use towonel_sandbox::{Cluster, Operator, Output, Sandbox, Tool, documents};

use crate::BINARY;
use crate::certificates::CONFIGURATIONS;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

async fn helm_template(values: &Value) -> Result<Output> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, values.to_string())?;
    let mut helm = tokio::process::Command::new(Tool::Helm.path().await?);
    helm.args(["template", "towonel-operator", "charts/towonel-operator", "--kube-version=1.34.0"]);
    helm.args(["--namespace", Operator::NAMESPACE, "--values"]).arg(file.path());
    Ok(helm.current_dir(ROOT).output().await?.into())
}

pub async fn render(values: Value) -> Result<Vec<Value>> {
    documents(&helm_template(&values).await?.ok()?.stdout)
}

pub fn find<'a>(objects: &'a [Value], kind: &str) -> Result<&'a Value> {
    objects.iter().find(|object| object["kind"] == kind).with_context(|| format!("no {kind} is rendered"))
}

fn arguments(objects: &[Value]) -> Result<Vec<String>> {
    let container = &find(objects, "Deployment")?["spec"]["template"]["spec"]["containers"][0];
    Ok(serde_json::from_value(container["args"].clone())?)
}

/// Every value of the Go operator's chart, none at its default.
fn inherited_values() -> Value {
    json!({
        "image": {"repository": "example.test/operator", "tag": "v1", "pullPolicy": "Always"},
        "replicas": 3, "logLevel": "debug", "leaderElection": {"enabled": false},
        "towonel": {"apiURL": "http://127.0.0.1:1"}, "gatewayAPI": {"enabled": true},
        "credentials": {"existingSecret": "key", "tokenKey": "k"},
        "agentNamespace": "agents", "defaultAgent": {"replicas": 2},
        "agentEnv": {"A": "$(TOWONEL_API_KEY): \"x\"\n", "B": 1_000_000, "C": ""},
        "dns": {"edgeTargets": {"EU": "eu.example.com"}},
        "resources": {"requests": {"cpu": "100m"}, "limits": {"cpu": 1}},
        "crds": {"install": false, "keep": false}, "rbac": {"enabled": false}, "agentNodeRBAC": {"create": false},
        "serviceAccount": {"create": false, "annotations": {"a": "b"}},
        "observability": {
            "metrics": {
                "serviceMonitor": {"enabled": true, "interval": "1m"},
                "agentPodMonitor": {"enabled": true, "interval": "1m", "additionalLabels": {"a": "b"}},
            },
            "dashboards": {"enabled": true, "namespace": "grafana", "annotations": {"a": "b"}, "labels": {"a": "b"},
                "grafanaOperator": {"enabled": true, "allowCrossNamespaceImport": false, "folder": "Network",
                    "resyncPeriod": "1h", "matchLabels": {"a": "b"}}},
        },
    })
}

#[tokio::test]
async fn two_renders_are_identical_and_hold_no_key_bundle_or_hook() -> Result<()> {
    for source in ["self-issued", "cert-manager"] {
        let values = json!({"webhook": {"certificate": {"source": source}}});
        let text = helm_template(&values).await?.ok()?.stdout;
        assert_eq!(text, helm_template(&values).await?.stdout);
        for banned in ["caBundle:", "kind: Secret", "BEGIN", "helm.sh/hook"] {
            assert!(!text.contains(banned), "{banned} is rendered");
        }
        let crds = include_str!("../../deploy/crds.yaml").matches("kind: CustomResourceDefinition").count();
        assert_eq!(text.matches("helm.sh/resource-policy: keep").count(), crds);
    }
    Ok(())
}

#[tokio::test]
async fn a_wrong_value_is_refused_by_name() -> Result<()> {
    let dashboards = json!({"enabled": true, "grafanaOperator": {"enabled": true}});
    for (values, message) in [
        (json!({"replicaCount": 1}), "replicaCount"),
        (json!({"observability": {"metrics": {"serviceMonitor": {"enable": true}}}}), "enable"),
        (json!({"webhook": {"failurePolicy": "fail"}}), "failurePolicy"),
        (json!({"webhook": {"certificate": {"source": "secret"}}}), "set webhook.certificate.secretName"),
        (json!({"webhook": {"certificate": {"secretName": "a"}}}), "needs webhook.certificate.source=secret"),
        (json!({"towonel": {"caBundle": "a", "caConfigMap": {"name": "b"}}}), "not both"),
        (json!({"observability": {"dashboards": dashboards}}), "grafanaOperator.matchLabels"),
    ] {
        let refusal = helm_template(&values).await?.refusal()?;
        assert!(refusal.contains(message), "{values}: {refusal}");
    }
    Ok(())
}

#[tokio::test]
async fn the_go_operators_values_give_its_selector_and_flags_that_the_binary_takes() -> Result<()> {
    let mut values = inherited_values();
    values["findings"] = json!({"deny": ["tunnel-not-found"], "allow": ["plain-http-origin"]});
    let objects = render(values).await?;
    let spec = &find(&objects, "Deployment")?["spec"];
    let selector = json!({
        "app.kubernetes.io/name": "towonel-operator",
        "app.kubernetes.io/instance": "towonel-operator",
        "app.kubernetes.io/controller": "main",
    });
    assert_eq!(spec["selector"], json!({"matchLabels": selector}));
    assert_eq!(spec["replicas"], 1, "two replicas without an election would both write");
    assert_eq!(find(&objects, "GrafanaDashboard")?["spec"]["configMapRef"]["key"], "towonel-agent.json");
    assert!(find(&objects, "ConfigMap")?["metadata"]["labels"]["grafana_dashboard"].is_null());

    let arguments = arguments(&objects)?;
    for expected in [
        "--agent-env=A=$$(TOWONEL_API_KEY): \"x\"\n",
        "--agent-env=B=1000000",
        "--agent-env=C=",
        "--agent-namespace=agents",
        "--default-agent-replicas=2",
        "--dns-edge-target=EU=eu.example.com",
        "--enable-gateway-api=true",
        "--leader-elect=false",
        "--deny=tunnel-not-found",
    ] {
        assert!(arguments.iter().any(|argument| argument == expected), "{expected} is not in {arguments:?}");
    }
    // With every flag understood, it gets as far as looking for the cluster.
    let mut serve = tokio::process::Command::new(BINARY);
    serve.args(arguments).args(["--metrics-bind-address=0", "--health-probe-bind-address=0"]);
    let refusal = Output::from(serve.arg("--kubeconfig=/no/such/kubeconfig").output().await?).refusal()?;
    assert!(refusal.contains("/no/such/kubeconfig"), "{refusal}");
    Ok(())
}

#[tokio::test]
async fn the_chart_and_webhook_url_register_the_same_entries() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("webhook-failure-policy", "Fail").start().await?;
    sandbox.operator.stop().await?;
    let objects = render(json!({"webhook": {"failurePolicy": "Fail"}})).await?;
    let comparable = |mut configuration: Value| {
        let entries = configuration["webhooks"].as_array_mut().into_iter().flatten();
        let entries: Vec<_> = entries.map(|entry| (entry["clientConfig"].take(), entry.to_string()).1).collect();
        entries.join("\n").replace("system:serviceaccount:towonel-system:", "")
    };
    for id in CONFIGURATIONS {
        let registered = comparable(sandbox.get(id).await?);
        sandbox.delete(id).await?;
        let charted = find(&objects, id.trim_end_matches("/towonel-operator"))?;
        assert_eq!(comparable(sandbox.apply_object(charted).await?), registered);
        assert!(registered.contains("not-the-operator"), "{registered}");
    }

    // A run outside the cluster must not take the webhooks from the chart's release.
    assert_eq!(sandbox.operator.spawn()?.exit().await?.code(), Some(2));
    assert!(sandbox.operator.log().contains("uninstall that one first"), "{}", sandbox.operator.log_tail());
    Ok(())
}

#[tokio::test]
async fn the_api_server_accepts_the_manifests_under_restricted_pod_security() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    cluster.create_namespace(Operator::NAMESPACE).await?;
    let kubectl = "apply --dry-run=server --server-side --force-conflicts --warnings-as-errors";
    cluster.kubectl(&format!("{kubectl} --kustomize deploy")).await?.ok()?;

    let values = json!({
        "crds": {"install": false},
        "towonel": {"caBundle": "-----BEGIN CERTIFICATE-----\n"},
        "webhook": {"namespaceSelector": {"matchLabels": {"a": "b"}}, "certificate": {"source": "secret", "secretName": "a"}},
        "networkPolicy": {"enabled": true, "webhookFrom": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]},
        "observability": {"dashboards": {"enabled": true}},
        "imagePullSecrets": [{"name": "a"}], "nodeSelector": {"a": "b"}, "tolerations": [{"operator": "Exists"}],
        "podLabels": {"a": "b"}, "podAnnotations": {"a": "b"}, "priorityClassName": "system-cluster-critical",
    });
    let manifests = helm_template(&values).await?.ok()?.stdout;
    cluster.kubectl_with(&format!("{kubectl} -f -"), &manifests).await?.ok()?;
    Ok(())
}

#[tokio::test]
async fn the_examples_work_and_the_operator_is_refused_nothing() -> Result<()> {
    let tunnel = "TowonelTunnel/towonel-system/edge";
    let sandbox = Sandbox::start(BINARY).await?;
    for object in render(json!({"crds": {"install": false}})).await? {
        if object["metadata"]["name"] == "towonel-operator-agent-node-reader" {
            sandbox.apply_object(&object).await?;
        }
    }
    let key = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"token": towonel_sandbox::API_KEY},
        "metadata": {"name": "towonel-api", "namespace": Operator::NAMESPACE}});
    sandbox.apply_object(&key).await?;
    sandbox.kubectl("apply -f deploy/examples").await?.ok()?;
    sandbox.apply(include_str!("chart_rbac.yaml")).await?;
    let dns = json!({"mode": "DNSEndpoint", "cnameTarget": "edge.example.com"});
    sandbox.patch(tunnel, json!({"spec": {"dns": dns}})).await?;

    for source in [
        "Service/default/shop",
        "Service/default/blocks",
        "Service/default/balanced",
        "HTTPRoute/default/wiki",
        "Ingress/default/docs",
    ] {
        sandbox.until_status(source, "Ready").await?;
    }
    sandbox.until_condition(tunnel, "DNSEndpointSynced=True").await?;
    let reader = "ClusterRoleBinding/towonel-operator-agent-node-reader";
    sandbox.until_object(reader, "to name the agent", |it| it["subjects"][0]["name"] == "direct").await?;
    let addressed = |it: &Value| it["status"]["loadBalancer"]["ingress"].is_array();
    sandbox.until_object("Service/default/balanced", "to get an address", addressed).await?;

    sandbox.delete(tunnel).await?;
    sandbox.until_gone(tunnel).await?;
    assert!(!sandbox.operator.log().contains("is forbidden"), "{}", sandbox.operator.log());
    Ok(())
}
