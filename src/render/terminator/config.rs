//! Caddy's configuration. Hostnames and origins hold no braces, so none of them can become one of its placeholders.

use serde_json::{Value, json};

use super::Sites;
use crate::{api::Termination, model::Hostname};

pub(super) const HTTPS_PORT: u16 = 8443;
pub(super) const HTTP_PORT: u16 = 8080;
/// Under Caddy's working folder.
pub(super) const CERTIFICATE_FOLDER: &str = "certificate";

pub(super) fn config(sites: &Sites) -> String {
    let mut by_precision: Vec<_> = sites.by_hostname.iter().collect();
    by_precision.sort_by_key(|(name, _)| (name.is_wildcard(), std::cmp::Reverse(name.as_str().len())));
    let routes = |handler: fn(&Termination) -> Value| {
        let known = by_precision.iter().map(|(name, to)| json!({"match": [matcher(name)], "handle": [handler(to)]}));
        // The upstream may have other virtual hosts, which nobody has published.
        Vec::from_iter(known.chain([json!({"handle": [{"handler": "static_response", "status_code": 421}]})]))
    };
    // A probe and a client inside the cluster send no header.
    let proxy_header = json!({"wrapper": "proxy_protocol", "fallback_policy": "USE"});
    let server = |port: u16, routes: Vec<Value>, wrappers: Value| {
        json!({
            "listen": [format!(":{port}")],
            "listener_wrappers": wrappers,
            "protocols": if port == HTTPS_PORT { &["h1", "h2"][..] } else { &["h1"] },
            "automatic_https": {"disable": true},
            "routes": routes,
        })
    };
    let mut https = server(HTTPS_PORT, routes(forward), json!([proxy_header, {"wrapper": "tls"}]));
    https["tls_connection_policies"] = json!([{}]);
    let files =
        json!({"certificate": format!("{CERTIFICATE_FOLDER}/tls.crt"), "key": format!("{CERTIFICATE_FOLDER}/tls.key")});
    let config = json!({
        "admin": {"disabled": true, "config": {"persist": false}},
        "logging": {"logs": {"default": {"level": "WARN"}}},
        "apps": {
            // With no automation and no OCSP, Caddy calls nobody but the upstream.
            "tls": {"certificates": {"load_files": [files]}, "disable_ocsp_stapling": true, "disable_storage_clean": true},
            "http": {
                "http_port": HTTP_PORT,
                "https_port": HTTPS_PORT,
                "grace_period": "20s",
                "servers": {"https": https, "http": server(HTTP_PORT, routes(redirect), json!([proxy_header]))},
            },
        },
    });
    config.to_string()
}

/// Caddy's own wildcard is one label, and some kinds of tunnel send deeper names too.
fn matcher(hostname: &Hostname) -> Value {
    match hostname.as_str().strip_prefix('*') {
        None => json!({"host": [hostname.as_str()]}),
        Some(zone) => {
            json!({"vars_regexp": {"{http.request.host}": {"pattern": format!("(?i){}$", zone.replace('.', "[.]"))}}})
        }
    }
}

fn forward(to: &Termination) -> Value {
    let versions = if to.h2c { &["h2c", "2"][..] } else { &["1.1"] };
    json!({
        "handler": "reverse_proxy",
        "upstreams": [{"dial": to.upstream}],
        "transport": {"protocol": "http", "versions": versions},
    })
}

fn redirect(_: &Termination) -> Value {
    json!({"handler": "static_response", "status_code": 308, "headers": {"Location": ["https://{http.request.host}{http.request.uri}"]}})
}
