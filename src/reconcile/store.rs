//! Reads and writes single objects, each call with a deadline.

use std::collections::BTreeMap;

use kube::{
    Client, Resource,
    api::{DeleteParams, GetParams, ListParams, ObjectList, ObjectMeta, Patch, PatchParams, PostParams, Preconditions},
    core::{Request, request},
};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, value::MapDeserializer},
};
use serde_json::value::RawValue;

use super::metadata::{adopt, id_of};
use crate::{
    api::{NamespacedName, ObjectRef, names},
    cluster::{fetch_text, in_words},
    model::value::is_object_name,
};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Someone else wrote first. Reading again is the whole cure.
    #[error("the object changed meanwhile")]
    Conflict,
    /// `resource` is the plural of what is missing, and empty when it is the whole kind.
    #[error("{message}")]
    NotFound { resource: String, message: String },
    #[error("{kind} {id} exists and is not ours")]
    Foreign { kind: String, id: NamespacedName },
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Failed(String),
}

/// Where one object lives.
pub struct Place {
    collection: Request,
    id: NamespacedName,
}

impl Place {
    pub fn of<K: Resource<DynamicType = ()>>(id: &NamespacedName) -> Place {
        let namespace = Some(&*id.namespace).filter(|namespace| !namespace.is_empty());
        Place::under(K::url_path(&(), namespace), id)
    }

    pub fn of_object(object: &ObjectRef, version: &str) -> Place {
        Place::under(
            object.kind.path(version, Some(&*object.namespace).filter(|_| object.kind.is_namespaced())),
            &object.id(),
        )
    }

    pub fn under(path: String, id: &NamespacedName) -> Place {
        Place { collection: Request::new(path), id: id.clone() }
    }
}

/// Just an object's metadata.
#[derive(Deserialize)]
pub struct Stored {
    #[serde(deserialize_with = "without_managed_fields")]
    pub metadata: ObjectMeta,
}

/// They have a node for each entry of an agent, and would take more memory than all the rest of a pass.
fn without_managed_fields<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectMeta, D::Error> {
    let mut fields = BTreeMap::<String, Box<RawValue>>::deserialize(deserializer)?;
    fields.remove("managedFields");
    let entries = fields.iter().map(|(key, value)| (key.as_str(), &**value));
    ObjectMeta::deserialize(MapDeserializer::new(entries)).map_err(serde::de::Error::custom)
}

impl Stored {
    pub fn version(self) -> String {
        self.metadata.resource_version.unwrap_or_default()
    }
}

#[derive(Clone)]
pub struct Store {
    client: Client,
}

type Built = Result<axum::http::Request<Vec<u8>>, request::Error>;

