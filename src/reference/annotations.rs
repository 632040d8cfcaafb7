//! Every key: its [meaning](super::meanings), and from the tables of `source` who takes it.

use super::meanings::{self, Meaning};
use crate::{
    api::Transport,
    backend,
    source::{Carries, Key, SCOPED, Unlisted},
};

const INTRODUCTION: &str = "\
# Annotations

Every key begins with `towonel.io/`. A misspelt key, a bad value, or a key on an object that does not take it is denied with a
[finding](findings.md). [Publish a Service, Gateway or Ingress](../publish.md) shows the keys in use.

Spaces around a value do not matter. Neither does letter case, except in a path or the name of an Access policy. A boolean needs quotes,
and is `true`, `yes`, `enable` or `enabled`, or `false`, `no`, `disable` or `disabled`.

`<port>` stands for the name of one of a Service's ports. Once a Service has a key with a port in front, the plain `hostname`, `protocol`,
`origin` and `edge-tls-mode` have no effect. A LoadBalancer of our class differs: its plain `hostname` is always published, its `protocol`
and `origin` never count, and `<port>.tcp` or `<port>.udp` set to `\"false\"` closes that port on every kind, whatever its protocol.
A tunnel of kind `octavia` takes only LoadBalancer Services of its class.
";

pub fn page() -> String {
    let shared = Vec::from_iter(backend::rules().carriers.keys().filter(|key| !matches!(key, Key::Own(_))));
    let kinds = Vec::from_iter(backend::rules().all().map(|rules| rules.carries()));
    let mut page = format!("{INTRODUCTION}\n## On sources\n\n| Key |");
    page.extend(kinds.iter().map(|it| format!(" {} |", it.kind)));
    page += &format!("\n|---|{}\n", "---|".repeat(kinds.len()));
    for &key in &shared {
        page += &format!("| [`{0}`](#{0}) |", key.as_str());
        page.extend(kinds.iter().map(|it| format!(" {} |", support(key, it).words().0)));
        page += "\n";
    }
    page += "\nA dash means that this kind of tunnel has nothing for the key to act on. The key is then denied if it asks for a route, \
             and otherwise has no effect.\n";
    page.extend(shared.iter().map(|&key| shared_section(key, &kinds)));

    page += "\n## On our own resources\n";
    let own = Vec::from_iter(kinds.iter().flat_map(|it| it.own_keys));
    for (index, key) in own.iter().enumerate() {
        if own[..index].iter().all(|earlier| earlier.name != key.name) {
            let on = own.iter().filter(|it| it.name == key.name).map(|it| it.on.to_string());
            page += &section(Key::Own(key), &Vec::from_iter(on).join(", "));
        }
    }
    page += "\n## Written by the operator\n\nKeep these out of Git.\n\n| Annotation | Holds |\n|---|---|\n";
    page.extend(meanings::written().map(|(name, holds)| format!("| `{name}` | {holds} |\n")));
    page
}

#[derive(Clone, Copy, PartialEq)]
enum Support {
    Taken,
    Ignored,
    Denied,
    Moot,
}

impl Support {
    /// In the table, and before a list of kinds.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Support::Taken => ("yes", "Works on"),
            Support::Ignored => ("ignored", "Ignored with a warning on"),
            Support::Denied => ("denied", "Denied on"),
            Support::Moot => ("-", "Does not apply to"),
        }
    }
}

fn support(key: Key, carries: &Carries) -> Support {
    let has_ports = !carries.transports.is_empty();
    let applies = match key {
        Key::Hostname | Key::DnsRecord | Key::AutoRoutes | Key::AutoRoutesNamespaces => carries.hostnames.is_some(),
        Key::Origin | Key::GatewayService => carries.check_takes_any_source().is_ok(),
        Key::Protocol => has_ports && carries.check_takes_any_source().is_ok(),
        Key::PublicPort => has_ports,
        Key::Tcp => carries.transports.contains(&Transport::Tcp),
        Key::Udp => carries.transports.contains(&Transport::Udp),
        _ => true,
    };
    match (carries.takes_key(key), key.unlisted()) {
        (true, _) if applies => Support::Taken,
        (true, _) => Support::Moot,
        (false, Unlisted::Ignored) => Support::Ignored,
        (false, _) => Support::Denied,
    }
}

fn shared_section(key: Key, kinds: &[&Carries]) -> String {
    let plain = Vec::from_iter(key.kinds().iter().map(ToString::to_string)).join(", ");
    let scoped = SCOPED.contains(&key).then(|| format!("a Service's port, as `<port>.{}`", key.as_str()));
    let on = Vec::from_iter(Some(plain).filter(|it| !it.is_empty()).into_iter().chain(scoped)).join("; ");
    let sentence = |wanted: Support| {
        let kinds = Vec::from_iter(kinds.iter().filter(|it| support(key, it) == wanted).map(|it| it.kind.0.word));
        (!kinds.is_empty()).then(|| format!(" {} {}.", wanted.words().1, kinds.join(", ")))
    };
    let tunnels: String =
        [Support::Taken, Support::Ignored, Support::Denied, Support::Moot].into_iter().filter_map(sentence).collect();
    format!("{}- **Tunnels:**{tunnels}\n", section(key, &on))
}

fn section(key: Key, on: &str) -> String {
    let Meaning { does, values, default } = meanings::of(key);
    format!("\n### {}\n\n{does}\n\n- **Value:** {values}.\n- **Default:** {default}.\n- **On:** {on}.\n", key.as_str())
}
