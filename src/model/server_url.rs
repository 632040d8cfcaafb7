//! The URL of a server that a resource names, and that the operator then calls.

use url::Url;

use super::{
    origin::{is_local_host, is_loopback_host},
    value,
};
use crate::finding::{Code, Fault};

/// The text is quoted only once it is known to hold no password.
pub fn parse(text: &str, allows_loopback: bool) -> Result<Url, Fault> {
    let invalid = |message, help| Err(Fault::new(Code::InvalidValue, message, help));
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    if !text.contains('@') {
        value::substituted(text)?;
    }
    let Some(url) = url else {
        let fault = Fault::new(Code::InvalidValue, "this is not a URL", "begin it with https://");
        return Err(fault.about_all(Some(text).filter(|text| !text.contains('@'))));
    };
    if text.contains('@') || url.query().is_some() || url.fragment().is_some() {
        return invalid("the URL holds a user, a password or a query", "write only the server's address");
    }
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if is_forbidden(host, allows_loopback) {
        let message = format!("{host} is a loopback or link-local address");
        let help = "name the server by its own address; on loopback it needs --allow-loopback-servers";
        return Err(Fault::new(Code::InvalidValue, message, help).about(host));
    }
    Ok(url)
}

/// `path` under the server's own, which a proxy may have given it.
pub fn join(server: &Url, path: &str) -> Url {
    let mut url = server.clone();
    url.set_path(&format!("{}/{path}", server.path().trim_end_matches('/')));
    url
}

/// Those lead to the operator's own pod, and to cloud metadata services.
pub fn is_forbidden(host: &str, allows_loopback: bool) -> bool {
    is_local_host(host) && !(allows_loopback && is_loopback_host(host))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_never_link_local_and_on_loopback_only_by_leave() {
        let local = "is a loopback or link-local address";
        let cases = [
            (" https://HS.example.com ", false, "https://hs.example.com/"),
            ("http://10.0.0.1:8080/hs", false, "http://10.0.0.1:8080/hs"),
            ("http://127.0.0.1:1", true, "http://127.0.0.1:1/"),
            ("http://[::1]", true, "http://[::1]/"),
            ("http://0x7f.1", false, local),
            ("http://localhost", false, local),
            ("http://169.254.0.9", true, local),
            ("http://[::ffff:169.254.0.9]", true, local),
            ("hs.example.com", false, "this is not a URL"),
            ("https://me:s3cret$@hs.example.com", false, "holds a user"),
            ("https://$(HOST)", false, "was not substituted"),
        ];
        for (text, allows_loopback, expected) in cases {
            let told = parse(text, allows_loopback).map_or_else(|fault| format!("{fault:?}"), String::from);
            assert!(told.contains(expected) && !told.contains("s3cret"), "{text}: {told}");
        }
    }
}
