//! Reading and writing objects as JSON. An id is `Kind/namespace/name`, or `Kind/name` outside namespaces.

use anyhow::{Context, Result, bail};
use kube::api::{Api, ApiResource, DeleteParams, DynamicObject, GroupVersionKind, Patch, PatchParams};
use serde_json::{Value, json};

use super::Cluster;

/// Kind, group, version and plural. A wipe goes in this order, so owners come before what they own.
pub(super) const KINDS: &[[&str; 4]] = &[
    ["ValidatingWebhookConfiguration", "admissionregistration.k8s.io", "v1", "validatingwebhookconfigurations"],
    ["MutatingWebhookConfiguration", "admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations"],
    ["TowonelTunnel", "towonel.io", "v1alpha1", "towoneltunnels"],
    ["TowonelAgent", "towonel.io", "v1alpha1", "towonelagents"],
    ["FrpTunnel", "towonel.io", "v1alpha1", "frptunnels"],
    ["FrpServer", "towonel.io", "v1alpha1", "frpservers"],
    ["FrpVisitor", "towonel.io", "v1alpha1", "frpvisitors"],
    ["CloudflareTunnel", "towonel.io", "v1alpha1", "cloudflaretunnels"],
    ["HeadscaleTunnel", "towonel.io", "v1alpha1", "headscaletunnels"],
    ["HeadscaleUser", "towonel.io", "v1alpha1", "headscaleusers"],
    ["OctaviaTunnel", "towonel.io", "v1alpha1", "octaviatunnels"],
    ["Gateway", "gateway.networking.k8s.io", "v1", "gateways"],
    ["HTTPRoute", "gateway.networking.k8s.io", "v1", "httproutes"],
    ["GRPCRoute", "gateway.networking.k8s.io", "v1", "grpcroutes"],
    ["TLSRoute", "gateway.networking.k8s.io", "v1", "tlsroutes"],
    ["TCPRoute", "gateway.networking.k8s.io", "v1", "tcproutes"],
    ["UDPRoute", "gateway.networking.k8s.io", "v1", "udproutes"],
    ["ListenerSet", "gateway.networking.k8s.io", "v1", "listenersets"],
    ["DNSEndpoint", "externaldns.k8s.io", "v1alpha1", "dnsendpoints"],
    ["Ingress", "networking.k8s.io", "v1", "ingresses"],
    ["IngressClass", "networking.k8s.io", "v1", "ingressclasses"],
    ["Deployment", "apps", "v1", "deployments"],
    ["ReplicaSet", "apps", "v1", "replicasets"],
    ["Pod", "", "v1", "pods"],
    ["PodDisruptionBudget", "policy", "v1", "poddisruptionbudgets"],
    ["Service", "", "v1", "services"],
    ["EndpointSlice", "discovery.k8s.io", "v1", "endpointslices"],
    ["Secret", "", "v1", "secrets"],
    ["ConfigMap", "", "v1", "configmaps"],
    ["ServiceAccount", "", "v1", "serviceaccounts"],
    ["ResourceQuota", "", "v1", "resourcequotas"],
    ["Role", "rbac.authorization.k8s.io", "v1", "roles"],
    ["RoleBinding", "rbac.authorization.k8s.io", "v1", "rolebindings"],
    ["ClusterRole", "rbac.authorization.k8s.io", "v1", "clusterroles"],
    ["ClusterRoleBinding", "rbac.authorization.k8s.io", "v1", "clusterrolebindings"],
    ["Lease", "coordination.k8s.io", "v1", "leases"],
    ["Event", "", "v1", "events"],
    ["Node", "", "v1", "nodes"],
    ["Namespace", "", "v1", "namespaces"],
    ["CustomResourceDefinition", "apiextensions.k8s.io", "v1", "customresourcedefinitions"],
];

/// The objects in a YAML stream.
pub fn documents(yaml: &str) -> Result<Vec<Value>> {
    let all: Vec<Value> = serde_saphyr::from_multiple(yaml)?;
    Ok(all.into_iter().filter(|document| !document.is_null()).collect())
}

pub(super) fn id_of(kind: &str, object: &Value) -> String {
    let parts = ["namespace", "name"].into_iter().filter_map(|key| object["metadata"][key].as_str());
    std::iter::once(kind).chain(parts).collect::<Vec<_>>().join("/")
}

fn unless_missing<T>(result: kube::Result<T>) -> Result<Option<T>> {
    match result {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
        other => Ok(Some(other?)),
    }
}

