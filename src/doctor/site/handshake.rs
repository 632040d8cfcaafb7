//! The last step. When a visit fails, the origin's pod is asked directly, to tell what it speaks from what it is sent.

use std::{sync::Arc, time::Duration};

use kube::{Api, Client};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::timeout,
};

use super::{find::Site, origin::Pod, outside::Visit, standing::Hop};
use crate::{
    api::{Protocol, ProxyProtocol, Scheme},
    cluster::{in_time, in_words},
    doctor::{Check, Grade},
    model::Hostname,
    source::Key,
};

const PATIENCE: Duration = Duration::from_secs(2);
/// Version 2, for TCP from 192.0.2.1:1024 to 192.0.2.2:443.
const PROXY_HEADER: &[u8] = b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c\xc0\0\x02\x01\xc0\0\x02\x02\x04\0\x01\xbb";

/// How a connection begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Greeting {
    pub has_header: bool,
    pub is_tls: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reply {
    /// In the protocol that it was asked in.
    Understood,
    /// A TLS alert.
    Refused,
    Other,
}

pub(super) async fn judge(client: &Client, site: &Site<'_>, visit: Visit, pod: Option<Pod>) -> Check {
    let subject = Hop::Tls.subject();
    let name = site.name.clone().unwrap_or_else(Hostname::any);
    // A proxy that cannot reach the origin may say 404, and a TLS port that is sent HTTP 400. So may a working app.
    let doubtful = match visit {
        Visit::Answered(status) if matches!(status.as_u16(), 400 | 404) => Some(status),
        _ => None,
    };
    let symptom = match visit {
        Visit::Answered(status) if matches!(status.as_u16(), 400 | 404 | 421 | 500 | 502..=504 | 520..=530) => {
            Some(format!("it answers {status}"))
        }
        Visit::Answered(status) => return Check::ok(subject, format!("{name} answers {status}")),
        Visit::Untrusted(why) => {
            let help = "replace the certificate; for a private CA, run doctor with SSL_CERT_FILE set to it";
            return Check::failed(subject, format!("{name} answers, but {why}"), help);
        }
        Visit::Failed(why) => Some(why),
        Visit::FailedAtProxy(why) => {
            let help = "the DNS record and the edge could not be checked from here; check them, or pass --resolve";
            return Check::failed(subject, format!("a visit to {name} through your proxy fails: {why}"), help);
        }
        Visit::NotTried => None,
    };
    let sent = sent_by_route(site);
    let probed = match sent.zip(pod) {
        Some((sent, pod)) => probe_all(client, &pod, &name, sent).await.map(|replies| mismatch(sent, &replies)),
        None => Err("no pod of the origin is known".into()),
    };
    let failure = |symptom: &str| format!("a visit to {name} fails: {symptom}");
    match (probed, symptom) {
        (Ok(Some((message, help))), _) => Check::failed(subject, message, fix_for(site, help)),
        _ if let Some(status) = doubtful => Check::new(Grade::Warning, subject, format!("{name} answers {status}"))
            .help("unless the app has no front page, check the route's paths and backends"),
        (Ok(None), Some(symptom)) => Check::failed(
            subject,
            format!("{}, although the origin answers when asked directly", failure(&symptom)),
            "see the logs of the origin and of the tunnel's pods, and any NetworkPolicy between them",
        ),
        (Err(why), Some(symptom)) => Check::failed(
            subject,
            format!("{}; the origin could not be asked directly: {why}", failure(&symptom)),
            "check that the origin's port speaks what it is sent: TLS or plain HTTP, with or without a PROXY header",
        ),
        (Ok(None), None) => Check::skipped(subject, "the origin answers, but no visit was made"),
        (Err(why), None) => Check::skipped(subject, why),
    }
}

/// Nothing for a stream that is no HTTP.
fn sent_by_route(site: &Site) -> Option<Greeting> {
    let route = site.route.as_ref()?;
    let scheme = route.options.origin_call.scheme;
    if route.options.termination.is_some() {
        return Some(Greeting { has_header: false, is_tls: false });
    }
    (!scheme.is_stream()).then(|| Greeting {
        has_header: site.carries.proxy_protocol(&route.key, route.proxy_protocol) == ProxyProtocol::V2,
        is_tls: route.key.protocol() == Protocol::Https || scheme == Scheme::Https,
    })
}

