//! Checks one entry of `spec.servers`, with no look at any other object.

use url::Url;

use super::checks;
use crate::{
    backend::frp::api::{EgressProxy, ServerEntry, Wire},
    finding::{Code, Fault, Report, quote},
    model::{Origin, value},
    source::fields::{self, invalid, optional, secret_ref},
};

const MAX_POOL_COUNT: i32 = 100;

pub fn check(entry: &ServerEntry, at: &str, report: &mut Report) {
    if !value::is_dns_label(&entry.name) {
        let message = format!("{} cannot name a server", quote(&entry.name));
        let fault = Fault::new(Code::InvalidName, message, "use lower-case letters, digits and hyphens");
        report.add(format_args!("{at}.name"), fault.about(&entry.name));
    }
    match &entry.server_ref {
        Some(server) => {
            report.check(format_args!("{at}.serverRef.name"), fields::object_name(&server.name));
            check_nothing_repeats_the_server(entry, at, report);
        }
        None => check_login(entry, at, report),
    }
    optional(report, format_args!("{at}.publicAddress"), &entry.public_address, fields::host);
    optional(report, format_args!("{at}.user"), &entry.user, fields::word);
    optional(report, format_args!("{at}.stunServer"), &entry.stun_server, |text| {
        Origin::parse(text)
            .map_err(|_| invalid(format!("{} is not a STUN server", quote(text)), "write host:port").about(text))
    });
    let certificate = &entry.tls.client_certificate_secret;
    optional(report, format_args!("{at}.tls.clientCertificateSecret"), certificate, fields::object_name);
    if let Some(count) = entry.pool_count.filter(|count| !(0..=MAX_POOL_COUNT).contains(count)) {
        let fault = invalid(format!("{count} is not a number of connections"), "write 0 to 100");
        report.add(format_args!("{at}.poolCount"), fault.about(count));
    }
    if let Some(proxy) = &entry.proxy {
        check_proxy(proxy, entry.protocol, &format!("{at}.proxy"), report);
    }
}

fn check_login(entry: &ServerEntry, at: &str, report: &mut Report) {
    if entry.host.is_empty() {
        report.add(at, invalid("it names no server", "give it a host, or a serverRef"));
    }
    optional(report, format_args!("{at}.host"), &entry.host, fields::host);
    optional(report, format_args!("{at}.subdomainHost"), &entry.subdomain_host, checks::zone);
    secret_ref(report, format_args!("{at}.tokenSecretRef"), entry.token_secret_ref.as_ref());
    if entry.token_secret_ref.is_some() == entry.oidc.is_some() {
        report.add(at, invalid("it needs exactly one way to log in", "give it either tokenSecretRef or oidc"));
    }
    if let Some(oidc) = &entry.oidc {
        report.check(format_args!("{at}.oidc.tokenUrl"), url(&oidc.token_url, &["https", "http"]));
        secret_ref(report, format_args!("{at}.oidc.clientIdSecretRef"), Some(&oidc.client_id_secret_ref));
        secret_ref(report, format_args!("{at}.oidc.clientSecretRef"), Some(&oidc.client_secret_ref));
    }
    let tls = &entry.tls;
    secret_ref(report, format_args!("{at}.tls.caSecretRef"), tls.ca_secret_ref.as_ref());
    optional(report, format_args!("{at}.tls.serverName"), &tls.server_name, fields::host);
    match (tls.ca_secret_ref.is_some(), tls.system_ca) {
        (true, true) => {
            report.add(format_args!("{at}.tls"), invalid("frp takes one set of CAs", "remove caSecretRef or systemCA"))
        }
        (false, false) => {
            let message = format!("nothing verifies that server {} is who it says", entry.name);
            let fault = Fault::new(Code::UnverifiedServer, message, "set tls.caSecretRef, or tls.systemCA: true");
            report.add(at, fault.about(&entry.name));
        }
        _ => {}
    }
}

fn check_nothing_repeats_the_server(entry: &ServerEntry, at: &str, report: &mut Report) {
    let given = [
        ("host", !entry.host.is_empty()),
        ("port", entry.port.is_some()),
        ("allowedPorts", !entry.allowed_ports.is_empty()),
        ("httpPort", entry.http_port.is_some()),
        ("httpsPort", entry.https_port.is_some()),
        ("subdomainHost", !entry.subdomain_host.is_empty()),
        ("tokenSecretRef", entry.token_secret_ref.is_some()),
        ("oidc", entry.oidc.is_some()),
        ("tcpMux", entry.tcp_mux.is_some()),
        ("tls.caSecretRef", entry.tls.ca_secret_ref.is_some()),
        ("tls.systemCA", entry.tls.system_ca),
        ("tls.serverName", !entry.tls.server_name.is_empty()),
    ];
    for (field, _) in given.into_iter().filter(|(_, is_given)| *is_given) {
        report.add(
            format_args!("{at}.{field}"),
            invalid("the FrpServer in serverRef settles this", "remove one of the two"),
        );
    }
}

fn check_proxy(proxy: &EgressProxy, wire: Wire, at: &str, report: &mut Report) {
    report.check(format_args!("{at}.url"), url(&proxy.url, &["http", "socks5", "ntlm"]));
    secret_ref(report, format_args!("{at}.usernameSecretRef"), proxy.username_secret_ref.as_ref());
    secret_ref(report, format_args!("{at}.passwordSecretRef"), proxy.password_secret_ref.as_ref());
    if matches!(wire, Wire::Kcp | Wire::Quic) {
        report.add(at, invalid("kcp and quic use UDP, which frp sends past a proxy", "use tcp, websocket or wss"));
    }
}

/// The text is never quoted, since a password may be in it.
fn url(text: &str, schemes: &[&str]) -> Result<(), Fault> {
    let url = Url::parse(text.trim()).ok().filter(|url| schemes.contains(&url.scheme()) && url.has_host());
    match url {
        Some(url) if !url.username().is_empty() || url.password().is_some() => {
            Err(invalid("the URL holds a user or a password", "keep them in a Secret"))
        }
        Some(_) => value::substituted(text).map(drop),
        None => {
            let help = format!("begin it with {}://", schemes.join(":// or "));
            Err(Fault::new(Code::InvalidValue, "this is not a URL that frp takes", help))
        }
    }
}
