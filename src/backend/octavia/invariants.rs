//! What must hold for any input.

use std::time::Instant;

use super::client::{
    Access, Credential, FloatingIp, Group, Id, LoadBalancer, Login, NetworkPort, NodePool, PortListener, Refusal,
    Resource, Subnet,
};
use crate::{
    backend::invariants::{Invariants, assert_fit_for_a_status},
    remote::Answer,
};

pub const INVARIANTS: Invariants = Invariants { rendered: |_| {}, answer, secret };

const CLOUDS: &str = "clouds: {a: {auth: {auth_url: 'https://cloud.example.com', \
    application_credential_id: a, application_credential_secret: b}}}";

fn answer(answer: &Answer) {
    assert_fit_for_a_status(Refusal::read(answer.status, &answer.body).explain("call").0);
    read(answer, |it: LoadBalancer| it.id);
    read(answer, |it: PortListener| it.id);
    read(answer, |it: NodePool| it.id);
    read(answer, |it: Subnet| it.id);
    read(answer, |it: NetworkPort| it.id);
    read(answer, |it: FloatingIp| it.id);
    read(answer, |it: Group| it.id);

    let Some(login) = Login::read("token", &answer.body, Instant::now()) else { return };
    let credential = Credential::read(CLOUDS, "", "", false).expect("the file is sound");
    let access = Access { credential, ca: String::new(), allows_loopback: false };
    let Ok(region) = access.region(&login) else { return };
    if let Ok(url) = access.locate(&login, "load-balancer", &region) {
        assert!(url.username().is_empty() && url.query().is_none() && url.host_str() != Some("localhost"));
    }
}

/// An id goes into the path of later calls.
fn read<T: Resource>(answer: &Answer, id: fn(T) -> Id) {
    let Ok(id) = serde_json::from_slice(&answer.body).map(id) else { return };
    assert!(!id.as_str().is_empty() && !id.as_str().contains(['/', '.', '?', '#', '%']));
}

fn secret(text: &str) {
    for cloud in ["", "a"] {
        Credential::read(text, cloud, "", false).err().inspect(|why| assert_fit_for_a_status(why));
    }
}
