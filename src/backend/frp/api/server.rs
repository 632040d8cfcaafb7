//! The FrpServer resource. Doc comments become the text of `kubectl explain`.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DEFAULT_PORT, WorkloadStatus};
use crate::api::{PodSettings, SecretKeyRef, Transport, is_default};

pub const DASHBOARD_PORT: u16 = 7500;
/// On a generated certificate. Each is its own CA, so the name need not tell servers apart.
const GENERATED_NAME: &str = "frps";

/// What the server should be.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "towonel.io",
    version = "v1alpha1",
    kind = "FrpServer",
    namespaced,
    status = "WorkloadStatus",
    doc = "An FrpServer runs frps behind a Service, for FrpTunnels in this cluster and in others.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Address","type":"string","jsonPath":".status.address"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#
)]
#[serde(default, rename_all = "camelCase")]
pub struct FrpServerSpec {
    /// Where frpc logs in over tcp or websocket; by default 7000.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub port: Option<u16>,
    /// Where frpc logs in over kcp.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub kcp_port: Option<u16>,
    /// Where frpc logs in over quic.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub quic_port: Option<u16>,
    /// Where visitors reach hostnames over plain HTTP.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub http_port: Option<u16>,
    /// Where visitors reach hostnames over TLS.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub https_port: Option<u16>,
    /// frps's subDomainHost, for clients that give only a subdomain.
    #[serde(skip_serializing_if = "is_default")]
    pub subdomain_host: String,
    /// The public ports that routes may have: at most 500, since the Service lists each. By default none.
    #[serde(skip_serializing_if = "is_default")]
    pub allowed_ports: AllowedPorts,
    /// The most public ports that one frpc may hold.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub max_ports_per_client: Option<u16>,
    /// The Secret, in this namespace, with the token; by default one is generated.
    #[serde(skip_serializing_if = "is_default")]
    pub token_secret_ref: Option<SecretKeyRef>,
    /// Its certificate, and those of its clients. TLS is always required.
    #[serde(skip_serializing_if = "is_default")]
    pub tls: ServerTls,
    /// The name or address that visitors use; by default the load balancer's.
    #[serde(skip_serializing_if = "is_default")]
    pub public_address: String,
    /// The Service for logins and visitors; by default a LoadBalancer.
    #[serde(skip_serializing_if = "is_default")]
    pub service: ServiceSettings,
    /// Turns on frps's dashboard and /metrics, behind a generated password, on a Service of their own; by default a ClusterIP.
    #[serde(skip_serializing_if = "is_default")]
    pub dashboard: Option<ServiceSettings>,
    /// The frps pod. There is one at most, since frps shares no state.
    #[serde(skip_serializing_if = "is_default")]
    pub workload: PodSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AllowedPorts {
    /// Numbers, or ranges such as "8000-8010".
    #[serde(skip_serializing_if = "is_default")]
    pub tcp: Vec<IntOrString>,
    /// Numbers, or ranges such as "8000-8010".
    #[serde(skip_serializing_if = "is_default")]
    pub udp: Vec<IntOrString>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerTls {
    /// A Secret with tls.crt and tls.key; by default a self-signed certificate is generated.
    #[serde(skip_serializing_if = "is_default")]
    pub secret_name: String,
    /// The name on that certificate.
    #[serde(skip_serializing_if = "is_default")]
    pub server_name: String,
    /// The Secret with the CA that clients' certificates must come from. Here the key is "ca.crt" when empty.
    #[serde(rename = "clientCASecretRef", skip_serializing_if = "is_default")]
    pub client_ca_secret_ref: Option<SecretKeyRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSettings {
    /// The Service's type.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub service_type: Option<ServiceType>,
    /// Its annotations.
    #[serde(skip_serializing_if = "is_default")]
    pub annotations: BTreeMap<String, String>,
    /// Its load balancer class, which Kubernetes does not let change.
    #[serde(skip_serializing_if = "is_default")]
    pub load_balancer_class: String,
    /// Who may connect, if the load balancer enforces it.
    #[serde(skip_serializing_if = "is_default")]
    pub load_balancer_source_ranges: Vec<String>,
    /// Local keeps the visitor's address.
    #[serde(skip_serializing_if = "is_default")]
    pub external_traffic_policy: TrafficPolicy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum ServiceType {
    #[default]
    LoadBalancer,
    NodePort,
    #[serde(rename = "ClusterIP")]
    ClusterIp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum TrafficPolicy {
    #[default]
    Cluster,
    Local,
}

impl FrpServerSpec {
    pub fn port(&self) -> u16 {
        self.port.unwrap_or(DEFAULT_PORT)
    }

    /// The ports on which frps itself takes connections from outside, each with its field.
    pub fn own_ports(&self) -> impl Iterator<Item = (Transport, u16, &'static str)> + use<> {
        let ports = [
            (Transport::Tcp, Some(self.port()), "port"),
            (Transport::Udp, self.kcp_port, "kcpPort"),
            (Transport::Udp, self.quic_port, "quicPort"),
            (Transport::Tcp, self.http_port, "httpPort"),
            (Transport::Tcp, self.https_port, "httpsPort"),
        ];
        ports.into_iter().filter_map(|(transport, number, field)| Some((transport, number?, field)))
    }

    /// The name on its certificate.
    pub fn server_name(&self) -> &str {
        if self.tls.secret_name.is_empty() { GENERATED_NAME } else { &self.tls.server_name }
    }
}
