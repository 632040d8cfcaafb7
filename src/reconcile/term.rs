//! One term as leader.

use std::time::Duration;

use futures::future::join_all;
use kube::Client;

use super::{Leader, Running, Store, announce, children::Children, events::Events, terminators};
use crate::cluster::Mirror;

/// The flags that the frame itself goes by.
pub struct Tuning {
    pub port_hold: Duration,
    pub tls_image: String,
}

/// Never returns.
pub async fn run(client: &Client, mirror: &Mirror, backends: &[Box<dyn Running>], tuning: &Tuning) {
    let (store, port_hold) = (Store::new(client.clone()), tuning.port_hold);
    let leader = Leader { mirror, events: Events::new(store.clone()), store, children: Children::default(), port_hold };
    let writing = async {
        mirror.until_complete().await;
        leader.children.until_listed().await;
        tokio::join!(
            join_all(backends.iter().map(|it| it.run(&leader))),
            announce::run(&leader, backends),
            terminators::run(&leader, &tuning.tls_image)
        );
    };
    let owner_of = |kind, meta: &_| {
        backends.iter().find_map(|it| it.owner_of(kind, meta)).or_else(|| terminators::source_of(meta))
    };
    tokio::join!(leader.children.follow(client, mirror, &owner_of), writing);
}
