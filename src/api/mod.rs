//! The two custom resources, and slim views of the Kubernetes objects that we read.

mod agent;
pub mod conditions;
mod crds;
mod gateway;
mod inherited;
mod meta;
pub mod names;
mod object;
mod reference;
mod route;
mod service;
mod tunnel;
mod tunnel_status;

pub use agent::*;
pub use crds::crds;
pub use gateway::*;
pub use inherited::Inheritance;
pub use meta::{Meta, Stamps, Text};
pub use object::{DecodeError, Object, WithoutSpec};
pub use reference::{Kind, NamespacedName, ObjectRef};
pub use route::*;
pub use service::*;
pub use tunnel::*;
pub use tunnel_status::*;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
