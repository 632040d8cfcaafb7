//! A Server as an FrpServer.

use serde::{Deserialize, de::IgnoredAny};

use super::theirs::{FromSecret, Input, PodTemplate};
use crate::backend::{
    foreign::Theirs,
    frp::api::{AllowedPorts, FrpServerSpec, ServerTls, ServiceSettings, connection_secret},
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Server {
    bind: Bind,
    allow_ports: AllowedPorts,
    vhost: Vhost,
    authentication: Authentication,
    service: ServiceSettings,
    dashboard: Dashboard,
    metrics: Dashboard,
    pod_template: PodTemplate,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Bind {
    port: Option<u16>,
    kcp_port: Option<u16>,
    quic_port: Option<u16>,
    tls: Tls,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tls {
    certificate: Option<FromSecret>,
    #[serde(rename = "clientCA")]
    client_ca: Option<FromSecret>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Vhost {
    http_port: Option<u16>,
    https_port: Option<u16>,
    subdomain_host: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Authentication {
    token: Option<FromSecret>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dashboard {
    enabled: bool,
    tls: Option<IgnoredAny>,
    service: ServiceSettings,
}

pub fn server(object: &Theirs, input: &Input, notes: &mut Vec<String>) -> Result<FrpServerSpec, String> {
    let Server { bind, allow_ports, vhost, authentication, service, dashboard, metrics, pod_template } =
        object.read(notes)?;
    let mut tls = ServerTls { client_ca_secret_ref: bind.tls.client_ca.map(|it| it.secret), ..ServerTls::default() };
    if let Some(FromSecret { secret }) = bind.tls.certificate {
        let issued =
            input.documents.iter().find(|it| it["kind"] == "Certificate" && it["spec"]["secretName"] == secret.name);
        // With none, the user is told that the field is missing.
        tls.server_name = issued.and_then(|it| it["spec"]["dnsNames"][0].as_str()).unwrap_or_default().into();
        tls.secret_name = secret.name;
    }
    let connection = connection_secret(object.name);
    notes.push(format!("it gets a new Service, and waits until the old Secret {connection} is gone"));
    if authentication.token.is_none() {
        notes.push(
            "a new token is generated; to keep the old one, copy it to a Secret and name that in spec.tokenSecretRef"
                .into(),
        );
    }
    // Ours has no TLS, so one that had it stays inside the cluster.
    let is_carried = dashboard.enabled && dashboard.tls.is_none();
    notes.extend(dashboard.tls.map(|_| "the dashboard has no TLS, so its Service is now a ClusterIP".into()));
    Ok(FrpServerSpec {
        port: bind.port,
        kcp_port: bind.kcp_port,
        quic_port: bind.quic_port,
        http_port: vhost.http_port,
        https_port: vhost.https_port,
        subdomain_host: vhost.subdomain_host,
        allowed_ports: allow_ports,
        token_secret_ref: authentication.token.map(|it| it.secret),
        tls,
        service,
        dashboard: (dashboard.enabled || metrics.enabled)
            .then(|| if is_carried { dashboard.service } else { ServiceSettings::default() }),
        workload: pod_template.into(),
        ..FrpServerSpec::default()
    })
}