pub(super) enum Fix {
    Header(ProxyProtocol),
    EndTls,
    SendTls,
    Other(&'static str),
}

fn fix_for(site: &Site, fix: Fix) -> String {
    let is_terminated = site.route.as_ref().is_some_and(|route| route.options.termination.is_some());
    let takes_header = site.carries.takes_key(Key::ProxyProtocol) && !is_terminated;
    match fix {
        Fix::Header(version) if takes_header => {
            format!("set towonel.io/proxy-protocol: {}, or change the origin's listener", version.as_str())
        }
        Fix::Header(_) => "turn the PROXY protocol off on the origin's listener".into(),
        Fix::EndTls if site.carries.calls_origins() => "set towonel.io/origin-scheme: http".into(),
        Fix::EndTls => {
            "set towonel.io/tls-secret or towonel.io/cert-issuer on a Service, or use a port that speaks TLS".into()
        }
        Fix::SendTls if is_terminated => {
            "remove towonel.io/tls-secret and towonel.io/cert-issuer, or use a plain port".into()
        }
        Fix::SendTls => "set towonel.io/origin-scheme: https, or use a plain port".into(),
        Fix::Other(help) => help.into(),
    }
}

/// Nothing when the origin understands what it is sent.
pub(super) fn mismatch(sent: Greeting, replies: &[(Greeting, Reply)]) -> Option<(&'static str, Fix)> {
    let understood = replies.iter().find(|(_, reply)| *reply == Reply::Understood).map(|(greeting, _)| *greeting);
    // A TLS server also sends an alert for a header that it does not expect, so only one to a bare hello counts.
    let has_refused =
        replies.iter().any(|(it, reply)| *reply == Reply::Refused && it.is_tls && (!it.has_header || *it == sent));
    Some(match understood {
        Some(spoken) if spoken == sent => return None,
        Some(spoken) if spoken.is_tls && !sent.is_tls => {
            ("the origin speaks TLS, but is sent plain HTTP", Fix::SendTls)
        }
        Some(spoken) if spoken.is_tls == sent.is_tls && sent.has_header => {
            ("the origin is sent a PROXY header, and does not expect one", Fix::Header(ProxyProtocol::None))
        }
        Some(spoken) if spoken.is_tls == sent.is_tls => {
            ("the origin expects a PROXY header, and is sent none", Fix::Header(ProxyProtocol::V2))
        }
        _ if has_refused && sent.is_tls => {
            ("the origin speaks TLS, but refuses this name", Fix::Other("give it a certificate for the hostname"))
        }
        _ if has_refused => ("the origin speaks TLS, but is sent plain HTTP", Fix::SendTls),
        Some(_) => ("the origin speaks plain HTTP, but is sent TLS", Fix::EndTls),
        None => (
            "the origin's pod answers neither TLS nor HTTP on its port",
            Fix::Other("check the Service's targetPort, and what the container listens on"),
        ),
    })
}

/// Until one is understood. Plain HTTP goes last, since many TLS servers answer it too, with an error page.
async fn probe_all(
    client: &Client,
    pod: &Pod,
    name: &Hostname,
    sent: Greeting,
) -> Result<Vec<(Greeting, Reply)>, String> {
    let mut replies = Vec::new();
    for is_tls in [true, false] {
        for has_header in [sent.has_header, !sent.has_header] {
            let greeting = Greeting { has_header, is_tls };
            let reply = probe(client, pod, name, greeting).await.map_err(|error| in_words(&*error))?;
            replies.push((greeting, reply));
            if reply == Reply::Understood {
                return Ok(replies);
            }
        }
    }
    Ok(replies)
}

async fn probe(client: &Client, pod: &Pod, name: &Hostname, greeting: Greeting) -> anyhow::Result<Reply> {
    let mut bytes = if greeting.has_header { PROXY_HEADER.to_vec() } else { Vec::new() };
    match greeting.is_tls {
        true => write_client_hello(name, &mut bytes)?,
        false => bytes.extend(format!("HEAD / HTTP/1.1\r\nhost: {name}\r\nconnection: close\r\n\r\n").bytes()),
    }
    let pods = Api::<k8s_openapi::api::core::v1::Pod>::namespaced(client.clone(), &pod.id.namespace);
    let forwarding = in_time(pods.portforward(&pod.id.name, &[pod.port])).await;
    let mut forwarding = forwarding.map_err(|_| anyhow::anyhow!("cannot forward a port of pod {}", pod.id))?;
    let mut start = [0; 12];
    if let Some(mut stream) = forwarding.take_stream(pod.port) {
        // A closed connection and silence both leave `start` as it is.
        let _ = timeout(PATIENCE, async { stream.write_all(&bytes).await.and(stream.read(&mut start).await) }).await;
    }
    forwarding.abort();
    Ok(read_reply(greeting, &start))
}

pub(super) fn read_reply(greeting: Greeting, start: &[u8; 12]) -> Reply {
    match (greeting.is_tls, start) {
        (true, [0x16, 3, ..]) => Reply::Understood,
        (true, [0x15, 3, ..]) => Reply::Refused,
        // A server that does not expect the header takes it for a bad request.
        (false, [b'H', b'T', b'T', b'P', b'/', ..]) if !(greeting.has_header && start.ends_with(b"400")) => {
            Reply::Understood
        }
        _ => Reply::Other,
    }
}

fn write_client_hello(name: &Hostname, bytes: &mut Vec<u8>) -> anyhow::Result<()> {
    let config = rustls::ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(rustls::RootCertStore::empty())
        .with_no_client_auth();
    rustls::ClientConnection::new(Arc::new(config), name.to_string().try_into()?)?.write_tls(bytes)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{Reply::*, *};

    #[test]
    fn what_an_origin_understands_names_the_mismatch() {
        let [bare_tls, tls, plain] =
            [(false, true), (true, true), (false, false)].map(|(has_header, is_tls)| Greeting { has_header, is_tls });
        let cases = [
            (tls, vec![(tls, Understood)], None),
            (tls, vec![(tls, Refused), (bare_tls, Understood)], Some("does not expect one")),
            (bare_tls, vec![(bare_tls, Other), (tls, Understood)], Some("expects a PROXY header")),
            (tls, vec![(tls, Other), (bare_tls, Other), (plain, Understood)], Some("speaks plain HTTP")),
            (tls, vec![(tls, Other), (bare_tls, Refused), (plain, Understood)], Some("refuses this name")),
            (plain, vec![(bare_tls, Understood)], Some("speaks TLS, but is sent plain HTTP")),
            (plain, vec![(bare_tls, Other), (tls, Other), (plain, Understood)], None),
            (plain, vec![(bare_tls, Other), (plain, Other)], Some("neither TLS nor HTTP")),
        ];
        for (sent, replies, expected) in cases {
            let message = mismatch(sent, &replies).map(|(message, _)| message);
            assert_eq!(message.is_some(), expected.is_some(), "{replies:?}: {message:?}");
            assert!(message.unwrap_or_default().contains(expected.unwrap_or_default()), "{replies:?}: {message:?}");
        }
    }
}
