//! What can be told of a Service before any of its ports is claimed.

use super::{Key, Keys};
use crate::{
    api::{Protocol, Scheme, Service, ServicePort, Transport, names::SOURCE_RANGES},
    finding::{Code, Fault, Report, list, nearest, quote},
    model::{Claim, Origin},
};

/// Of the ports that a misspelt name may have meant.
const MAX_SUBJECTS: usize = 10;
const TLS_WORDS: [&str; 4] = ["https", "tls", "secure", "wss"];

/// Some Gateway controllers copy a Gateway's annotations to the Service that they make for it.
pub fn is_gateway_copy(service: &Service) -> bool {
    [Key::GatewayService, Key::AutoRoutes, Key::AutoRoutesNamespaces]
        .iter()
        .any(|key| key.value_on(&service.meta).is_some())
        && service.meta.made_for_gateway.is_some()
}

pub fn is_local_alias(service: &Service) -> bool {
    service.spec.external_name.as_deref().is_some_and(|target| Origin::refuse_local(target).is_err())
}

/// Warns of an HTTPS origin that does not look as if it speaks TLS.
pub fn plain_http(origin: &Origin, port: Option<&ServicePort>) -> Option<Fault> {
    let label = port.map_or("", |port| port.app_protocol.as_deref().unwrap_or(&port.name));
    let says_tls = TLS_WORDS.iter().any(|word| label.contains(word));
    (!says_tls && (says_plain_http(label) || matches!(origin.port(), Some(80 | 8080)))).then(|| {
        Fault::new(
            Code::PlainHttpOrigin,
            format!("{origin} looks like plain HTTP, but the tunnel passes TLS through"),
            "send the hostname to a port that speaks TLS, such as a Gateway's",
        )
        .about(origin)
    })
}

/// What an origin most likely speaks: by its port's `appProtocol`, else by that port's name, else by its number.
pub fn usual_scheme(origin: &Origin, port: Option<&ServicePort>) -> Scheme {
    let named = |label: &str| {
        let words = || label.split(['-', '/']);
        let stream = Scheme::ALL
            .iter()
            .find(|it| it.is_stream() && **it != Scheme::Tcp && words().any(|word| word == it.as_str()));
        let says_tls = words().any(|word| TLS_WORDS.contains(&word) || word == "websecure");
        says_tls.then_some(Scheme::Https).or(says_plain_http(label).then_some(Scheme::Http)).or(stream.copied())
    };
    let labelled = port.and_then(|port| port.app_protocol.as_deref().and_then(named).or_else(|| named(&port.name)));
    labelled.unwrap_or(match origin.port() {
        Some(443 | 8443) => Scheme::Https,
        Some(22) => Scheme::Ssh,
        Some(3389) => Scheme::Rdp,
        Some(139 | 445) => Scheme::Smb,
        _ => Scheme::Http,
    })
}

fn says_plain_http(label: &str) -> bool {
    matches!(label, "http" | "web" | "kubernetes.io/h2c" | "kubernetes.io/ws") || label.starts_with("http-")
}

pub(super) fn check_scoped_ports(service: &Service, keys: &Keys, report: &mut Report) {
    let names = || service.spec.ports.iter().map(|port| &*port.name).filter(|name| !name.is_empty());
    for field in &keys.given {
        let Some(name) = field.port else { continue };
        let Some(port) = service.spec.ports.iter().find(|port| *port.name == *name && !name.is_empty()) else {
            let help = match (nearest(name, names()), names().next()) {
                (Some(near), _) => format!("did you mean {near:?}? Its ports are {}", list(names())),
                (None, Some(_)) => format!("its ports are {}", list(names())),
                (None, None) => "give the port that name in spec.ports".into(),
            };
            let fault = Fault::new(Code::UnknownPort, format!("the Service has no port named {}", quote(name)), help);
            report.add(field, fault.about(name).among(names().take(MAX_SUBJECTS)));
            continue;
        };
        let scoped = keys.scoped.get(name);
        let (needed, other) = match field.key {
            Key::Tcp if scoped.and_then(|keys| keys.tcp) == Some(true) => (Transport::Tcp, ", or use .udp"),
            Key::Udp if scoped.and_then(|keys| keys.udp) == Some(true) => (Transport::Udp, ", or use .tcp"),
            Key::Hostname | Key::ProxyProtocol => (Transport::Tcp, ", or remove this key"),
            Key::IdleTimeout => (Transport::Udp, ", or remove this key"),
            _ => continue,
        };
        if !port.is(needed) {
            let needed = needed.as_str();
            let message = format!("port {name:?} is not a {needed} port");
            let help = format!("set its protocol to {needed}{other}");
            report.add(field, Fault::new(Code::WrongProtocol, message, help).about(name));
        }
    }
}

/// For a tunnel that looks a UDP origin up only once.
pub(super) fn check_udp_to_pods(service: &Service, claims: &[Claim], report: &mut Report) {
    let own = || Origin::of_service(&service.meta.id, None);
    let leads_to_a_pod = |Claim { entry, .. }: &&Claim| {
        service.spec.headless && entry.key.protocol() == Protocol::Udp && entry.origin.host() == own().host()
    };
    if let Some(claim) = claims.iter().find(leads_to_a_pod) {
        let fault = Fault::new(
            Code::OriginAddressKept,
            "the Service is headless, so UDP keeps going to its first pod's address after that pod is replaced",
            "give it a cluster IP, and list each UDP port in spec.ports",
        );
        report.add(&claim.field, fault);
    }
}

/// With their field. Kubernetes reads the annotation when the spec has none.
pub(super) fn source_ranges(service: &Service) -> (String, Vec<&str>) {
    match &*service.spec.load_balancer_source_ranges {
        [] => {
            let written = service.meta.foreign_key(SOURCE_RANGES).filter(|text| !text.trim().is_empty());
            let ranges = written.into_iter().flat_map(|text| text.split(',')).map(str::trim);
            (format!("metadata.annotations[{SOURCE_RANGES}]"), ranges.collect())
        }
        listed => ("spec.loadBalancerSourceRanges".into(), listed.iter().map(|range| range.trim()).collect()),
    }
}

/// For a kind of tunnel that cannot enforce them.
pub(super) fn check_source_ranges(service: &Service, report: &mut Report) {
    let (field, ranges) = source_ranges(service);
    if ranges.iter().any(|range| !range.is_empty()) && !ranges.contains(&"0.0.0.0/0") {
        let fault = Fault::new(
            Code::SourceRanges,
            "the tunnel cannot limit who connects, so these ranges would not hold",
            "remove them and filter in the application, or use another load balancer class",
        );
        report.add(field, fault);
    }
}
