//! Reads and writes single objects, each call with a deadline.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::{
    Client, Resource,
    api::{DeleteParams, GetParams, ObjectMeta, Patch, PatchParams, PostParams, Preconditions},
    core::{Request, request},
};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, value::MapDeserializer},
};
use serde_json::value::RawValue;

use crate::{
    api::{Kind, NamespacedName, ObjectRef, names},
    cluster::in_time,
    render::is_labelled_for,
    source::value::is_object_name,
};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Someone else wrote first. Reading again is the whole cure.
    #[error("the object changed meanwhile")]
    Conflict,
    #[error("{0}")]
    NotFound(String),
    #[error("{0} exists and is not ours")]
    Foreign(String),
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

    pub async fn get<T: DeserializeOwned>(&self, place: &Place) -> Result<Option<T>, StoreError> {
        self.get_text(place).await?.map(|text| decode(&text)).transpose()
    }

    pub async fn get_text(&self, place: &Place) -> Result<Option<String>, StoreError> {
        found(self.send(place, place.collection.get(&place.id.name, &GetParams::default())).await)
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

    /// Replaces the status of one of our two kinds, if `version` is current.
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
            Body { api_version: object.kind.api_version(OUR_VERSION), kind: object.kind.as_str(), metadata, status };
        let place = Place::of_object(object, OUR_VERSION);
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

    /// Creates an agent's child, or lets `sync` correct the live one. Writes only when something differs.
    pub async fn ensure<K>(&self, mut desired: K, sync: impl FnOnce(&mut K, &mut K)) -> Result<K, StoreError>
    where
        K: Resource<DynamicType = ()> + Clone + PartialEq + Serialize + DeserializeOwned,
    {
        let id = id_of(desired.meta());
        let place = Place::of::<K>(&id);
        let Some(live) = self.get::<K>(&place).await? else { return self.create(&place, &desired).await };
        let mut updated = live.clone();
        if is_restored(live.meta(), desired.meta()) {
            updated.meta_mut().owner_references.clone_from(&desired.meta().owner_references);
        } else if owning_agent(live.meta()) != owning_agent(desired.meta()) {
            return Err(StoreError::Foreign(format!("{} {id}", K::kind(&()))));
        }
        sync(&mut updated, &mut desired);
        let (meta, wanted) = (updated.meta_mut(), desired.meta().clone());
        for (present, wanted) in [(&mut meta.labels, wanted.labels), (&mut meta.annotations, wanted.annotations)] {
            wanted.into_iter().for_each(|wanted| present.get_or_insert_default().extend(wanted));
        }
        // An agent that was made again has a new uid.
        for owner in meta.owner_references.iter_mut().flatten().filter(|owner| is_agent(owner)) {
            wanted.owner_references.iter().flatten().for_each(|wanted| owner.uid.clone_from(&wanted.uid));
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
        in_time(self.client.request_text(request)).await.map_err(|error| match error {
            kube::Error::Api(status) if status.code == 409 => StoreError::Conflict,
            kube::Error::Api(status) if status.code == 404 => StoreError::NotFound(status.message),
            kube::Error::Api(status) => StoreError::Failed(format!("{:.600}", status.message)),
            other => StoreError::Failed(format!("cannot reach the API server: {other}")),
        })
    }
}

const OUR_VERSION: &str = "v1alpha1";

pub fn id_of(meta: &ObjectMeta) -> NamespacedName {
    NamespacedName::new(meta.namespace.as_deref().unwrap_or_default(), meta.name.as_deref().unwrap_or_default())
}

pub fn annotation<'a>(meta: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    meta.annotations.as_ref()?.get(key).map(String::as_str)
}

pub fn label<'a>(meta: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    meta.labels.as_ref()?.get(key).map(String::as_str)
}

/// The name of the agent that controls the object.
pub fn owning_agent(meta: &ObjectMeta) -> Option<&str> {
    meta.owner_references.iter().flatten().find(|owner| is_agent(owner)).map(|owner| owner.name.as_str())
}

pub fn has_no_owner(meta: &ObjectMeta) -> bool {
    meta.owner_references.as_ref().is_none_or(Vec::is_empty)
}

/// A backup tool drops owner references. Our labels remain, and on a token's copy the invite that it is for.
fn is_restored(live: &ObjectMeta, desired: &ObjectMeta) -> bool {
    let is_same_token = annotation(desired, names::INVITE_ID).is_some_and(|id| {
        annotation(live, names::INVITE_ID) == Some(id) && label(live, names::PART_OF) == Some(names::OPERATOR)
    });
    has_no_owner(live) && (is_same_token || owning_agent(desired).is_some_and(|agent| is_labelled_for(live, agent)))
}

fn is_agent(owner: &OwnerReference) -> bool {
    owner.controller == Some(true) && Kind::of(&owner.api_version, &owner.kind) == Some(Kind::Agent)
}

fn post_params() -> PostParams {
    PostParams { dry_run: false, field_manager: Some(names::OPERATOR.into()) }
}

fn found<T>(answer: Result<T, StoreError>) -> Result<Option<T>, StoreError> {
    match answer {
        Err(StoreError::NotFound(_)) => Ok(None),
        other => other.map(Some),
    }
}

fn encode(object: &impl Serialize) -> Result<Vec<u8>, StoreError> {
    serde_json::to_vec(object).map_err(|error| StoreError::Failed(error.to_string()))
}

/// The parser's message is left out, because it can quote a Secret.
pub fn decode<T: DeserializeOwned>(text: &str) -> Result<T, StoreError> {
    serde_json::from_str(text).map_err(|_| StoreError::Failed("cannot read the API server's answer".into()))
}
