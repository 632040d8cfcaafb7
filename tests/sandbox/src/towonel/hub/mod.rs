//! The simulated hub, and what a test can see and change in it.

mod agents;
mod api;
mod faults;
mod invites;
mod ports;
mod state;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use axum::Router;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

pub(super) use self::agents::{BOOTSTRAP, ENTRIES};
pub use self::faults::{Fault, Request};
pub use self::state::{Binding, Invite, Reservation, Settings};
use super::{HUB_OPERATOR_KEY, Protocol};
use crate::process::Scratch;
use crate::{Identity, LOOPBACK, accept_all, lock};

pub(super) type Shared = Arc<Mutex<state::State>>;

pub struct Hub {
    pub(super) state: Shared,
    url: String,
    listeners: JoinSet<()>,
    folders: Vec<Scratch>,
}

/// All that a hub stores.
pub struct Backup(Vec<Invite>, Vec<Reservation>, Vec<Binding>);

impl Hub {
    pub async fn start() -> Result<Self> {
        Self::listen(LOOPBACK, None).await
    }

    /// Serves plain HTTP. `public_url` goes into tokens, for agents that reach the hub by another name.
    pub async fn listen(address: SocketAddr, public_url: Option<String>) -> Result<Self> {
        let listener = TcpListener::bind(address).await?;
        let url = format!("http://{}", listener.local_addr()?);
        let state = Shared::default();
        lock(&state).public_url = public_url.unwrap_or(url.clone());
        let (hub, router) = (state.clone(), api::router(state.clone()));
        let mut listeners = JoinSet::new();
        listeners.spawn(accept_all(listener, move |stream| serve(stream, hub.clone(), router.clone())));
        Ok(Self { state, url, listeners, folders: Vec::new() })
    }

    /// Also serves HTTPS under a private CA. Returns that URL and the CA's file.
    pub async fn listen_with_tls(&mut self) -> Result<(String, PathBuf)> {
        let listener = TcpListener::bind(LOOPBACK).await?;
        let url = format!("https://{}", listener.local_addr()?);
        let identity = Identity::new(&["127.0.0.1"])?;
        let folder = Scratch::new()?;
        let ca = folder.write("ca.crt", &identity.ca)?;
        self.folders.push(folder);
        let (tls, hub, router) = (identity.acceptor()?, self.state.clone(), api::router(self.state.clone()));
        self.listeners.spawn(accept_all(listener, move |stream| {
            let (handshake, hub, router) = (tls.accept(stream), hub.clone(), router.clone());
            async move { serve(handshake.await?, hub, router).await }
        }));
        Ok((url, ca))
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn configure(&self, change: impl FnOnce(&mut Settings)) {
        change(&mut lock(&self.state).settings);
    }

    /// Spoils every request that fits the pattern (see [`Request::matches`]) until [`Hub::heal`].
    pub fn fail(&self, pattern: &str, fault: Fault) {
        self.fail_times(pattern, fault, usize::MAX);
    }

    pub fn fail_times(&self, pattern: &str, fault: Fault, remaining: usize) {
        lock(&self.state).rules.push(faults::Rule { pattern: pattern.into(), fault, remaining });
    }

    pub fn heal(&self) {
        lock(&self.state).rules.clear();
    }

    /// The calls to the user API that fit the pattern, oldest first.
    pub fn requests(&self, pattern: &str) -> Vec<Request> {
        lock(&self.state).requests.iter().filter(|request| request.matches(pattern)).cloned().collect()
    }

    /// Every call but GET, as `METHOD /path`.
    pub fn writes(&self) -> Vec<String> {
        let writes = self.requests("*").into_iter().filter(|request| request.method != "GET");
        writes.map(|request| format!("{} {}", request.method, request.path)).collect()
    }

    /// Everyone's invites, oldest first.
    pub fn invites(&self) -> Vec<Invite> {
        lock(&self.state).invites.clone()
    }

    /// The one invite that the operator's account has.
    pub fn invite(&self) -> Result<Invite> {
        let mut ours = self.invites();
        ours.retain(|invite| invite.owner == super::API_KEY);
        match &ours[..] {
            [invite] => Ok(invite.clone()),
            _ => bail!("expected one invite, found {ours:#?}"),
        }
    }

    pub fn reservations(&self) -> Vec<Reservation> {
        lock(&self.state).reservations.clone()
    }

    pub fn bindings(&self) -> Vec<Binding> {
        lock(&self.state).bindings.clone()
    }

    /// Makes an invite behind the operator's back, as the holder of `key`.
    pub fn add_invite(&self, key: &str, name: &str, hostnames: &[&str]) -> Result<Invite> {
        let hostnames = hostnames.iter().map(ToString::to_string).collect();
        let new = invites::NewInvite { name: Some(name.into()), hostnames, ..Default::default() };
        Ok(lock(&self.state).create_invite(key, new)?)
    }

    /// Changes an invite behind the operator's back: its hostnames, its expiry, or its status to `revoked`.
    pub fn edit_invite(&self, id: &str, change: impl FnOnce(&mut Invite)) -> Result<()> {
        let mut state = lock(&self.state);
        state.invites.iter_mut().find(|invite| invite.id == id).map(change).context("no such invite")
    }

    pub fn remove_invite(&self, id: &str) {
        lock(&self.state).remove_invite(id);
    }

    /// Reserves a port behind the operator's back.
    pub fn add_reservation(&self, tenant: &str, protocol: Protocol, port: u16, label: &str) -> Result<Reservation> {
        let new = ports::NewReservation {
            protocol: format!("{protocol:?}").to_lowercase(),
            preferred: Some(port),
            label: Some(label.into()),
            ..Default::default()
        };
        Ok(lock(&self.state).reserve(HUB_OPERATOR_KEY, tenant, new)?)
    }

    pub fn remove_reservation(&self, protocol: Protocol, port: u16) {
        lock(&self.state).reservations.retain(|held| !held.overlaps(protocol, port, port));
    }

    pub fn back_up(&self) -> Backup {
        Backup(self.invites(), self.reservations(), self.bindings())
    }

    /// Running agents keep their sessions, and say nothing again.
    pub fn restore(&self, Backup(invites, reservations, bindings): Backup) {
        let mut state = lock(&self.state);
        (state.invites, state.reservations, state.bindings) = (invites, reservations, bindings);
    }

    /// Forgets the bindings of deleted invites, as a restart of the real hub does.
    pub fn reload(&self) {
        let state = &mut *lock(&self.state);
        state.bindings.retain(|binding| state.invites.iter().any(|invite| invite.tenant == binding.tenant));
    }
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin, hub: Shared, router: Router) -> Result<()> {
    let service = hyper::service::service_fn(|request: hyper::Request<_>| {
        faults::intercept(hub.clone(), router.clone(), request.map(axum::body::Body::new))
    });
    Ok(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
}
