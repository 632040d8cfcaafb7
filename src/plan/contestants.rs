//! The requests that go to one tunnel. They are kept together, so that filling its table never searches the whole plan.

use std::{collections::BTreeSet, sync::Arc};

use super::outcome::{Award, Request};
use crate::api::ObjectRef;

#[derive(Default)]
pub(super) struct Contestants {
    /// In the order of their objects.
    requests: Vec<Arc<Request>>,
    /// Those of which the table had something to say. Most claims simply stand.
    remarked_on: BTreeSet<ObjectRef>,
}

impl Contestants {
    pub fn insert(&mut self, request: Arc<Request>) {
        if let Err(place) = self.place_of(&request.report.object) {
            self.requests.insert(place, request);
        }
    }

    pub fn remove(&mut self, object: &ObjectRef) {
        if let Ok(place) = self.place_of(object) {
            self.requests.remove(place);
        }
        self.remarked_on.remove(object);
    }

    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }

    pub fn requests(&self) -> Vec<&Request> {
        self.requests.iter().map(|request| &**request).collect()
    }

    /// Takes one award for each request, and leaves out those that say nothing now and said nothing before.
    pub fn news(&mut self, awards: Vec<Award>) -> Vec<(ObjectRef, Award)> {
        let earlier = std::mem::take(&mut self.remarked_on);
        let mut news = Vec::new();
        for (object, award) in self.requests.iter().map(|request| &request.report.object).zip(awards) {
            let has_remarks = award != Award::default();
            self.remarked_on.extend(has_remarks.then(|| object.clone()));
            if has_remarks || earlier.contains(object) {
                news.push((object.clone(), award));
            }
        }
        news
    }

    fn place_of(&self, object: &ObjectRef) -> Result<usize, usize> {
        self.requests.binary_search_by(|request| request.report.object.cmp(object))
    }
}
