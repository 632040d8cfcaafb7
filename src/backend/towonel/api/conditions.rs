//! The condition types and reasons of Towonel's two resources, with the shared ones. All are a stable interface.

pub use crate::api::conditions::*;

pub const INVITE_ISSUED: &str = "InviteIssued";
pub const INVITE_UP_TO_DATE: &str = "InviteUpToDate";
pub const HOSTNAMES_SYNCED: &str = "HostnamesSynced";
pub const PORTS_RESERVED: &str = "PortsReserved";
pub const REGION_ENDPOINTS_AVAILABLE: &str = "RegionEndpointsAvailable";
pub const AGENTS_AVAILABLE: &str = "AgentsAvailable";

pub const TUNNEL_READY: &str = "TunnelReady";
pub const CONFIG_RENDERED: &str = "ConfigRendered";
pub const PORTS_ALLOCATED: &str = "PortsAllocated";
pub const WORKLOAD_AVAILABLE: &str = "WorkloadAvailable";
pub const IROH_CONNECTIVITY_READY: &str = "IrohConnectivityReady";

pub const INVITE_REVOKED: &str = "InviteRevoked";
pub const TOKEN_LOST: &str = "TokenLost";
