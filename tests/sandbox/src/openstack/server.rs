//! The HTTP side, and the way from a call to the API that answers it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use axum::Json;
use axum::body::{Body, Bytes};
use axum::http::{self, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::keystone::Keystone;
use super::state::{Exchange, State, text};
use super::{neutron, octavia, provider};
use crate::faults::{Dialect, Interceptor, Request};
use crate::lock;

pub(super) const DIALECT: Dialect = Dialect {
    prefix: "",
    refuse: |status| respond(status, octavia::fault(status, "The request failed.").1),
    throttle: |seconds| (StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds.to_string())]).into_response(),
};

type Invariant = Box<dyn Fn(&State) -> Result<()> + Send>;

pub(super) struct Simulation {
    pub state: State,
    pub keystone: Keystone,
    pub journal: Vec<Exchange>,
    pub invariants: Vec<Invariant>,
    pub violations: Vec<String>,
    /// A list has shown the changes that are under way.
    has_shown_pending: bool,
}

pub(super) async fn serve(
    stream: TcpStream,
    simulation: Arc<Mutex<Simulation>>,
    calls: Arc<Interceptor>,
) -> Result<()> {
    let service = hyper::service::service_fn(|request: http::Request<_>| {
        calls.intercept(request.map(Body::new), async |request, logged| Ok(lock(&simulation).receive(&request, logged)))
    });
    Ok(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
}

fn respond(status: u16, body: Value) -> Response {
    let status = StatusCode::from_u16(status).expect("it is no status");
    if body.is_null() { status.into_response() } else { (status, Json(body)).into_response() }
}

impl Simulation {
    pub fn at(url: &str) -> Simulation {
        let (mut state, keystone) = (State::default(), Keystone { url: url.into(), tokens: HashMap::new() });
        neutron::add_group(&mut state, &json!({"name": "default"}));
        let (journal, invariants, violations) = Default::default();
        Simulation { state, keystone, journal, invariants, violations, has_shown_pending: false }
    }

    fn receive(
        &mut self,
        request: &http::Request<Bytes>,
        Request { method, path, query, body, .. }: Request,
    ) -> Response {
        let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
        let refusal = || respond(401, json!({"error": {"code": 401, "title": "Unauthorized"}}));
        if path == "/v3/auth/tokens" {
            let issued = self.keystone.issue(&body, &self.state.settings);
            let created = |(token, body)| ([("x-subject-token", token)], respond(201, body)).into_response();
            return issued.map_or_else(refusal, created);
        }
        if !self.keystone.accepts(header("x-auth-token").unwrap_or_default()) {
            return refusal();
        }
        if method == "GET" && path == "/v2/lbaas/loadbalancers" && !query.contains("marker") {
            self.work();
        }
        let if_match = header("if-match").map(Into::into);
        let Exchange { status, answer, .. } =
            self.answer(Exchange { method, path, query, if_match, body, ..Exchange::default() });
        respond(status, answer)
    }

    /// The provider finishes a change once one list has shown it as pending.
    fn work(&mut self) {
        let is_pending = |balancer: &Value| text(&balancer["provisioning_status"]).starts_with("PENDING");
        let has_work = self.state.all("loadbalancers").iter().any(is_pending);
        self.has_shown_pending = has_work && !self.has_shown_pending;
        if has_work && !self.has_shown_pending {
            self.answer(Exchange::of("POST /provider/settle", Value::Null));
        }
    }

    pub fn answer(&mut self, mut exchange: Exchange) -> Exchange {
        let (state, parts) = (&mut self.state, Vec::from_iter(exchange.path.split('/').skip(1)));
        let reply = match &parts[..] {
            ["v2", "lbaas", rest @ ..] => octavia::answer(state, &exchange, rest),
            ["v2.0", rest @ ..] => neutron::answer(state, &exchange, rest),
            ["provider", rest @ ..] => provider::answer(state, rest),
            _ => Err((404, Value::Null)),
        };
        (exchange.status, exchange.answer) = reply.unwrap_or_else(|refusal| refusal);
        self.journal.push(exchange.clone());
        if exchange.method != "GET" {
            self.keep_vip_ports();
            let broken = self.invariants.iter().filter_map(|holds| holds(&self.state).err());
            self.violations
                .extend(broken.map(|error| format!("after {} {}: {error:#}", exchange.method, exchange.path)));
        }
        exchange
    }

    /// Octavia asks Neutron for each load balancer's port.
    fn keep_vip_ports(&mut self) {
        for balancer in self.state.with("loadbalancers", "_has_port", &false.into()) {
            self.state.set("loadbalancers", &balancer["id"], "_has_port", true.into());
            let subnet = self.state.find("subnets", &balancer["vip_subnet_id"]).cloned().unwrap_or_default();
            let port = json!({
                "network_id": subnet["network_id"], "device_owner": "Octavia", "device_id": "", "security_groups": [],
                "fixed_ips": [{"subnet_id": subnet["id"], "ip_address": balancer["vip_address"]}],
            });
            let made = neutron::answer(&mut self.state, &Exchange::of("POST /", json!({"port": port})), &["ports"]);
            let (status, answer) = made.unwrap_or_else(|refusal| refusal);
            self.state.set("loadbalancers", &balancer["id"], "vip_port_id", answer["port"]["id"].clone());
            self.journal.push(Exchange { status, answer, ..Exchange::of("POST /v2.0/ports", json!({"port": port})) });
        }
        let ports = self.state.with("ports", "device_owner", &"Octavia".into());
        if let Some(port) =
            ports.iter().find(|it| self.state.with("loadbalancers", "vip_port_id", &it["id"]).is_empty())
        {
            self.answer(Exchange::of(&format!("DELETE /v2.0/ports/{}", text(&port["id"])), Value::Null));
        }
    }
}
