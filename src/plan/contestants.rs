//! The requests that go to one tunnel. They are kept together, so that filling its table never searches the whole plan.

use std::sync::Arc;

use super::outcome::Request;
use crate::api::ObjectRef;

/// In the order of their objects.
#[derive(Default)]
pub(super) struct Contestants(pub Vec<Contestant>);

pub(super) struct Contestant {
    pub request: Arc<Request>,
    /// Whether the table had something to say of it. Most claims simply stand.
    pub has_remarks: bool,
}

impl Contestants {
    pub fn insert(&mut self, request: Arc<Request>) {
        if let Err(place) = self.place_of(&request.report.object) {
            self.0.insert(place, Contestant { request, has_remarks: false });
        }
    }

    pub fn remove(&mut self, object: &ObjectRef) {
        if let Ok(place) = self.place_of(object) {
            self.0.remove(place);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn requests(&self) -> Vec<&Request> {
        self.0.iter().map(|it| &*it.request).collect()
    }

    fn place_of(&self, object: &ObjectRef) -> Result<usize, usize> {
        self.0.binary_search_by(|it| it.request.report.object.cmp(object))
    }
}
