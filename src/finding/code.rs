//! Every finding code, with its class and the reason why the rule exists. Codes are a stable interface.

use std::{fmt, str::FromStr};

use super::nearest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Wrong in the object itself. Admission denies it, and the object publishes nothing.
    Invalid,
    /// Depends on other objects, or on the remote side. Admission warns; `lint` fails.
    Dependent,
    /// Probably not what was meant. Always a warning.
    Advice,
}

macro_rules! codes {
    ($($class:ident { $($variant:ident $name:literal $explanation:literal)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code { $($($variant,)*)* }

        impl Code {
            pub const ALL: &[Code] = &[$($(Code::$variant,)*)*];

            pub fn as_str(self) -> &'static str {
                match self { $($(Code::$variant => $name,)*)* }
            }

            pub fn class(self) -> Class {
                match self { $($(Code::$variant => Class::$class,)*)* }
            }

            pub fn explanation(self) -> &'static str {
                match self { $($(Code::$variant => $explanation,)*)* }
            }
        }
    };
}

codes! {
    Invalid {
        UnknownAnnotation "unknown-annotation" "The key begins with `towonel.io/` but is not one of ours. Ignoring a misspelt key could publish on the wrong tunnel, or not at all."
        MisplacedAnnotation "misplaced-annotation" "The key is ours, but this kind of object does not read it, or this kind of tunnel cannot do what it asks."
        TooManyAnnotations "too-many-annotations" "One object may carry 512 `towonel.io/` annotations, which keeps its review quick."
        NotSubstituted "not-substituted" "The value still holds a `$` placeholder, so the tool that should have filled it in did not. Kubernetes would also expand `$(NAME)` in the agent's environment."
        InvalidBoolean "invalid-boolean" "A switch takes true, yes, enable, enabled, false, no, disable or disabled. Guessing at anything else could expose or withdraw a service."
        InvalidValue "invalid-value" "The value is not one that the field takes. The agent, the remote side or Kubernetes would refuse it later, far from where it was written."
        InvalidHostname "invalid-hostname" "A hostname is two or more labels of ASCII letters, digits and hyphens, 253 bytes at most, with `*` only as the whole first label."
        InvalidOrigin "invalid-origin" "An origin is `host:port`, with no scheme or path; for a UDP range it is only a host. The agent does not check this and would drop every connection."
        ForbiddenOrigin "forbidden-origin" "An annotation never publishes a loopback or link-local address: those lead to the agent's own pod and to cloud metadata services."
        MissingOrigin "missing-origin" "Nothing says where the traffic should go: the Service has no usable port, or the Gateway names no proxy Service."
        InvalidPort "invalid-port" "A port is 1 to 65535. A UDP range runs upwards, and on Towonel has at most 512 ports."
        ReservedPort "reserved-port" "The remote side keeps this public port for itself. On Towonel those are 80, 443, 4443, 8443 and 51820."
        InvalidReference "invalid-reference" "The value cannot be the name of a Kubernetes object, so it would never match one."
        InvalidName "invalid-name" "On Towonel, a TCP or UDP entry's name is 1 to 64 bytes with no control characters. The hub refuses others, and one refusal stalls the whole agent."
        UnknownPort "unknown-port" "A port-scoped key names a port that the Service does not have."
        WrongProtocol "wrong-protocol" "The key asks for TCP on a UDP port or the reverse, sets something that this protocol does not have, or asks for a protocol that this kind of tunnel does not carry."
        DuplicateEntry "duplicate-entry" "One object claims a hostname, entry name or public port twice. The agent would exit, or silently drop one of them."
        NothingToExpose "nothing-to-expose" "The object opts in but names no hostname and no port, or asks for a guard but does not opt in."
        SourceRanges "source-ranges" "This kind of tunnel cannot filter clients, so a LoadBalancer Service that limits them would be open to everyone."
        UnreadableObject "unreadable-object" "A field has the wrong type. Admission denies this only for our own kinds; an object that cannot be read keeps the routes it had."
        UnknownField "unknown-field" "This resource of ours has no such field. The API server refuses it, or drops it and leaves the setting at its default."
        UnreadableFile "unreadable-file" "A file that looks like one of ours is not valid YAML or JSON, so nothing in it could be checked."
        FileTooLarge "file-too-large" "The file passes a limit on size, nesting or alias expansion, so nothing in it could be checked."
        AnnotationNotAString "annotation-not-a-string" "YAML reads an unquoted `true` or `8080` as a boolean or a number, and Kubernetes takes only strings as annotation values."
        DuplicateKey "duplicate-key" "A key is given twice. Tools disagree on which value wins."
    }
    Dependent {
        TunnelNotFound "tunnel-not-found" "The tunnel does not exist. Neither a reference nor a source whose tunnel was deleted falls back to another tunnel, and a tunnel is sought only within its kind."
        AmbiguousTunnel "ambiguous-tunnel" "The object names no tunnel, and of several either none or more than one would admit it, with no default among them. An object that a tunnel already serves stays on it."
        AgentNotFound "agent-not-found" "`towonel.io/agent-ref` names an agent that does not exist in the tunnel's agent namespace."
        AgentMismatch "agent-mismatch" "The agent that would serve this object belongs to another tunnel."
        GatewayNotFound "gateway-not-found" "The route's Gateway or ListenerSet, or the Ingress's class, does not exist, so there is no origin."
        GatewayUnusable "gateway-unusable" "The route's Gateway, or the Ingress's class, names no proxy Service or has a fault of its own."
        AmbiguousGateway "ambiguous-gateway" "The route's Gateways lead to different origins or tunnels, and a hostname can have only one. A TCPRoute or UDPRoute can have only one listener."
        RouteNotAttached "route-not-attached" "No listener that the route names admits it, or its hostname belongs to another listener. Publishing it anyway could expose a route that was meant for another listener."
        UnusableHostname "unusable-hostname" "A route that auto-routes selects has a hostname that cannot be published. Its other hostnames are."
        ProxyNotFound "proxy-not-found" "The proxy Service does not exist yet, or has no port that an agent can dial."
        AmbiguousProxy "ambiguous-proxy" "Several Services carry the labels of this Gateway's proxy."
        HostnameConflict "hostname-conflict" "Another object holds the hostname with a different origin, or another tunnel holds it. The holder keeps it."
        PortConflict "port-conflict" "Another entry or tunnel holds the public port, or it is being kept for a source that just went away."
        NotAllowed "not-allowed" "The tunnel's server does not allow this public port, keeps it for itself, or has no port for such hostnames. Or its load balancers cannot do what the Service asks."
        ServerNotFound "server-not-found" "`towonel.io/server` names a server that the tunnel does not have, or `serverRef` one that does not exist. The route goes to no other in its place."
        NameConflict "name-conflict" "No free name was left for a TCP or UDP entry, or another Service has the name of the proxy that would end TLS. On Towonel an entry may not be named like a hostname either, or the agent exits."
        PolicyDenied "policy-denied" "The tunnel's policy, or the operator's default policy, does not allow this from this namespace."
        WasPrivate "was-private" "The source was private, and would now get a public kind from a default or from its Gateway. It is published nowhere until it names a kind itself."
        TableFull "table-full" "The tunnel cannot take one more route. Its status must fit in one object, and on Towonel an agent reads its routes from variables that Linux limits to 128 KiB each."
        TakeoverPending "takeover-pending" "Taking this tunnel over from whatever ran it before would add or withdraw a hostname or public port, or drop a setting that was patched in by hand, so it is left untouched."
        BuildFailed "build-failed" "With `--render`, kustomize or Helm fails on a folder or chart that mentions `towonel.io/`. Flux and Argo CD would apply none of it."
        HostnameRefused "hostname-refused" "The remote side refused the hostname, usually because someone else holds it there. It is asked again from time to time."
        PortRefused "port-refused" "The remote side refused the public port, or a private route's name. A pinned port is never replaced by another, because clients depend on the number."
        PortNotBound "port-not-bound" "The agent did not become ready with this port. One refused binding stalls a whole pod, so the port is left out and tried again later."
        TunnelNotReady "tunnel-not-ready" "The route waits for its tunnel, whose Ready condition says why."
        AgentUnavailable "agent-unavailable" "The remote side holds the route, but an agent that should serve it cannot be started."
        OriginUnhealthy "origin-unhealthy" "The route's origin fails its health check, or is a UDP origin whose name does not resolve, so the server takes no traffic for it."
        KeyNotFound "key-not-found" "A private route's Secret, or the key in it, is missing or empty. With no key anyone on the server could visit, so the route is not served."
        TlsNotReady "tls-not-ready" "The proxy that ends TLS for the Service cannot answer yet: its Secret is missing, the certificate does not cover the hostname or has expired, or its pod does not run."
        DnsConflict "dns-conflict" "A DNS record that is not this tunnel's has the hostname, and leads elsewhere. The operator never changes it, so visitors do not reach the tunnel."
        ZoneNotFound "zone-not-found" "The hostname lies in no zone that the tunnel's API token can see, so no DNS record can be made for it."
        AccessFailed "access-failed" "The route's Access application could not be made, usually because a policy does not exist. It is closed until then, and no wildcard serves it in its place."
        BalancerFailed "balancer-failed" "The cloud cannot give the Service its load balancer, address or firewall rule, or no node can take its traffic. It is asked again from time to time, and no other Service waits for it."
        RangesNotEnforced "ranges-not-enforced" "Something in the cloud that is not ours would let in more clients than the Service allows. The port is closed until that is gone."
        StillPublic "still-public" "The route is no longer wanted, but a pod may still serve it. It counts as public until the last such pod has gone."
    }
    Advice {
        PlainHttpOrigin "plain-http-origin" "This kind of tunnel passes TLS through untouched, so the origin must speak TLS and hold the certificate. This one looks like plain HTTP. On a Service, `tls-secret` or `cert-issuer` has the operator end TLS for it."
        TlsOrigin "tls-origin" "With the origin scheme `http`, or behind `tls-secret`, the origin is sent plain HTTP, but this port is one of the usual ones for TLS."
        NoTls "no-tls" "It is served over plain HTTP, so whoever is between a visitor and the server can read and change the traffic."
        UnverifiedServer "unverified-server" "With no CA to check the server against, whoever can answer at its address gets the traffic, and can guess at the token offline."
        UnverifiedOrigin "unverified-origin" "The origin's certificate is not checked, so whoever can answer at its address gets the traffic."
        DeepHostname "deep-hostname" "Cloudflare's free certificate covers a zone and one label under it. A deeper name fails the TLS handshake, unless the zone has an advanced certificate for it."
        UnguardedStream "unguarded-stream" "Clients need `cloudflared access` to reach a tcp, ssh, rdp or smb origin, but anyone can run that. Only an Access policy keeps strangers out."
        GuardBypass "guard-bypass" "A route with no guard leads to what another route or a Gateway guards: under a path that the origin may resolve to the guarded one, straight to the Gateway's proxy, or through another kind of tunnel."
        GuardRemoved "guard-removed" "This write lets anyone reach what only those who log in, or who are in its source ranges, could before."
        MadePublic "made-public" "This write puts on the internet what was private before."
        RevokesKeys "revokes-keys" "This write expires join keys and deletes their Secrets. They may be other teams', so they are named before it happens."
        PathPrefix "path-prefix" "frp compares paths as raw text, so `/api` would also open `/apiary`. It is published as `/api/`, which leaves out `/api` itself."
        TerminateIgnored "terminate-ignored" "Towonel no longer terminates TLS at the edge; `terminate` acts as `passthrough`."
        ProxyProtocolMismatch "proxy-protocol-mismatch" "The agent and the Gateway disagree on whether a connection starts with a PROXY header, which looks like a TLS version error."
        PrivilegedPort "privileged-port" "On Towonel, a hub refuses public ports below 1024 unless its administrator allows them."
        PortLeftOut "port-left-out" "A port of a LoadBalancer Service is one that the remote side never grants, or is neither TCP nor UDP."
        RangeNotForwarded "range-not-forwarded" "A cluster IP forwards only the ports that its Service lists, so part of the UDP range would go nowhere."
        OriginAddressKept "origin-address-kept" "frp looks up a UDP origin's name once, when the route starts. A headless Service's address is its pod's, so the route goes dead when that pod is replaced, and still reads Ready."
        OriginNotFound "origin-not-found" "The origin names a Service of this cluster that does not exist, or that lacks the port. The route is published, and nothing answers."
        HeadlessTwin "headless-twin" "Some charts copy a Service's annotations to its headless twin, and their users cannot change that. The twin is left out, so that nothing is published twice."
        IgnoredSetting "ignored-setting" "The setting is valid but has no effect here."
        NotOptedIn "not-opted-in" "The object has our annotations but no `towonel.io/tunnel`, or has that key as a label, so nothing is published."
        ObserveOnly "observe-only" "The object names an agent in ObserveOnly mode, so it claims nothing."
        AutoPublished "auto-published" "A Gateway's auto-routes makes this route public, although the route does not ask for it."
        WildcardRoute "wildcard-route" "Auto-routes publishes this route's wildcard, and with it every name in the zone that the Gateway serves."
        AlsoPublished "also-published" "A tunnel sends the whole hostname to the Gateway or ingress controller, so publishing this one also publishes another route that shares it. A TCP port publishes all of a listener's routes."
        OtherListenerPort "other-listener-port" "The route is attached only to listeners on other ports than the one that `gateway-service` names, so its hostname is public and the route is not what answers."
        StillReachable "still-reachable" "The route opts out, or asks for a guard that it does not get, but a public hostname, wildcard, fallback or TCP port leads to its Gateway and covers it."
        HostnameNotCovered "hostname-not-covered" "A Gateway's wildcard covers any number of labels, but on Towonel a tunnel's covers exactly one. Neither covers the zone itself."
        ShadowsWildcard "shadows-wildcard" "An exact hostname beats a wildcard, so this claim takes traffic from another namespace."
        Port80Reachable "port-80-reachable" "On Towonel, an edge may also listen on port 80. It then sends plain HTTP for the hostname to port 80 of the origin's host, whichever port the origin names, and the agent cannot turn that off."
        WithdrawsRoutes "withdraws-routes" "This write takes routes off the internet. They may be other teams', so they are named before it happens, in a dry run too."
        ReissueNeeded "reissue-needed" "On Towonel, a hub cannot change an invite's regions or expiry. The change waits until `towonel.io/reissue` is given a new value."
        StatusInFile "status-in-file" "The operator writes this annotation. A copy in Git makes server-side apply conflict."
    }
}

impl Code {
    pub fn named(text: &str) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| code.as_str() == text)
    }

    /// Whether the route passed every rule of the plan, and so still holds its hostname or name.
    pub fn is_after_planning(self) -> bool {
        matches!(
            self,
            Code::HostnameRefused
                | Code::PortRefused
                | Code::PortNotBound
                | Code::AgentUnavailable
                | Code::OriginUnhealthy
                | Code::KeyNotFound
                | Code::TlsNotReady
                | Code::DnsConflict
                | Code::ZoneNotFound
                | Code::AccessFailed
                | Code::BalancerFailed
                | Code::RangesNotEnforced
        )
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Code {
    type Err = String;

    fn from_str(text: &str) -> Result<Code, String> {
        Code::named(text).ok_or_else(|| match nearest(text, Code::ALL.iter().map(|code| code.as_str())) {
            Some(near) => format!("{text:?} is not a finding code; did you mean {near}?"),
            None => format!("{text:?} is not a finding code; `towonel-operator explain` lists them"),
        })
    }
}
