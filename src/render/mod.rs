//! A plan to annotations, and the parts of Kubernetes objects that back ends share.

mod address;
mod dns;
mod pods;
mod progress;
mod stamps;
pub mod terminator;
mod verdict;
mod workload;
mod written;

pub use address::listed_urls;
pub use dns::{DnsEndpoint, Endpoint, dns_endpoint, dns_endpoint_id, is_endpoint_of, owner_label, port_endpoints};
pub use pods::{
    apply_pod_settings, disruption_budget, given, restricted_container, restricted_pod, with_default_memory,
};
pub use progress::Progress;
pub use stamps::{is_stamped, stamps};
pub use verdict::{Verdict, verdict_at_admission};
pub use workload::{Files, Need, Owner, Program, pods_of};
pub use written::{noted_as_written, remove_written};
