//! The Services in the input, which know their ports.

use k8s_openapi::api::core::v1::ServiceSpec;

use crate::backend::{foreign::Theirs, registration::ToImport};

/// Where a source's Services are.
pub struct Services<'a> {
    pub input: &'a ToImport,
    pub source: Theirs<'a>,
    pub namespace: &'a str,
}

impl Services<'_> {
    /// `None` if it is not in the input.
    pub fn find(&self, name: &str) -> Result<Option<ServiceSpec>, String> {
        let is_it = |it: &Theirs| {
            it.kind == "Service"
                && it.name == name
                && (it.is_beside(&self.source) || it.namespace == Some(self.namespace))
        };
        let service = self.input.documents.iter().map(Theirs::of).find(is_it);
        service.map(|it| it.spec().map(|(spec, _)| spec).map_err(|error| format!("{it}: {error}"))).transpose()
    }

    pub fn host(&self, name: &str) -> String {
        format!("{name}.{}.svc", self.namespace)
    }

    /// Kustomize or Flux may put a source elsewhere than we take it to be.
    pub fn guess(&self) -> Option<String> {
        let (source, namespace) = (self.source, self.namespace);
        source
            .namespace
            .is_none()
            .then(|| format!("{source}: it has no namespace, so it is taken to be in {namespace}"))
    }
}
