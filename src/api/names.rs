//! Label keys, annotation keys and other names that are stored in a cluster.

pub const GROUP: &str = "towonel.io";
pub const VERSION: &str = "v1alpha1";
pub const PREFIX: &str = "towonel.io/";
pub const SWITCH: &str = "towonel.io/tunnel";
pub const TUNNEL_KIND: &str = "towonel.io/tunnel-kind";
pub const VISITOR_SECRET: &str = "towonel.io/visitor-secret";
pub const ACCESS: &str = "towonel.io/access";
pub const TAKEOVER: &str = "towonel.io/takeover";
pub const STATUS: &str = "towonel.io/status";
pub const GENERATED_AGENT: &str = "towonel.io/generated-agent";
pub const ADDRESS: &str = "towonel.io/address";
/// The annotations under [`PREFIX`] that we write, and that so are no input.
pub const WRITTEN: [&str; 3] = [STATUS, GENERATED_AGENT, ADDRESS];
/// Outside [`PREFIX`], where earlier releases take any key that they do not know for a fault.
pub const LAST_TUNNEL: &str = "status.towonel.io/tunnel";
/// On the Service of a proxy that ends TLS: [`TERMINATOR_READY`], or what is wrong.
pub const TERMINATOR_STATE: &str = "status.towonel.io/tls";
pub const TERMINATOR_READY: &str = "Ready";
pub const FINALIZER: &str = "towonel-operator.towonel.io/finalizer";

/// Our field manager, and the value of the `part-of` and `managed-by` labels.
pub const OPERATOR: &str = "towonel-operator";
pub const PART_OF: &str = "app.kubernetes.io/part-of";
pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
pub const INSTANCE: &str = "app.kubernetes.io/instance";

/// On a pod template: a hash of all that makes a running pod outdated.
pub const CONFIG_HASH: &str = "towonel.io/config-hash";
pub const OWNER_TUNNEL: &str = "towonel.io/owner-tunnel";
pub const OWNER_TUNNEL_REF: &str = "towonel.io/owner-tunnel-ref";

pub const GATEWAY_GROUP: &str = "gateway.networking.k8s.io";
pub const GATEWAY_NAME: &str = "gateway.networking.k8s.io/gateway-name";
pub const ENVOY_GATEWAY_NAME: &str = "gateway.envoyproxy.io/owning-gateway-name";
pub const ENVOY_GATEWAY_NAMESPACE: &str = "gateway.envoyproxy.io/owning-gateway-namespace";
pub const ENVOY_GATEWAY_CLASS: &str = "gateway.envoyproxy.io/owning-gatewayclass";
pub const INGRESS_CLASS: &str = "kubernetes.io/ingress.class";
pub const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";
/// OpenStack's own controller reads it. A Service that comes from there must not become public by the move.
pub const INTERNAL_BALANCER: &str = "service.beta.kubernetes.io/openstack-internal-load-balancer";
pub const DEFAULT_INGRESS_CLASS: &str = "ingressclass.kubernetes.io/is-default-class";
