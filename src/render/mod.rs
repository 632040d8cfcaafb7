//! A plan to annotations, and the parts of Kubernetes objects that back ends share.

mod dns;
mod pods;
mod progress;
mod stamps;
mod verdict;
mod workload;
mod written;

pub use dns::{DnsEndpoint, Endpoint, dns_endpoint, dns_endpoint_id, is_endpoint_of, owner_label};
pub use pods::{restricted_container, restricted_pod, with_default_memory};
pub use progress::Progress;
pub use stamps::{is_stamped, stamps};
pub use verdict::{Verdict, verdict_at_admission};
pub use workload::{Files, Need, Owner, Program, given, pods_of};
pub use written::{noted_as_written, remove_written};
