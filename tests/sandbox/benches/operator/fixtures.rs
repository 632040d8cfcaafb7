//! The objects that are applied, and the reviews that are sent.

use serde_json::{Value, json};

pub const TUNNEL_NAMESPACE: &str = "net";
pub const PER_NAMESPACE: usize = 100;

pub fn tunnel(index: usize) -> Value {
    let metadata = json!({"namespace": TUNNEL_NAMESPACE, "name": format!("edge-{index}")});
    json!({"apiVersion": "towonel.io/v1alpha1", "kind": "TowonelTunnel", "metadata": metadata, "spec": {}})
}

pub fn namespace_of(index: usize) -> String {
    format!("team-{}", index / PER_NAMESPACE)
}

/// As a Helm chart would render it, but headless, which spares the API server from finding an address.
pub fn service(namespace: &str, name: &str) -> Value {
    let labels = json!({
        "app.kubernetes.io/name": name,
        "app.kubernetes.io/instance": name,
        "app.kubernetes.io/managed-by": "Helm",
    });
    json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"namespace": namespace, "name": name, "labels": labels},
        "spec": {
            "clusterIP": "None",
            "selector": {"app.kubernetes.io/name": name},
            "ports": [
                {"name": "https", "protocol": "TCP", "port": 443, "targetPort": 8443},
                {"name": "metrics", "protocol": "TCP", "port": 9090, "targetPort": 9090},
            ],
        },
    })
}

pub fn published(namespace: &str, name: &str, tunnel: usize) -> Value {
    let mut service = service(namespace, name);
    service["metadata"]["annotations"] = json!({
        "towonel.io/tunnel": "true",
        "towonel.io/tunnel-ref": format!("{TUNNEL_NAMESPACE}/edge-{tunnel}"),
        "towonel.io/hostname": format!("{name}.example.com"),
    });
    service
}

pub fn source(index: usize, tunnels: usize) -> Value {
    published(&namespace_of(index), &format!("app-{index}"), index % tunnels)
}

/// One Service that gives its tunnel a hostname for each of its ports, which are named `p0`, `p1` and so on.
pub fn with_many_hostnames(namespace: &str, tunnel: usize, hostnames: usize) -> Value {
    let mut service = service(namespace, &format!("app-{tunnel}"));
    service["spec"]["ports"] = (0..hostnames).map(|it| json!({"name": format!("p{it}"), "port": 1000 + it})).collect();
    let annotations = &mut service["metadata"]["annotations"];
    annotations["towonel.io/tunnel"] = "true".into();
    annotations["towonel.io/tunnel-ref"] = format!("{TUNNEL_NAMESPACE}/edge-{tunnel}").into();
    for port in 0..hostnames {
        annotations[format!("towonel.io/p{port}.hostname")] = format!("p{port}.app-{tunnel}.example.com").into();
    }
    service
}

pub fn ingress(namespace: &str, name: &str) -> Value {
    let metadata = json!({"namespace": namespace, "name": name});
    let spec = json!({"ingressClassName": "nginx", "rules": [{"host": format!("{name}.example.org")}]});
    json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata, "spec": spec})
}

pub fn with_annotation(mut object: Value, key: &str, value: &str) -> Value {
    object["metadata"]["annotations"][key] = value.into();
    object
}

pub fn secret(namespace: &str, name: &str) -> Value {
    let (metadata, data) = (json!({"namespace": namespace, "name": name}), json!({"value": "x".repeat(1024)}));
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Case {
    New,
    /// A stored source gets another hostname.
    Update,
    /// A new Service asks for a hostname that a stored one holds.
    Conflict,
    Faulty,
}

pub struct Review {
    pub case: Case,
    pub uid: String,
    pub body: String,
}

/// Of every ten: five new Services, two updates, a conflict, a misspelt key and a bad hostname. No two are alike.
pub fn reviews(sources: usize, tunnels: usize) -> Vec<Review> {
    const COUNT: usize = 1000;
    const HOSTNAME: &str = "towonel.io/hostname";
    let one = |number: usize| {
        // A prime stride spreads the look-ups over every table.
        let index = number * 7919 % sources;
        let new = published(&namespace_of(index), &format!("new-{number}"), index % tunnels);
        let (case, object, old) = match number % 10 {
            1 | 6 => {
                // The peer's policy does not know the status annotation, so only the old object has it.
                let new = with_annotation(source(index, tunnels), HOSTNAME, &format!("www-{number}.example.com"));
                (Case::Update, new, Some(with_annotation(source(index, tunnels), "towonel.io/status", "Ready")))
            }
            3 => (Case::Conflict, with_annotation(new, HOSTNAME, &format!("app-{index}.example.com")), None),
            5 => (Case::Faulty, with_annotation(new, "towonel.io/proxy-protocl", "none"), None),
            8 => (Case::Faulty, with_annotation(new, HOSTNAME, &format!("https://new-{number}.example.com")), None),
            _ => (Case::New, new, None),
        };
        let uid = format!("705ab4f5-6393-41e8-b7cc-{number:012}");
        Review { case, body: review(&uid, object, old).to_string(), uid }
    };
    (0..COUNT).map(one).collect()
}

fn review(uid: &str, object: Value, old: Option<Value>) -> Value {
    let kind = json!({"group": "", "version": "v1", "kind": "Service"});
    let resource = json!({"group": "", "version": "v1", "resource": "services"});
    let (operation, options) = if old.is_some() { ("UPDATE", "UpdateOptions") } else { ("CREATE", "CreateOptions") };
    let request = json!({
        "uid": uid,
        "kind": kind,
        "resource": resource,
        "requestKind": kind,
        "requestResource": resource,
        "name": object["metadata"]["name"],
        "namespace": object["metadata"]["namespace"],
        "operation": operation,
        "userInfo": {"username": "admin", "groups": ["system:masters", "system:authenticated"]},
        "object": as_admitted(object),
        "oldObject": old.map(as_admitted),
        "dryRun": false,
        "options": {"apiVersion": "meta.k8s.io/v1", "kind": options, "fieldManager": "helm"},
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
}

/// Adds what the API server has filled in by the time that it calls a webhook.
fn as_admitted(mut service: Value) -> Value {
    let owned = |map: &Value| -> Value {
        map.as_object().into_iter().flatten().map(|(key, _)| (format!("f:{key}"), json!({}))).collect()
    };
    let metadata = &mut service["metadata"];
    let fields = json!({
        "f:metadata": {"f:annotations": owned(&metadata["annotations"]), "f:labels": owned(&metadata["labels"])},
        "f:spec": {"f:clusterIP": {}, "f:selector": {}, "f:ports": {r#"k:{"port":443,"protocol":"TCP"}"#: {}}},
    });
    metadata["uid"] = "0d9c1f0e-5b7a-4c53-9a52-3f6d2b8e7a41".into();
    metadata["creationTimestamp"] = "2026-01-01T00:00:00Z".into();
    metadata["managedFields"] = json!([{
        "manager": "helm",
        "operation": "Apply",
        "apiVersion": "v1",
        "time": "2026-01-01T00:00:00Z",
        "fieldsType": "FieldsV1",
        "fieldsV1": fields,
    }]);
    let spec = &mut service["spec"];
    spec["type"] = "ClusterIP".into();
    spec["sessionAffinity"] = "None".into();
    spec["internalTrafficPolicy"] = "Cluster".into();
    service["status"] = json!({"loadBalancer": {}});
    service
}