impl Cluster {
    pub(super) fn api(&self, kind: &str, namespace: Option<&str>) -> Result<Api<DynamicObject>> {
        let known = KINDS.iter().find(|known| known[0] == kind);
        let [kind, group, version, plural] = known.with_context(|| format!("use kubectl for a {kind}"))?;
        let resource = ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, version, kind), plural);
        Ok(match namespace {
            Some(namespace) => Api::namespaced_with(self.client(), namespace, &resource),
            None => Api::all_with(self.client(), &resource),
        })
    }

    pub(super) fn locate<'a>(&self, id: &'a str) -> Result<(Api<DynamicObject>, &'a str)> {
        match id.split('/').collect::<Vec<_>>()[..] {
            [kind, namespace, name] => Ok((self.api(kind, Some(namespace))?, name)),
            [kind, name] => Ok((self.api(kind, None)?, name)),
            _ => bail!("{id} is not Kind/namespace/name"),
        }
    }

    pub async fn find(&self, id: &str) -> Result<Option<Value>> {
        let (api, name) = self.locate(id)?;
        Ok(unless_missing(api.get(name).await)?.map(|object| json!(object)))
    }

    pub async fn get(&self, id: &str) -> Result<Value> {
        self.find(id).await?.with_context(|| format!("{id} does not exist"))
    }

    /// Every object of a kind, in all namespaces. None when its CRD is absent.
    pub async fn list(&self, kind: &str) -> Result<Vec<Value>> {
        let list = unless_missing(self.api(kind, None)?.list(&Default::default()).await)?;
        Ok(list.into_iter().flatten().map(|object| json!(object)).collect())
    }

    /// Applies a YAML stream server-side, and creates the namespaces that it names.
    /// Far cheaper than kubectl, but it shows no warnings.
    pub async fn apply(&self, yaml: &str) -> Result<()> {
        for object in documents(yaml)? {
            if let Some(namespace) = object["metadata"]["namespace"].as_str() {
                self.create_namespace(namespace).await?;
            }
            self.apply_object(&object).await?;
        }
        Ok(())
    }

    pub async fn apply_object(&self, object: &Value) -> Result<Value> {
        self.force_as("sandbox", object).await
    }

    /// Applies server-side under this field manager, and takes the fields that others own.
    pub async fn force_as(&self, manager: &str, object: &Value) -> Result<Value> {
        let id = id_of(object["kind"].as_str().context("an object has no kind")?, object);
        let (api, name) = self.locate(&id)?;
        let params = PatchParams::apply(manager).force().validation_strict();
        let stored = api.patch(name, &params, &Patch::Apply(object)).await;
        Ok(json!(stored.with_context(|| format!("cannot apply {id}"))?))
    }

    /// Applies server-side under this field manager, without force.
    pub async fn apply_as(&self, manager: &str, object: &Value) -> Result<Value> {
        let id = id_of(object["kind"].as_str().context("an object has no kind")?, object);
        let (api, name) = self.locate(&id)?;
        let stored = api.patch(name, &PatchParams::apply(manager), &Patch::Apply(object)).await;
        Ok(json!(stored.with_context(|| format!("{manager} cannot apply {id}"))?))
    }

    /// A plain create under this field manager.
    pub async fn create_as(&self, manager: &str, object: Value) -> Result<Value> {
        let id = id_of(object["kind"].as_str().context("an object has no kind")?, &object);
        let params = kube::api::PostParams { dry_run: false, field_manager: Some(manager.into()) };
        Ok(json!(self.locate(&id)?.0.create(&params, &serde_json::from_value(object)?).await?))
    }

    /// Creates a namespace, unless it exists, that admits only pods of the restricted security level.
    pub async fn create_namespace(&self, name: &str) -> Result<()> {
        if self.find(&format!("Namespace/{name}")).await?.is_none() {
            let metadata = json!({"name": name, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}});
            self.apply_object(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})).await?;
        }
        Ok(())
    }

    /// Sends a JSON merge patch, in which null removes a key.
    pub async fn patch(&self, id: &str, patch: Value) -> Result<Value> {
        let (api, name) = self.locate(id)?;
        let stored = api.patch(name, &Default::default(), &Patch::Merge(patch)).await;
        Ok(json!(stored.with_context(|| format!("cannot patch {id}"))?))
    }

    pub async fn patch_status(&self, id: &str, status: Value) -> Result<()> {
        let (api, name) = self.locate(id)?;
        let patch = Patch::Merge(json!({"status": status}));
        let stored = api.patch_status(name, &Default::default(), &patch).await;
        stored.map(drop).with_context(|| format!("cannot patch the status of {id}"))
    }

    /// Asks for deletion and does not wait for finalizers. A missing object is no error.
    pub async fn delete(&self, id: &str) -> Result<()> {
        let (api, name) = self.locate(id)?;
        unless_missing(api.delete(name, &DeleteParams::background()).await).map(drop)
    }

    /// The Events about an object, each as `Reason: message`.
    pub async fn events(&self, id: &str) -> Result<Vec<String>> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let about = |event: &Value| {
            let object = &event["involvedObject"];
            id_of(&text(&object["kind"]), &json!({"metadata": object})) == id
        };
        let events = self.list("Event").await?.into_iter().filter(about);
        Ok(events.map(|event| format!("{}: {}", text(&event["reason"]), text(&event["message"]))).collect())
    }
}
