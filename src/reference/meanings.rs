//! What each key means. The rest of its entry comes from the code's own tables.

use crate::{api::names, backend, source::Key};

const BOOLEAN: &str = "A boolean";

pub struct Meaning {
    pub does: &'static str,
    pub values: String,
    pub default: &'static str,
}

pub fn of(key: Key) -> Meaning {
    match key {
        Key::Tunnel => meaning(
            "Opts the object in or out of being published. On a Gateway it publishes each listener's hostname, \
             and a wildcard there makes **every route under it** reachable.",
            BOOLEAN,
            "False, except for a LoadBalancer Service of one of our classes and for an HTTPRoute that \
             `auto-routes` selects",
        ),
        Key::TunnelKind => meaning(
            "Chooses the kind of tunnel that publishes the object. `octavia` also needs its LoadBalancer class.",
            &kinds(),
            "The kind of the Service's LoadBalancer class, or of the route's Gateway or IngressClass, or else \
             `--default-tunnel-kind`",
        ),
        Key::TunnelRef => meaning(
            "Names the tunnel, among those of the object's kind, that publishes it.",
            "`name` or `namespace/name`",
            "The tunnel that the object is already on, or else [one whose policy admits \
             it](../tunnels.md#which-tunnel-a-source-gets)",
        ),
        Key::AgentRef => meaning(
            "Has a hand-written [TowonelAgent](../towonel.md#agents) serve the object. The agent is in the \
             tunnel's namespace, or in `--agent-namespace`.",
            "The agent's name",
            "An agent that the operator generates",
        ),
        Key::DnsRecord => meaning("Says whether the object's hostnames get [DNS records](../dns.md).", BOOLEAN, "True"),
        Key::ProxyProtocol => meaning(
            "Sends the origin a [PROXY header](../publish.md#the-proxy-header), which tells it the client's \
             address. An origin that does not expect the header fails with what looks like a TLS version error.",
            "`v2` or `none`",
            "`v2` for a hostname on Towonel, and otherwise `none`",
        ),
        Key::Hostname => meaning(
            "Publishes the Service under these names. `*.example.com` covers one label on Towonel and any number \
             elsewhere, but never `example.com` itself.",
            "Up to 32 hostnames, separated by commas",
            "None",
        ),
        Key::Path => meaning(
            "Sends the Service only the requests under this prefix. On frp it needs `origin-scheme: http`. A path \
             routes and does not hide: the origin may still be asked for `/api/../admin`.",
            "A prefix such as `/api`, of up to 256 letters, digits, slashes and `-._~`",
            "Every path",
        ),
        Key::Origin => meaning(
            "Sends the traffic somewhere other than the Service, though never to a loopback or link-local \
             address. A host with no dot means a Service in the same namespace.",
            "`host:port`",
            "`<name>.<namespace>.svc`, at the Service's first port of the right protocol",
        ),
        Key::EdgeTlsMode => meaning(
            "Exists for manifests from the Go operator. Towonel always passes TLS through, so `terminate` changes \
             nothing and draws a warning.",
            "`passthrough` or `terminate`",
            "`passthrough`",
        ),
        Key::Protocol => meaning(
            "Publishes the Service's first port of this protocol as a [port](../ports.md), instead of under a \
             hostname.",
            "`tcp` or `udp`",
            "None, so the Service is published under its `hostname`",
        ),
        Key::PublicPort => meaning(
            "Asks for this port number on the tunnel. If it cannot be had, the route gets no other.",
            "A number from 1 to 65535",
            "The Service's own port for a LoadBalancer and on Headscale, and otherwise one that is picked",
        ),
        Key::IdleTimeout => {
            meaning("Sets how long a UDP flow may be silent before it is forgotten.", "Seconds, from 1 to 3600", "60")
        }
        Key::UdpRange => meaning(
            "Publishes [a range of UDP ports](../ports.md#a-range-of-udp-ports), each sent to the same number on \
             the origin.",
            "`FIRST-LAST`, with up to 512 ports",
            "None",
        ),
        Key::Tcp => meaning(
            "Publishes the named port of the Service as a TCP port, or keeps it closed.",
            BOOLEAN,
            "False, except that a LoadBalancer of our class publishes all its ports",
        ),
        Key::Udp => meaning(
            "Publishes the named port of the Service as a UDP port, or keeps it closed.",
            BOOLEAN,
            "False, except that a LoadBalancer of our class publishes all its ports",
        ),
        Key::GatewayService => meaning(
            "Names the Service of the [Gateway's proxy](../publish.md#a-gateway) or of the ingress controller, \
             which is where the tunnel sends the traffic of its routes. `auto` finds a Gateway's Service by its \
             labels.",
            "`[namespace/]name[:port]`, or on a Gateway `auto[:port]`. An IngressClass must give the namespace",
            "None, except that an Ingress takes its class's. The port is a named Service's first; with `auto` it \
             is 443, or else the first TLS listener's",
        ),
        Key::AutoRoutes => meaning(
            "Publishes the hostnames of every attached HTTPRoute that has no `tunnel` key of its own.",
            BOOLEAN,
            "False",
        ),
        Key::AutoRoutesNamespaces => meaning(
            "Extends `auto-routes` to more namespaces. The Gateway's own always counts.",
            "Namespaces separated by commas, or `all`",
            "None",
        ),
        Key::OriginScheme => meaning(
            "Says what the origin speaks. On frp, `http` also serves the hostname to clients over **plain HTTP**, \
             and draws a warning.",
            &schemes(),
            "On frp, TLS is passed through. On Cloudflare it follows the listener, or the port's `appProtocol`, \
             its name, then its number, and is otherwise `http`",
        ),
        Key::HostHeader => meaning(
            "Replaces the Host header that the origin is sent. On frp it needs `origin-scheme: http`.",
            "A name, with or without a port",
            "The client's own header",
        ),
        Key::Server => meaning(
            "Puts the object's routes on these [servers of the tunnel](../frp.md#several-servers).",
            "Up to 16 names from the tunnel's `spec.servers`, separated by commas",
            "The first server on which its ports are allowed and free",
        ),
        Key::VisitorSecret => meaning(
            "Makes the Service a [private route](../frp.md#private-routes). It gets no public port, and only a \
             visitor that holds the key can reach it.",
            "The name of a Secret in the Service's namespace, with the key in `secretKey`",
            "None, so the route is public",
        ),
        Key::PeerToPeer => meaning(
            "Lets a visitor with `peerToPeer` connect to a private TCP route directly, where their NATs allow it. It \
             needs `visitor-secret`.",
            BOOLEAN,
            "False",
        ),
        Key::HealthCheck => meaning(
            "Checks the origin every ten seconds. After three failures the route is not served until a check \
             passes.",
            "`tcp`, or a path to ask for over plain HTTP, such as `/healthz`",
            "No check",
        ),
        Key::BandwidthLimit => meaning(
            "Limits how much one pod carries for the route in a second.",
            "1 to 65535 `KB` or `MB`, such as `10MB`",
            "No limit",
        ),
        Key::Access => meaning(
            "[Requires a login](../cloudflare.md#require-a-login) that passes these Cloudflare Access policies. \
             On a Gateway or IngressClass it holds for the routes behind it, unless they name others.",
            "Up to 10 policy names, separated by commas",
            "None, so anyone may connect",
        ),
        Key::OriginServerName => meaning(
            "Sets the name that the certificate of an `https` origin must have.",
            "A name, with no wildcard or port",
            "The hostname that the origin is asked for",
        ),
        Key::OriginTlsVerify => meaning(
            "Says whether the certificate of an `https` origin is checked. For a private CA, leave this on and \
             set the tunnel's `spec.originCaSecretRef`.",
            BOOLEAN,
            "True",
        ),
        Key::OriginOptions => meaning(
            "Tunes how cloudflared calls the origin, as in `http2Origin=true, connectTimeout=10`.",
            "`name=value` pairs, separated by commas. `http2Origin`, `disableChunkedEncoding` and \
             `noHappyEyeballs` are booleans. `connectTimeout`, `tlsTimeout`, `tcpKeepAlive` and \
             `keepAliveTimeout` are seconds, and `keepAliveConnections` is a count",
            "cloudflared's own",
        ),
        Key::TlsSecret => meaning(
            "Has the operator [end TLS](../tls.md) in front of a plain-HTTP Service, with this certificate.",
            "The name of a Secret in the Service's namespace, with `tls.crt` and `tls.key`",
            "With `cert-issuer`, `towonel-tls-<service>-certificate`, and otherwise none",
        ),
        Key::CertIssuer => meaning(
            "Has the operator [end TLS](../tls.md) in front of a plain-HTTP Service, with a certificate that it \
             asks cert-manager for. An ACME issuer needs a DNS-01 solver.",
            "A ClusterIssuer's name, or `Issuer/NAME`",
            "None",
        ),
        Key::DnsName => meaning(
            "Adds a [DNS record](../dns.md#a-name-for-a-port) for the address of the object's ports.",
            "One hostname, with no wildcard",
            "No record",
        ),
        Key::Own(own) => of_own(own.name),
    }
}

