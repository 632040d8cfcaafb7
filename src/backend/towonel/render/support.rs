//! The objects around an agent's Deployment, and the names and labels that they share.

use std::collections::BTreeMap;

use k8s_openapi::{
    ByteString,
    api::{
        core::v1::{Secret, Service, ServiceAccount, ServicePort, ServiceSpec},
        rbac::v1::{PolicyRule, Role, RoleBinding, RoleRef, Subject},
    },
    apimachinery::pkg::{apis::meta::v1::OwnerReference, util::intstr::IntOrString},
};
use kube::{Resource, api::ObjectMeta};

use crate::{
    api::names,
    backend::towonel::{
        api::{Agent, INVITE_ID, TowonelAgent},
        rules::Permitted,
    },
    model::naming::shorten,
    model::value::is_service_name,
};

pub const TOKEN_KEY: &str = "token";

const MAX_NAME_BYTES: usize = 253;
const MAX_LABEL_BYTES: usize = 63;

/// For a tunnel or an agent.
pub fn token_secret_name(owner: &str) -> String {
    shorten(&format!("{owner}-token"), MAX_NAME_BYTES)
}

/// A Deployment's selector cannot change, so this is the Go operator's.
pub(super) fn selector(agent: &Agent) -> BTreeMap<String, String> {
    selector_of(&agent.meta.id.name)
}

fn selector_of(agent: &str) -> BTreeMap<String, String> {
    let instance = shorten(agent, MAX_LABEL_BYTES);
    [("app.kubernetes.io/name".into(), "towonel-agent".into()), (names::INSTANCE.into(), instance)].into()
}

pub(super) fn labels(agent: &Agent) -> BTreeMap<String, String> {
    labels_of(&agent.meta.id.name)
}

fn labels_of(agent: &str) -> BTreeMap<String, String> {
    selector_of(agent).into_iter().chain([(names::PART_OF.into(), names::OPERATOR.into())]).collect()
}

/// Whether it has every label that we give to what belongs to the agent of this name.
pub fn is_labelled_for(meta: &ObjectMeta, agent: &str) -> bool {
    labels_of(agent).iter().all(|(key, value)| meta.labels.as_ref().and_then(|labels| labels.get(key)) == Some(value))
}

pub(super) fn owned_by(agent: &Agent, name: String) -> ObjectMeta {
    let owner = OwnerReference {
        api_version: TowonelAgent::api_version(&()).into(),
        kind: TowonelAgent::kind(&()).into(),
        name: agent.meta.id.name.to_string(),
        uid: agent.meta.uid.to_string(),
        controller: Some(true),
        block_owner_deletion: Some(true),
    };
    ObjectMeta {
        name: Some(name),
        namespace: Some(agent.meta.id.namespace.to_string()),
        labels: Some(labels(agent)),
        owner_references: Some(vec![owner]),
        ..ObjectMeta::default()
    }
}

pub fn token_copy(agent: &Permitted, token: &str, invite_id: &str) -> Secret {
    let metadata = ObjectMeta {
        labels: Some([(names::PART_OF.into(), names::OPERATOR.into())].into()),
        annotations: Some([(INVITE_ID.into(), invite_id.into())].into()),
        ..owned_by(agent, token_secret_name(&agent.meta.id.name))
    };
    Secret { metadata, data: Some([(TOKEN_KEY.into(), ByteString(token.into()))].into()), ..Secret::default() }
}

pub fn service_account(agent: &Agent) -> ServiceAccount {
    ServiceAccount { metadata: owned_by(agent, agent.meta.id.name.to_string()), ..ServiceAccount::default() }
}

pub(super) fn node_port_name(agent: &Agent) -> String {
    let (given, usual) = (&agent.spec.settings.connectivity.node_port.name, format!("{}-iroh", agent.meta.id.name));
    // A Service's name is stricter than an agent's: no dots, and no digit first.
    let valid = [given, &usual].into_iter().find(|name| is_service_name(name)).cloned();
    valid.unwrap_or_else(|| shorten(&format!("agent-{}", usual.replace('.', "-")), MAX_LABEL_BYTES))
}

pub fn node_port_service(agent: &Agent) -> Service {
    let connectivity = &agent.spec.settings.connectivity;
    let port = ServicePort {
        name: Some("iroh".into()),
        protocol: Some("UDP".into()),
        port: connectivity.iroh_port,
        target_port: Some(IntOrString::Int(connectivity.iroh_port)),
        node_port: connectivity.node_port.port,
        app_protocol: None,
    };
    let spec = ServiceSpec {
        type_: Some("NodePort".into()),
        external_traffic_policy: Some("Local".into()),
        selector: Some(selector(agent)),
        ports: Some(vec![port]),
        ..ServiceSpec::default()
    };
    Service { metadata: owned_by(agent, node_port_name(agent)), spec: Some(spec), status: None }
}

fn reader_name(agent: &Agent) -> String {
    shorten(&format!("{}-iroh-svc-reader", agent.meta.id.name), MAX_NAME_BYTES)
}

pub fn role(agent: &Agent) -> Role {
    let rule = PolicyRule {
        api_groups: Some(vec![String::new()]),
        resources: Some(vec!["services".into()]),
        verbs: ["get", "list", "watch"].map(String::from).into(),
        ..PolicyRule::default()
    };
    Role { metadata: owned_by(agent, reader_name(agent)), rules: Some(vec![rule]) }
}

pub fn subject(agent: &Agent) -> Subject {
    let id = &agent.meta.id;
    Subject {
        kind: "ServiceAccount".into(),
        name: id.name.to_string(),
        namespace: Some(id.namespace.to_string()),
        api_group: None,
    }
}

pub fn role_binding(agent: &Agent) -> RoleBinding {
    let role_ref =
        RoleRef { api_group: "rbac.authorization.k8s.io".into(), kind: "Role".into(), name: reader_name(agent) };
    RoleBinding { metadata: owned_by(agent, reader_name(agent)), role_ref, subjects: Some(vec![subject(agent)]) }
}
