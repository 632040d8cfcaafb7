//! A back end's driver, with its types hidden so that all of them fit in one list.

use futures::{FutureExt, future::LocalBoxFuture};
use kube::api::ObjectMeta;

use super::{ChildKind, Driver, Leader, worker};
use crate::{api::ObjectRef, model::Object};

pub trait Running {
    /// Never returns.
    fn run<'a>(&'a self, leader: &'a Leader) -> LocalBoxFuture<'a, ()>;

    fn owner_of(&self, kind: ChildKind, child: &ObjectMeta) -> Option<ObjectRef>;

    fn warnings(&self, object: &Object) -> Vec<(String, String)>;
}

impl<D: Driver> Running for D {
    fn run<'a>(&'a self, leader: &'a Leader) -> LocalBoxFuture<'a, ()> {
        futures::future::join(worker::run_all(self, leader), self.tidy(leader)).map(drop).boxed_local()
    }

    fn owner_of(&self, kind: ChildKind, child: &ObjectMeta) -> Option<ObjectRef> {
        D::owner_of(kind, child)
    }

    fn warnings(&self, object: &Object) -> Vec<(String, String)> {
        if object.kind().backend() == Some(D::KIND) { Driver::warnings(self, object) } else { Vec::new() }
    }
}