fn of_own(name: &str) -> Meaning {
    match name {
        "reissue" => meaning(
            "[Replaces the tunnel's invite](../towonel.md#get-a-new-invite) each time that the value changes.",
            "Any text",
            "None",
        ),
        "takeover" => meaning(
            "Lets the takeover of a tunnel from [the Go operator](../migrating.md#from-the-go-operator) or [on \
             Cloudflare](../cloudflare.md#take-over-an-existing-tunnel) go ahead, although it changes what is \
             public.",
            "`accept`",
            "None, so such a takeover waits",
        ),
        "release-ports" => meaning(
            "Ends the [hold](../ports.md#how-long-a-port-stays) on ports whose source has gone. A port that is in \
             use is not affected.",
            "Port numbers, separated by commas",
            "None",
        ),
        "auto-created" => meaning(
            "Marks an agent that the operator generated, whose route lists it therefore writes. The operator sets \
             this itself.",
            "`true`",
            "None",
        ),
        "from-default-agent" => meaning(
            "Marks a generated agent whose settings came from the tunnel's `spec.defaultAgent`, so that removing \
             that field resets them. The operator sets this itself.",
            "`true`",
            "None",
        ),
        _ => panic!("{name} has no meaning"),
    }
}

pub fn written() -> impl Iterator<Item = (&'static str, &'static str)> {
    let holds = |name| match name {
        names::STATUS => {
            "On Services and routes: `Pending`, `Ready`, or `<code>: <message>` when something is in the way"
        }
        names::ADDRESS => "On Services and routes: the URLs at which clients connect, for as long as they are served",
        names::GENERATED_AGENT => "On Towonel, the object's share of the generated TowonelAgent, as JSON",
        names::LAST_TUNNEL => {
            "The tunnel that was chosen for a source with no `tunnel-ref`, or the private one that it was last on"
        }
        _ => panic!("{name} has no meaning"),
    };
    names::WRITTEN.into_iter().chain([names::LAST_TUNNEL]).map(move |name| (name, holds(name)))
}

fn meaning(does: &'static str, values: &str, default: &'static str) -> Meaning {
    Meaning { does, values: values.into(), default }
}

fn kinds() -> String {
    one_of(backend::rules().all().map(|rules| rules.carries().kind.0.word))
}

fn schemes() -> String {
    let kinds = backend::rules().all().map(|rules| rules.carries()).filter(|it| !it.schemes.is_empty());
    let each = kinds.map(|it| format!("On {}, {}", it.kind, one_of(it.schemes.iter().map(|scheme| scheme.as_str()))));
    Vec::from_iter(each).join(". ")
}

fn one_of(words: impl Iterator<Item = &'static str>) -> String {
    let mut words = Vec::from_iter(words.map(|word| format!("`{word}`")));
    let last = words.pop().unwrap();
    format!("{} or {last}", words.join(", "))
}
