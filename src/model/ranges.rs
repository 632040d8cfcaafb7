//! Lists of source ranges, in which an empty one stands for every client.

use ipnet::Ipv4Net;

use crate::api::Balanced;

/// Whether `outer` admits every client that `inner` does. Each inner range must lie in a single outer one.
pub fn is_within(inner: &[Ipv4Net], outer: &[Ipv4Net]) -> bool {
    is_within_by(inner, outer, |it, range| it.contains(range))
}

/// The same, for ranges in another form.
pub fn is_within_by<T>(inner: &[T], outer: &[T], contains: impl Fn(&T, &T) -> bool) -> bool {
    outer.is_empty() || !inner.is_empty() && inner.iter().all(|range| outer.iter().any(|it| contains(it, range)))
}

/// Whether `new` shuts out a client of `old`, or sends its traffic to another node port.
pub fn is_narrowed(old: &Balanced, new: &Balanced) -> bool {
    new.node_port != old.node_port || !is_within(&old.source_ranges, &new.source_ranges)
}
