//! A Client or a ServerPool as an FrpTunnel.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::Deserialize;

use super::theirs::{FromSecret, Input, PREFIX, PodTemplate};
use crate::{
    api::{PolicyRule, SecretKeyRef},
    backend::{
        foreign::Theirs,
        frp::api::{CERTIFICATE, ClientTls, EgressProxy, FrpTunnelSpec, Oidc, PRIVATE_KEY, ServerEntry, Wire},
    },
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Client {
    server: Server,
    #[serde(default)]
    user: String,
    #[serde(default)]
    pod_template: PodTemplate,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pool {
    allocation_policy: Option<Allocation>,
    allowed_ports: Vec<IntOrString>,
    client_template: ClientTemplate,
    servers: Vec<Server>,
}

#[derive(PartialEq, Deserialize)]
enum Allocation {
    Auto,
    Explicit,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClientTemplate {
    pod_template: PodTemplate,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Server {
    name: Option<String>,
    host: String,
    port: Option<u16>,
    #[serde(alias = "transportProtocol")]
    protocol: Wire,
    public_address: String,
    allowed_ports: Vec<IntOrString>,
    stun_server: String,
    authentication: Authentication,
    tls: Tls,
    transport: Transport,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Authentication {
    token: Option<FromSecret>,
    oidc: Option<TheirOidc>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TheirOidc {
    #[serde(alias = "clientID")]
    client_id: FromSecret,
    client_secret: FromSecret,
    #[serde(alias = "tokenEndpointURL")]
    token_endpoint_url: String,
    #[serde(default)]
    audience: String,
    #[serde(default)]
    scope: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tls {
    enable: Option<bool>,
    trusted_ca_file: Option<Ca>,
    cert_file: Option<FromSecret>,
    key_file: Option<FromSecret>,
    server_name: String,
    use_system_ca: bool,
}

#[derive(Deserialize)]
struct Ca {
    secret: Option<SecretKeyRef>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Transport {
    pool_count: Option<i32>,
    tcp_mux: Option<bool>,
    #[serde(rename = "proxyURL")]
    proxy_url: Option<String>,
    proxy_credentials: Credentials,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Credentials {
    username: Option<FromSecret>,
    password: Option<FromSecret>,
}

/// With no routes yet. Only its own namespace could use a Client, so the policy is empty.
pub fn tunnel(object: &Theirs, input: &Input, notes: &mut Vec<String>) -> Result<FrpTunnelSpec, String> {
    if input.of_kind("Client").filter(|other| other.name == object.name && other.is_beside(object)).count() > 1 {
        return Err("the input has several of this name; import one cluster at a time".into());
    }
    let Client { server, user, pod_template } = object.read(notes)?;
    let servers = vec![ServerEntry { user, ..entry(server, notes)? }];
    Ok(FrpTunnelSpec { servers, connector: pod_template.into(), policy: Some(Vec::new()), ..FrpTunnelSpec::default() })
}

/// A pool gave any namespace ports, and nothing else. An explicit one is kept to the namespaces that name it today.
pub fn pool(object: &Theirs, input: &Input, notes: &mut Vec<String>) -> Result<FrpTunnelSpec, String> {
    let pool: Pool = object.read(notes)?;
    let mut servers = pool.servers.into_iter().map(|server| entry(server, notes)).collect::<Result<Vec<_>, _>>()?;
    for server in servers.iter_mut().filter(|server| server.allowed_ports.is_empty()) {
        server.allowed_ports.clone_from(&pool.allowed_ports);
    }
    let is_explicit = pool.allocation_policy == Some(Allocation::Explicit);
    let is_earlier = |other: &Theirs| other.name < object.name && other.whole["spec"]["allocationPolicy"] != "Explicit";
    let default = !is_explicit && !input.of_kind("ServerPool").any(is_earlier);
    if is_explicit {
        notes.push("only the namespaces that name it today may use it; list any other in spec.policy".into());
    } else if !default {
        notes.push(
            "a Service gets it only with towonel.io/tunnel-ref; list its servers in the first pool instead".into(),
        );
    }
    let names_it =
        |service: &&Theirs| service.whole["metadata"]["annotations"][format!("{PREFIX}server-pool")] == object.name;
    let users = input.of_kind("Service").filter(names_it).map(|service| service.namespace.unwrap_or("default").into());
    let rule = PolicyRule {
        namespaces: if is_explicit { BTreeSet::from_iter(users).into_iter().collect() } else { vec!["*".into()] },
        ports: vec![IntOrString::String("*".into())],
        ..PolicyRule::default()
    };
    let policy = Some(if rule.namespaces.is_empty() { Vec::new() } else { vec![rule] });
    Ok(FrpTunnelSpec {
        servers,
        connector: pool.client_template.pod_template.into(),
        policy,
        default,
        ..FrpTunnelSpec::default()
    })
}

fn entry(server: Server, notes: &mut Vec<String>) -> Result<ServerEntry, String> {
    let (Authentication { token, oidc }, transport) = (server.authentication, server.transport);
    let Credentials { username, password } = transport.proxy_credentials;
    if transport.proxy_url.as_ref().is_some_and(|url| url.contains('@')) {
        return Err("its proxyURL holds a user or a password; move them to proxyCredentials".into());
    }
    let secret = |from: Option<FromSecret>| from.map(|it| it.secret);
    Ok(ServerEntry {
        name: server.name.unwrap_or_else(|| "main".into()),
        host: server.host,
        port: server.port,
        protocol: server.protocol,
        public_address: server.public_address,
        allowed_ports: server.allowed_ports,
        stun_server: server.stun_server,
        token_secret_ref: secret(token),
        oidc: oidc.map(|oidc| Oidc {
            token_url: oidc.token_endpoint_url,
            client_id_secret_ref: oidc.client_id.secret,
            client_secret_ref: oidc.client_secret.secret,
            audience: oidc.audience,
            scope: oidc.scope,
        }),
        tls: tls(server.tls, notes)?,
        proxy: transport.proxy_url.map(|url| EgressProxy {
            url,
            username_secret_ref: secret(username),
            password_secret_ref: secret(password),
        }),
        pool_count: transport.pool_count,
        tcp_mux: transport.tcp_mux.filter(|is_on| !is_on),
        ..ServerEntry::default()
    })
}

fn tls(tls: Tls, notes: &mut Vec<String>) -> Result<ClientTls, String> {
    notes.extend((tls.enable == Some(false)).then(|| "TLS to the server is now on, as frps allows by default".into()));
    let client_certificate_secret = match (tls.cert_file.map(|it| it.secret), tls.key_file.map(|it| it.secret)) {
        (None, None) => String::new(),
        (Some(cert), Some(key)) if cert.name == key.name && (&*cert.key, &*key.key) == (CERTIFICATE, PRIVATE_KEY) => {
            cert.name
        }
        _ => return Err("put its certificate and key in one Secret, as tls.crt and tls.key".into()),
    };
    let ca = tls.trusted_ca_file.map(|ca| ca.secret.ok_or("its CA is not in a Secret; move it to one"));
    Ok(ClientTls {
        ca_secret_ref: ca.transpose()?,
        system_ca: tls.use_system_ca,
        server_name: tls.server_name,
        client_certificate_secret,
    })
}