impl Store {
    pub fn new(client: Client) -> Store {
        Store { client }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub async fn get<T: DeserializeOwned>(&self, place: &Place) -> Result<Option<T>, StoreError> {
        self.get_text(place).await?.map(|text| decode(&text)).transpose()
    }

    pub async fn get_text(&self, place: &Place) -> Result<Option<String>, StoreError> {
        found(self.send(place, place.collection.get(&place.id.name, &GetParams::default())).await)
    }

    /// Those in a namespace that have these labels.
    pub async fn list<K>(&self, namespace: &str, labels: &BTreeMap<String, String>) -> Result<Vec<K>, StoreError>
    where
        K: Resource<DynamicType = ()> + Clone + DeserializeOwned,
    {
        let selector = Vec::from_iter(labels.iter().map(|(key, value)| format!("{key}={value}"))).join(",");
        let place = Place::of::<K>(&NamespacedName::new(namespace, "any"));
        let text = self.send(&place, place.collection.list(&ListParams::default().labels(&selector))).await?;
        Ok(decode::<ObjectList<K>>(&text)?.items)
    }

    pub async fn metadata(&self, place: &Place) -> Result<Option<ObjectMeta>, StoreError> {
        let text = found(self.send(place, place.collection.get_metadata(&place.id.name, &GetParams::default())).await)?;
        text.map(|text| Ok(decode::<Stored>(&text)?.metadata)).transpose()
    }

    pub async fn create<K: DeserializeOwned>(&self, place: &Place, object: &impl Serialize) -> Result<K, StoreError> {
        decode(&self.send(place, place.collection.create(&post_params(), encode(object)?)).await?)
    }

    /// Fails with a conflict unless the object's resourceVersion is current.
    pub async fn replace<K: DeserializeOwned>(&self, place: &Place, object: &impl Serialize) -> Result<K, StoreError> {
        decode(&self.send(place, place.collection.replace(&place.id.name, &post_params(), encode(object)?)).await?)
    }

    /// Replaces the status of one of our own resources, if `version` is current.
    pub async fn replace_status<T: DeserializeOwned>(
        &self,
        object: &ObjectRef,
        version: &str,
        status: &impl Serialize,
    ) -> Result<T, StoreError> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Body<'a, S> {
            api_version: String,
            kind: &'a str,
            metadata: ObjectMeta,
            status: S,
        }
        let metadata = ObjectMeta {
            name: Some(object.name.to_string()),
            resource_version: Some(version.into()),
            ..ObjectMeta::default()
        };
        let body =
            Body { api_version: object.kind.api_version(names::VERSION), kind: object.kind.as_str(), metadata, status };
        let place = Place::of_object(object, names::VERSION);
        let request = place.collection.replace_subresource("status", &object.name, &post_params(), encode(&body)?);
        decode(&self.send(&place, request).await?)
    }

    pub async fn merge(
        &self,
        place: &Place,
        subresource: Option<&str>,
        patch: serde_json::Value,
    ) -> Result<Stored, StoreError> {
        let params = PatchParams { field_manager: Some(names::OPERATOR.into()), ..PatchParams::default() };
        let request = match subresource {
            Some(subresource) => {
                place.collection.patch_subresource(subresource, &place.id.name, &params, &Patch::Merge(patch))
            }
            None => place.collection.patch(&place.id.name, &params, &Patch::Merge(patch)),
        };
        decode(&self.send(place, request).await?)
    }

    /// Only the object with this uid, never a newer one of the same name.
    pub async fn delete(&self, place: &Place, uid: &str) -> Result<(), StoreError> {
        let params =
            DeleteParams::background().preconditions(Preconditions { uid: Some(uid.into()), resource_version: None });
        found(self.send(place, place.collection.delete(&place.id.name, &params)).await).map(drop)
    }

    /// Creates a child of one of our resources, or lets `sync` correct the live one. Writes only when something differs.
    pub async fn ensure<K>(&self, desired: K, sync: impl FnOnce(&mut K, &mut K)) -> Result<K, StoreError>
    where
        K: Resource<DynamicType = ()> + Clone + PartialEq + Serialize + DeserializeOwned,
    {
        let live = self.get(&Place::of::<K>(&id_of(desired.meta()))).await?;
        self.ensure_over(live, desired, sync).await
    }

    /// [`ensure`](Self::ensure) for a caller that has just read the live one.
    pub async fn ensure_over<K>(
        &self,
        live: Option<K>,
        mut desired: K,
        sync: impl FnOnce(&mut K, &mut K),
    ) -> Result<K, StoreError>
    where
        K: Resource<DynamicType = ()> + Clone + PartialEq + Serialize + DeserializeOwned,
    {
        let id = id_of(desired.meta());
        let place = Place::of::<K>(&id);
        let Some(live) = live else { return self.create(&place, &desired).await };
        let mut updated = live.clone();
        if !adopt(updated.meta_mut(), desired.meta()) {
            return Err(StoreError::Foreign { kind: K::kind(&()).into(), id });
        }
        sync(&mut updated, &mut desired);
        let (meta, wanted) = (updated.meta_mut(), desired.meta().clone());
        for (present, wanted) in [(&mut meta.labels, wanted.labels), (&mut meta.annotations, wanted.annotations)] {
            wanted.into_iter().for_each(|wanted| present.get_or_insert_default().extend(wanted));
        }
        if updated == live { Ok(live) } else { self.replace(&place, &updated).await }
    }

    async fn send(&self, place: &Place, request: Built) -> Result<String, StoreError> {
        // A name from a spec must not be able to steer the request to another path.
        let NamespacedName { namespace, name } = &place.id;
        if !is_object_name(name) || !(namespace.is_empty() || is_object_name(namespace)) {
            return Err(StoreError::Failed(format!("{:?} is not the name of an object", place.id.to_string())));
        }
        let request = request.map_err(|error| StoreError::Failed(error.to_string()))?;
        fetch_text(&self.client, request).await.map_err(|error| match error {
            kube::Error::Api(status) if status.code == 409 => StoreError::Conflict,
            kube::Error::Api(status) if status.code == 404 => StoreError::NotFound {
                resource: status.details.map(|details| details.kind).unwrap_or_default(),
                message: status.message,
            },
            kube::Error::Api(status) if status.code == 403 => StoreError::Forbidden(format!("{:.600}", status.message)),
            kube::Error::Api(status) => StoreError::Failed(format!("{:.600}", status.message)),
            other => StoreError::Failed(format!("cannot reach the API server: {}", in_words(&other))),
        })
    }
}

fn post_params() -> PostParams {
    PostParams { dry_run: false, field_manager: Some(names::OPERATOR.into()) }
}

fn found<T>(answer: Result<T, StoreError>) -> Result<Option<T>, StoreError> {
    match answer {
        Err(StoreError::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}

/// For a kind that we cannot have made without the right, so that a role which lacks it costs nothing.
pub(super) fn unless_forbidden<T>(answer: Result<Option<T>, StoreError>) -> Result<Option<T>, StoreError> {
    if let Err(StoreError::Forbidden(_)) = answer { Ok(None) } else { answer }
}

fn encode(object: &impl Serialize) -> Result<Vec<u8>, StoreError> {
    serde_json::to_vec(object).map_err(|error| StoreError::Failed(error.to_string()))
}

/// The parser's message is left out, because it can quote a Secret.
pub fn decode<T: DeserializeOwned>(text: &str) -> Result<T, StoreError> {
    serde_json::from_str(text).map_err(|_| StoreError::Failed("cannot read the API server's answer".into()))
}
