//! cloudflare-operator's TunnelBinding as the rules that it makes of it.

use k8s_openapi::api::core::v1::ServicePort;
use serde::Deserialize;
use serde_json::Value;

use super::{request::Request, rule::Rule, services::Services, target::Target};
use crate::backend::foreign::read_part;

/// They do not matter without a `proxyType`, and the operator reads no subject's kind.
const IDLE: [&str; 3] = ["kind", "spec.proxyAddress", "spec.proxyPort"];
/// It passes over any other.
const PROTOCOLS: [&str; 7] = ["http", "https", "tcp", "udp", "ssh", "rdp", "smb"];

/// What a binding takes from its tunnel.
pub struct Inherited<'a> {
    pub domain: &'a str,
    /// Where cloudflared runs.
    pub namespace: Option<&'a str>,
    /// The key of the CA for a subject that names none.
    pub ca: &'a str,
}

#[derive(Deserialize)]
struct Subject {
    name: String,
    #[serde(default)]
    spec: Settings,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    fqdn: String,
    protocol: String,
    path: String,
    target: String,
    ca_pool: String,
    no_tls_verify: bool,
    http2_origin: bool,
    proxy_type: String,
}

pub fn rules(services: &Services, tunnel: &Inherited) -> Vec<Rule> {
    let binding = services.source;
    let Some(subjects) = binding.whole["subjects"].as_array() else {
        return vec![Rule::unreadable(binding, &Value::Null, &Value::Null, "it has no list of subjects".into())];
    };
    let rule = |(index, written): (usize, &Value)| {
        let place = format!("{binding} subjects[{index}]");
        let fqdn = written["spec"]["fqdn"].as_str().filter(|it| !it.is_empty()).map(String::from);
        let hostname = fqdn.or_else(|| Some(format!("{}.{}", written["name"].as_str()?, tunnel.domain)));
        match (read(written), hostname) {
            (Ok(subject), Some(hostname)) => {
                let recorded =
                    Some(&binding.whole["status"]["services"][index]).filter(|it| it["hostname"] == hostname);
                let target = target(&subject, recorded.and_then(|it| it["target"].as_str()), services, tunnel);
                Rule::new(place, &hostname, &subject.spec.path, target)
            }
            (read, hostname) => {
                Rule::unreadable(place, &hostname.into(), &written["spec"]["path"], read.err().unwrap_or_default())
            }
        }
    };
    subjects.iter().enumerate().map(rule).collect()
}

fn read(subject: &Value) -> Result<Subject, String> {
    let (subject, unread) = read_part::<Subject>(subject, "")?;
    match unread.iter().find(|field| !IDLE.contains(&field.as_str())) {
        Some(field) => Err(format!("{field} has no counterpart, and without it more might be reachable")),
        None if subject.spec.fqdn == "*" => Err("cloudflared refuses a catch-all before the last rule".into()),
        None => Ok(subject),
    }
}

/// `recorded` is the target in the binding's status.
fn target(
    subject: &Subject,
    recorded: Option<&str>,
    services: &Services,
    tunnel: &Inherited,
) -> Result<Target, String> {
    let Subject { name, spec } = subject;
    let service = if !spec.target.is_empty() {
        spec.target.clone()
    } else if let Some(service) = services.find(name)? {
        let port =
            service.ports.into_iter().flatten().next().ok_or_else(|| format!("its Service {name} has no port"))?;
        format!("{}://{}:{}", scheme(&spec.protocol, &port), services.host(name), port.port)
    } else {
        recorded
            .ok_or_else(|| format!("its Service {name} is not in the input, so its port is not known; add it"))?
            .into()
    };
    let request = Request {
        ca_pool: if spec.ca_pool.is_empty() { tunnel.ca } else { &spec.ca_pool }.into(),
        // The tunnel's own setting never counts here: the operator writes this one into every rule.
        no_tls_verify: spec.no_tls_verify,
        http2_origin: spec.http2_origin,
        proxy_type: spec.proxy_type.clone(),
        ..Request::default()
    };
    let mut target = Target::parse(&service, &request, tunnel.namespace)?;
    let is_off = &services.source.whole["tunnelRef"]["disableDNSUpdates"];
    if let Target::Origin(forward) = &mut target {
        forward.route.dns_record = (!is_off.is_null() && is_off != false).then_some(false);
    }
    Ok(target)
}

fn scheme<'a>(protocol: &'a str, port: &'a ServicePort) -> &'a str {
    match (port.protocol.as_deref().unwrap_or("TCP"), port.port) {
        _ if PROTOCOLS.contains(&protocol) => protocol,
        ("TCP", 22) => "ssh",
        ("TCP", 139 | 445) => "smb",
        ("TCP", 443) => "https",
        ("TCP", 3389) => "rdp",
        ("TCP", _) => "http",
        (other, _) => other,
    }
}
