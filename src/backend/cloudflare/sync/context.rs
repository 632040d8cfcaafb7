//! What a pass over a CloudflareTunnel is given, what it finds out, and what it remembers.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
    time::Instant,
};

use secrecy::SecretString;

use super::{claims::TunnelClaim, looks::Looks};
use crate::{
    api::TunnelId,
    backend::cloudflare::{
        api::{ClosedRoute, TunnelBody},
        client::{AccessApplication, ApiError, CloudflareApi, PodApi, RemoteTunnel, VersionedConfig, Zone},
        render::Gates,
    },
    finding::Fault,
    model::RouteKey,
    reconcile::{Refusals, deployment::DeploymentWrites},
};

pub type Pass<'a> = crate::reconcile::Pass<'a, Cloudflare>;
/// By hostname.
pub type RecordFaults = BTreeMap<String, Fault>;

pub struct Cloudflare {
    pub api: CloudflareApi,
    pub pods: PodApi,
}

pub struct Inputs {
    pub body: Arc<TunnelBody>,
    pub accepts_takeover: bool,
    pub closed: Vec<ClosedRoute>,
    /// The tunnels at Cloudflare that other resources run, and have the better right to.
    pub taken: Vec<(String, TunnelId)>,
}

#[derive(Default)]
pub struct Memory {
    /// The last that was read, for withdrawals and clean-up after its Secret has gone.
    pub api_token: Option<SecretString>,
    pub claim: Option<TunnelClaim>,
    pub known: Known,
    pub looks: Looks,
    pub refused_records: Refusals<String, Fault>,
    /// Those in which its deletion has left nothing.
    pub swept_zones: BTreeSet<String>,
    pub writes: DeploymentWrites,
    /// The version of the configuration that each pod last reported, by its uid.
    pub pod_versions: HashMap<String, i64>,
    /// Since when some pod has lacked the latest.
    pub lag: Option<Instant>,
}

/// What Cloudflare has said since the last look began. It spares the calls of a pass that changes nothing there.
#[derive(Default)]
pub struct Known {
    pub tunnel: Option<(RemoteTunnel, SecretString)>,
    pub config: Option<Arc<VersionedConfig>>,
    pub zones: Option<Arc<[Zone]>>,
    /// With a hash of what was asked for.
    pub guards: Option<(u64, Arc<Guards>)>,
    /// By zone, with a hash of the names that were asked for. The error is for a zone that the token may not read.
    pub records: HashMap<String, (u64, Result<RecordFaults, ApiError>)>,
    /// The applications that have been deleted.
    pub deleted: BTreeSet<String>,
}

/// How the guarded routes stand with Access.
#[derive(Default)]
pub struct Guards {
    pub gates: Gates,
    pub faults: BTreeMap<RouteKey, Fault>,
    /// Our applications that no route needs.
    pub spare: Vec<AccessApplication>,
    /// Why some of ours could not be checked, where no route's fault tells of that.
    pub doubt: Option<ApiError>,
}

/// How far the calls of a pass have come. What is absent is unknown.
#[derive(Default)]
pub struct Achieved {
    /// The version of a configuration that has no withdrawn route.
    pub version: Option<i64>,
    /// The routes whose rule it has.
    pub ruled: BTreeSet<RouteKey>,
    pub guards: Arc<Guards>,
    /// The hostnames whose DNS is seen to, each with what is wrong with it.
    pub records: HashMap<String, Option<Fault>>,
    pub takeover_pending: Option<String>,
}
