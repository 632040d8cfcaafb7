//! Stands between the operator and both the API server and the hub. It answers nothing itself:
//! it passes requests on, keeps the writes, and can lose an answer or the connection.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use axum::body::{Body, to_bytes};
use axum::http::{Method, Request, Response, header};
use hyper_util::rt::TokioIo;
use reqwest::Url;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::process::Scratch;
use crate::{LOOPBACK, Sandbox, accept_all, client_config, lock};

/// The kinds that the operator lists and that have no namespace.
const CLUSTER_WIDE: [&str; 5] =
    ["namespaces", "nodes", "ingressclasses", "validatingwebhookconfigurations", "mutatingwebhookconfigurations"];

/// What happens once the chosen write has taken effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trap {
    /// Its answer arrives, and no later write gets through.
    StopAfterAnswer,
    /// Its answer never arrives, and no later write gets through.
    StopBeforeAnswer,
    /// Its connection closes without an answer, and all else goes on.
    LoseAnswer,
}

/// A write that reached the API server or the hub. Leases are left out.
#[derive(Clone)]
pub struct Sent {
    /// `METHOD /path`. The hub's paths begin with `/v1/`.
    pub call: String,
    pub body: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Up,
    DropsEvents,
    Cut,
}

pub struct Proxy {
    shared: Arc<Shared>,
    listeners: JoinSet<()>,
    _folder: Scratch,
}

struct Shared {
    http: reqwest::Client,
    namespace: Option<String>,
    state: Mutex<State>,
    link: watch::Sender<Link>,
    sprung: watch::Sender<bool>,
}

#[derive(Default)]
struct State {
    writes: Vec<Sent>,
    /// With the number that `writes` will have reached.
    trap: Option<(usize, Trap)>,
    /// Only writes whose call begins so bring the trap closer.
    counted: String,
    /// What has been listed since the link was last restored. Any other watch has expired.
    listed: HashSet<String>,
    /// The plural of a kind, and how long each list of it is held back.
    slow_list: Option<(String, Duration)>,
}

impl Proxy {
    /// Points the sandbox's operator at a new proxy, from its next start on.
    ///
    /// With a namespace, its lists and watches are narrowed to that one, so that many can share a cluster.
    pub async fn before(sandbox: &mut Sandbox, namespace: Option<&str>) -> Result<Self> {
        let mut kubeconfig: Value = serde_json::from_slice(&std::fs::read(sandbox.operator_kubeconfig())?)?;
        let cluster = &mut kubeconfig["clusters"][0]["cluster"];
        let ca: PathBuf = serde_json::from_value(cluster["certificate-authority"].take())?;
        let http = reqwest::Client::builder().tls_backend_preconfigured(client_config(&std::fs::read(ca)?)?);
        let shared = Arc::new(Shared {
            http: http.no_proxy().build()?,
            namespace: namespace.map(String::from),
            state: Mutex::default(),
            link: watch::Sender::new(Link::Up),
            sprung: watch::Sender::new(false),
        });
        let (mut listeners, folder) = (JoinSet::new(), Scratch::new()?);
        let api_server = cluster["server"].as_str().context("the kubeconfig names no server")?.parse()?;
        *cluster = json!({"server": listen(&shared, api_server, &mut listeners).await?});
        let kubeconfig = folder.write("kubeconfig", kubeconfig.to_string())?;
        sandbox.operator.env.insert("KUBECONFIG".into(), kubeconfig.display().to_string());
        let hub = listen(&shared, sandbox.hub.url().parse()?, &mut listeners).await?;
        sandbox.operator.flag("towonel-api-url", hub);
        Ok(Self { shared, listeners, _folder: folder })
    }

    /// Has the operator's calls to a plain-HTTP server that a resource names pass here too, from its next start on.
    pub async fn also_before(&mut self, sandbox: &mut Sandbox, server: &str) -> Result<()> {
        let proxy = listen(&self.shared, server.parse()?, &mut self.listeners).await?;
        sandbox.operator.env.extend([("HTTP_PROXY".into(), proxy), ("NO_PROXY".into(), "127.0.0.1".into())]);
        Ok(())
    }

