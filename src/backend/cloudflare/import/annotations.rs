//! The annotations of cloudflare-tunnel-ingress-controller. It skips an Ingress with a wrong value, and so do we.

use serde_json::Value;

use super::request::{Request, seconds};
use crate::backend::foreign::Theirs;

const PREFIX: &str = "cloudflare-tunnel-ingress-controller.strrl.dev/";

pub struct Annotated {
    pub scheme: String,
    pub request: Request,
    pub has_no_record: bool,
}

/// Without the prefix.
pub fn given<'a>(ingress: &Theirs<'a>) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
    let all = ingress.whole["metadata"]["annotations"].as_object().into_iter().flatten();
    all.filter_map(|(key, value)| Some((key.strip_prefix(PREFIX)?, value)))
}

pub fn read(ingress: &Theirs) -> Result<Annotated, String> {
    let request = Request { no_tls_verify: true, ..Request::default() };
    let mut annotated = Annotated { scheme: "http".into(), request, has_no_record: false };
    for (key, value) in given(ingress) {
        let outcome = value.as_str().ok_or("is not a string").and_then(|text| set(&mut annotated, key, text));
        outcome.map_err(|flaw| format!("its annotation {key} {flaw}"))?;
    }
    if given(ingress).filter(|(key, _)| matches!(*key, "proxy-ssl-verify" | "no-tls-verify")).count() > 1 {
        return Err("its controller refuses proxy-ssl-verify beside no-tls-verify; keep one".into());
    }
    if annotated.request.http2_origin && annotated.scheme != "https" {
        return Err("its controller refuses http2-origin unless backend-protocol is https".into());
    }
    Ok(annotated)
}

fn set(
    Annotated { scheme, request, has_no_record }: &mut Annotated,
    key: &str,
    text: &str,
) -> Result<(), &'static str> {
    let switch = || text.parse::<bool>().or(Err("is neither true nor false"));
    let time =
        || seconds(&text.into()).filter(|it| *it > 0).map(|it| Some(it.into())).ok_or("is not a time such as 30s");
    match (key, text) {
        ("backend-protocol", _) => *scheme = text.into(),
        ("disable-dns-management", _) => *has_no_record = switch()?,
        ("proxy-ssl-verify", "on" | "off") => request.no_tls_verify = text == "off",
        ("proxy-ssl-verify", _) => return Err("is neither on nor off"),
        ("no-tls-verify", _) => request.no_tls_verify = switch()?,
        ("http-host-header", _) => request.http_host_header = text.into(),
        ("origin-server-name", _) => request.origin_server_name = text.into(),
        ("http2-origin", _) => request.http2_origin = switch()?,
        ("disable-chunked-encoding", _) => request.disable_chunked_encoding = switch()?,
        ("no-happy-eyeballs", _) => request.no_happy_eyeballs = switch()?,
        ("connect-timeout", _) => request.connect_timeout = time()?,
        ("tls-timeout", _) => request.tls_timeout = time()?,
        ("tcp-keepalive", _) => request.tcp_keep_alive = time()?,
        ("keepalive-timeout", _) => request.keep_alive_timeout = time()?,
        ("keepalive-connections", _) => request.keep_alive_connections = Some(text.parse().or(Err("is not a number"))?),
        _ => return Err("has no counterpart, and without it more might be reachable"),
    }
    Ok(())
}
