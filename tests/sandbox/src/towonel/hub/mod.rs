//! The simulated hub, and what a test can see and change in it.

mod agents;
mod api;
mod invites;
mod ports;
mod state;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use axum::Router;
use axum::body::Body;
use hyper::service::Service;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

pub(super) use self::agents::{BOOTSTRAP, ENTRIES};
pub use self::state::{Binding, Invite, Reservation, Settings};
use super::{HUB_OPERATOR_KEY, Protocol};
use crate::faults::{Fault, Interceptor, Request};
use crate::process::Scratch;
use crate::{Identity, LOOPBACK, accept_all, hex, lock, random};

pub(super) type Shared = Arc<Mutex<state::State>>;

pub struct Hub {
    pub(super) state: Shared,
    calls: Arc<Interceptor>,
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
        let calls = Arc::new(Interceptor::new(api::DIALECT));
        let (served, router) = (calls.clone(), api::router(state.clone()));
        let mut listeners = JoinSet::new();
        listeners.spawn(accept_all(listener, move |stream| serve(stream, served.clone(), router.clone())));
        Ok(Self { state, calls, url, listeners, folders: Vec::new() })
    }

    /// Also serves HTTPS under a private CA. Returns that URL and the CA's file.
    pub async fn listen_with_tls(&mut self) -> Result<(String, PathBuf)> {
        let listener = TcpListener::bind(LOOPBACK).await?;
        let url = format!("https://{}", listener.local_addr()?);
        let identity = Identity::new(&["127.0.0.1"])?;
        let folder = Scratch::new()?;
        let ca = folder.write("ca.crt", &identity.ca)?;
        self.folders.push(folder);
        let (tls, calls, router) = (identity.acceptor()?, self.calls.clone(), api::router(self.state.clone()));
        self.listeners.spawn(accept_all(listener, move |stream| {
            let (handshake, calls, router) = (tls.accept(stream), calls.clone(), router.clone());
            async move { serve(handshake.await?, calls, router).await }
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
        self.calls.fail(pattern, fault, 0, remaining);
    }

    pub fn heal(&self) {
        self.calls.heal();
    }

    /// The calls to the user API that fit the pattern, oldest first.
    pub fn requests(&self, pattern: &str) -> Vec<Request> {
        self.calls.requests(pattern)
    }

    /// Every call but GET, as `METHOD /path`.
    pub fn writes(&self) -> Vec<String> {
        self.calls.writes()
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

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin, calls: Arc<Interceptor>, router: Router) -> Result<()> {
    let router = TowerToHyperService::new(router);
    let service = hyper::service::service_fn(|request: hyper::Request<_>| async {
        let request = request.map(Body::new);
        if [BOOTSTRAP, ENTRIES].contains(&request.uri().path()) {
            return Ok(router.call(request).await?);
        }
        let answer = |request: hyper::Request<_>, _| async { Ok(router.call(request.map(Body::from)).await?) };
        let mut response = calls.intercept(request, answer).await?;
        response.headers_mut().insert("x-request-id", hex(&random::<8>()).parse()?);
        anyhow::Ok(response)
    });
    Ok(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
}