    /// Oldest first.
    pub fn writes(&self) -> Vec<Sent> {
        lock(&self.shared.state).writes.clone()
    }

    /// Sets a trap for the `nth` write from now, counting from 1.
    pub fn set_trap(&self, nth: usize, trap: Trap) {
        self.set_trap_among("", nth, trap);
    }

    /// [`Proxy::set_trap`], counting only the writes whose call begins so.
    pub fn set_trap_among(&self, call: &str, nth: usize, trap: Trap) {
        let mut state = lock(&self.shared.state);
        (state.trap, state.counted) = (Some((state.writes.len() + nth, trap)), call.into());
        self.shared.sprung.send_replace(false);
    }

    pub async fn until_sprung(&self) {
        let _ = self.shared.sprung.subscribe().wait_for(|sprung| *sprung).await;
    }

    /// Waits until a trap has sprung that lets no later write through.
    pub async fn until_stopped(&self) {
        self.until_sprung().await;
        if lock(&self.shared.state).trap.is_none_or(|(_, trap)| trap == Trap::LoseAnswer) {
            std::future::pending().await
        }
    }

    /// Lets writes through again, and says whether the trap had sprung.
    pub fn remove_trap(&self) -> bool {
        let mut state = lock(&self.shared.state);
        state.trap.take().is_some_and(|(at, _)| state.writes.len() >= at)
    }

    /// Watches stay open but bring nothing, until [`Proxy::restore`].
    pub fn drop_events(&self) {
        self.shared.link.send_replace(Link::DropsEvents);
    }

    /// Nothing passes to or from the API server, until [`Proxy::restore`]. The hub stays in reach.
    pub fn cut(&self) {
        self.shared.link.send_replace(Link::Cut);
    }

    pub fn delay_lists(&self, plural: &str, delay: Duration) {
        lock(&self.shared.state).slow_list = Some((format!("/{plural}"), delay));
    }

    /// Since the link was last restored.
    pub fn has_listed(&self, plural: &str) -> bool {
        lock(&self.shared.state).listed.iter().any(|collection| collection.contains(&format!("/{plural} ")))
    }

    /// Ends every watch. Resuming one asks the API server for a version that it has long forgotten.
    pub fn restore(&self) {
        lock(&self.shared.state).listed.clear();
        self.shared.link.send_replace(Link::Up);
    }
}

async fn listen(shared: &Arc<Shared>, upstream: Url, listeners: &mut JoinSet<()>) -> Result<String> {
    let listener = TcpListener::bind(LOOPBACK).await?;
    let (url, shared) = (format!("http://{}", listener.local_addr()?), shared.clone());
    listeners.spawn(accept_all(listener, move |stream| {
        let (shared, upstream) = (shared.clone(), upstream.clone());
        let service = hyper::service::service_fn(move |request: Request<_>| {
            shared.clone().pass(upstream.clone(), request.map(Body::new))
        });
        async { Ok(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?) }
    }));
    Ok(url)
}

