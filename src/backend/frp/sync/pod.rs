//! What is known of one frpc pod.

use std::net::IpAddr;

use k8s_openapi::{
    api::core::v1::Pod,
    jiff::{SignedDuration, Timestamp},
};

use crate::{
    api::names::INSTANCE,
    backend::frp::{
        admin::{Phase, ProxyStatus, Statuses},
        render::{ProxyName, READY, SERVER_OF_POD, VERSION},
    },
    reconcile::metadata::{annotation, label},
};

/// A pod that has run for less than this is not yet called down.
const LOGIN_GRACE: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Debug, Default)]
pub struct FrpcPod {
    pub name: String,
    /// The name of its Deployment.
    pub workload: String,
    /// The server that it was started for, which the spec may have moved on from.
    pub endpoint: String,
    pub address: Option<IpAddr>,
    pub is_leaving: bool,
    pub has_had_time: bool,
    /// Nothing when it was not asked, and why when it did not answer.
    pub answer: Option<Result<Statuses, String>>,
    /// It is known to serve nothing but what the latest configuration has.
    pub is_current: bool,
}

impl FrpcPod {
    /// Nothing for a pod that has ended, or that no node has been given.
    pub fn of(pod: &Pod, now: Timestamp) -> Option<FrpcPod> {
        let (meta, status) = (&pod.metadata, pod.status.as_ref()?);
        let phase = status.phase.as_deref().unwrap_or_default();
        let has_node = pod.spec.as_ref().is_some_and(|spec| spec.node_name.is_some()) || status.pod_ip.is_some();
        let started = status
            .container_statuses
            .iter()
            .flatten()
            .find_map(|it| it.state.as_ref()?.running.as_ref()?.started_at.as_ref());
        let since = started.or(meta.creation_timestamp.as_ref());
        (has_node && !["Succeeded", "Failed"].contains(&phase)).then(|| FrpcPod {
            name: meta.name.clone().unwrap_or_default(),
            workload: label(meta, INSTANCE).unwrap_or_default().into(),
            endpoint: annotation(meta, SERVER_OF_POD).unwrap_or_default().into(),
            address: status.pod_ip.as_ref().and_then(|address| address.parse().ok()),
            is_leaving: meta.deletion_timestamp.is_some(),
            has_had_time: phase == "Running" && since.is_some_and(|since| now.duration_since(since.0) >= LOGIN_GRACE),
            ..FrpcPod::default()
        })
    }

    pub fn status(&self, proxy: &ProxyName) -> Option<&ProxyStatus> {
        self.answer.as_ref()?.as_ref().ok()?.get(&proxy.on(&self.name))
    }

    pub fn is_logged_in(&self) -> bool {
        self.status(&ProxyName::OfPod(READY.into())).is_some_and(|it| it.status == Phase::Running)
    }

    /// Nothing while it has no session, and so serves nothing.
    pub fn version(&self) -> Option<&str> {
        Some(&self.status(&ProxyName::OfPod(VERSION.into()))?.local_addr)
    }
}
