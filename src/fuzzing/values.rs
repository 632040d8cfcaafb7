//! Single values, as an annotation or a field holds them.

use std::{fmt::Debug, net::IpAddr};

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::json;
use url::Host;

use crate::{
    api::OriginTuning,
    backend::invariants::{SECRET, assert_one_line},
    finding::Fault,
    model::{Extras, Hostname, Origin, Path, PortList, Ports, RouteKey, server_url, value},
};

pub fn hostname(input: &[u8]) {
    match Hostname::parse(&String::from_utf8_lossy(input)) {
        Ok(hostname) => {
            let text = hostname.as_str();
            assert!(text.len() <= 253 && text.contains('.') && !text.contains(".."));
            assert!(
                text.trim_start_matches("*.").bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'))
            );
            assert_eq!(Hostname::parse(text), Ok(hostname.clone()));
        }
        Err(fault) => assert!(!fault.to_string().contains(char::is_control)),
    }
}

pub fn origin(input: &[u8]) {
    let Ok(origin) = Origin::parse_any(&String::from_utf8_lossy(input)) else { return };
    let text = origin.to_string();
    assert!(text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.:[]".contains(&b)));
    assert_eq!(Origin::parse_any(&text), Ok(origin.clone()));
    if let Ok(address) = text.parse::<std::net::SocketAddr>() {
        let ip = address.ip().to_canonical();
        assert!(!(ip.is_loopback() || ip.is_unspecified()) || origin.not_local().is_err());
    }
}

/// Every parser gets the same text.
pub fn values(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    if let Some(path) = round_trip(text, Path::parse, spelt_path).as_ref().map(spelt_path) {
        assert!(path.bytes().all(|b| b.is_ascii_alphanumeric() || b"/-._~".contains(&b)));
        assert!(!path.contains("//") && path.split('/').all(|segment| !matches!(segment, "." | "..")));
    }
    if let Some(ports) = round_trip(text, |text| Ports::parse_range(text, 512), Ports::to_string) {
        assert!(ports.first > 0 && (1..=512).contains(&ports.numbers().len()));
    }
    let item = |text: &str| PortList::parse_item(&IntOrString::String(text.into()));
    round_trip(text, item, |range| format!("{}-{}", range.start(), range.end()));
    for parse in [Extras::parse_access, Extras::parse_servers] {
        round_trip(text, parse, |names| names.join(","));
    }
    for parse in [Extras::parse_host_header, Extras::parse_bandwidth] {
        let parsed = round_trip(text, parse, String::clone).unwrap_or_default();
        assert!(parsed.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.:[]".contains(&b)), "{parsed:?}");
    }
    let bracketed = |name: &String| if name.contains(':') { format!("[{name}]") } else { name.clone() };
    round_trip(text, Extras::parse_server_name, bracketed);
    round_trip(text, Extras::parse_health_check, |it| if it.path.is_empty() { "tcp".into() } else { it.path.clone() });
    round_trip(text, Extras::parse_tuning, spelt_tuning);
    round_trip(text, Hostname::parse_target, Hostname::to_string);
    round_trip(text, |text| value::reference(text, &"web".into()), ToString::to_string);
    assert!(!value::quantity(text).is_ok_and(|amount| amount < 0.0));
    server(text);
}

fn server(text: &str) {
    let with_password = text.replacen("//", &format!("//me:{SECRET}@"), 1);
    if with_password != text {
        assert!(!format!("{:?}", server_url::parse(&with_password, true).unwrap_err()).contains(SECRET));
    }
    let Some(url) = round_trip(text, |text| server_url::parse(text, false), ToString::to_string) else { return };
    assert_eq!(server_url::join(&url, "api").origin(), url.origin());
    let address = match url.host().expect("a server has a host") {
        Host::Domain(name) => return assert_ne!(name.trim_end_matches('.'), "localhost"),
        Host::Ipv4(address) => address.into(),
        Host::Ipv6(address) => address.to_canonical(),
    };
    let is_link_local = match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    };
    assert!(!address.is_loopback() && !address.is_unspecified() && !is_link_local);
}

/// What is accepted reads the same once it is written out, and what is refused is told on one line.
#[track_caller]
fn round_trip<T: Debug + PartialEq>(
    text: &str,
    parse: impl Fn(&str) -> Result<T, Fault>,
    spell: impl Fn(&T) -> String,
) -> Option<T> {
    let parsed = parse(text).map_err(assert_one_line).ok()?;
    assert_one_line(spell(&parsed));
    assert_eq!(parse(&spell(&parsed)).as_ref(), Ok(&parsed));
    Some(parsed)
}

fn spelt_path(path: &Path) -> String {
    RouteKey::Http(Hostname::any(), path.clone()).path().unwrap_or("/").into()
}

fn spelt_tuning(tuning: &OriginTuning) -> String {
    let mut options = json!(tuning);
    // The list may not be empty.
    options["http2Origin"] = tuning.http2_origin.into();
    Vec::from_iter(options.as_object().into_iter().flatten().map(|(name, value)| format!("{name}={value}"))).join(",")
}