impl Shared {
    /// An error closes the connection.
    async fn pass(self: Arc<Self>, mut url: Url, request: Request<Body>) -> Result<Response<Body>> {
        let (mut parts, body) = request.into_parts();
        let (path, body) = (parts.uri.path(), to_bytes(body, usize::MAX).await?);
        if !path.starts_with("/v1/") && *self.link.borrow() == Link::Cut {
            self.link.subscribe().wait_for(|link| *link != Link::Cut).await?;
            bail!("the link was cut");
        }
        // A request through `HTTP_PROXY` names its host, and is not for the API server.
        url.set_path(&if parts.uri.host().is_some() { path.into() } else { self.narrow(path) });
        url.set_query(parts.uri.query());
        let is_watch = url.query_pairs().any(|(key, _)| key == "watch");
        let mut trap = None;
        if parts.method == Method::GET {
            let slow = lock(&self.state).slow_list.clone();
            if let Some((_, delay)) = slow.filter(|(plural, _)| !is_watch && path.ends_with(plural)) {
                tokio::time::sleep(delay).await;
            }
            self.expire(&mut url, is_watch);
        } else if !path.contains("/leases") && !path.contains("/selfsubject") {
            let sent = Sent { call: format!("{} {path}", parts.method), body: String::from_utf8_lossy(&body).into() };
            let Ok(sprung) = self.count(sent) else { return std::future::pending().await };
            trap = sprung;
        }
        parts.headers.remove(header::HOST);
        let answer = self.http.request(parts.method, url).headers(parts.headers).body(body).send().await?;
        let mut response = Response::builder().status(answer.status());
        for (name, value) in answer.headers().iter().filter(|(name, _)| *name != header::TRANSFER_ENCODING) {
            response = response.header(name, value);
        }
        let body = if is_watch { self.relay_events(answer) } else { answer.bytes().await?.into() };
        if trap.is_some() {
            self.sprung.send_replace(true);
        }
        match trap {
            None | Some(Trap::StopAfterAnswer) => Ok(response.body(body)?),
            Some(Trap::StopBeforeAnswer) => std::future::pending().await,
            Some(Trap::LoseAnswer) => bail!("the answer is lost"),
        }
    }

    /// Gives the trap that this write springs, and fails when an earlier one has stopped all writes.
    fn count(&self, sent: Sent) -> Result<Option<Trap>> {
        let State { writes, trap, counted, .. } = &mut *lock(&self.state);
        if trap.is_some_and(|(at, trap)| writes.len() >= at && trap != Trap::LoseAnswer) {
            bail!("stopped");
        }
        if let Some((at, _)) = trap.as_mut().filter(|(at, _)| writes.len() < *at && !sent.call.starts_with(&*counted)) {
            *at += 1;
        }
        writes.push(sent);
        Ok(trap.filter(|(at, _)| writes.len() == *at).map(|(_, trap)| trap))
    }

    fn narrow(&self, path: &str) -> String {
        let is_collection =
            matches!(path.split('/').collect::<Vec<_>>()[..], ["", "api", _, _] | ["", "apis", _, _, _]);
        match (&self.namespace, path.rsplit_once('/')) {
            (Some(namespace), Some((group, plural)))
                if is_collection && !CLUSTER_WIDE.contains(&plural) && !plural.starts_with("selfsubject") =>
            {
                format!("{group}/namespaces/{namespace}/{plural}")
            }
            _ => path.into(),
        }
    }

    fn expire(&self, url: &mut Url, is_watch: bool) {
        let pairs: Vec<(String, String)> = url.query_pairs().into_owned().collect();
        let collection = format!("{} {:?}", url.path(), pairs.iter().find(|(key, _)| key == "labelSelector"));
        let listed = &mut lock(&self.state).listed;
        if !is_watch {
            listed.insert(collection);
        } else if !listed.contains(&collection) {
            let others = pairs.iter().filter(|(key, _)| key != "resourceVersion");
            url.query_pairs_mut().clear().extend_pairs(others).append_pair("resourceVersion", "1");
        }
    }

    fn relay_events(&self, answer: reqwest::Response) -> Body {
        let events = futures::stream::unfold((answer, self.link.subscribe()), async |(mut answer, mut link)| {
            loop {
                tokio::select! {
                    biased;
                    changed = link.changed() => if changed.is_err() || *link.borrow() == Link::Up {
                        return None;
                    },
                    chunk = answer.chunk() => {
                        let chunk = chunk.ok()??;
                        if *link.borrow() == Link::Up {
                            return Some((anyhow::Ok(chunk), (answer, link)));
                        }
                    }
                }
            }
        });
        Body::from_stream(events)
    }
}
