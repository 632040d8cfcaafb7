//! One term as leader.

use std::time::Duration;

use futures::future::join_all;
use kube::Client;

use super::{Leader, Running, Store, announce, children::Children, events::Events};
use crate::cluster::Mirror;

/// Never returns.
pub async fn run(client: &Client, mirror: &Mirror, backends: &[Box<dyn Running>], port_hold: Duration) {
    let store = Store::new(client.clone());
    let leader = Leader { mirror, events: Events::new(store.clone()), store, children: Children::default(), port_hold };
    let writing = async {
        mirror.until_complete().await;
        leader.children.until_listed().await;
        tokio::join!(join_all(backends.iter().map(|it| it.run(&leader))), announce::run(&leader, backends));
    };
    let owner_of = |kind, meta: &_| backends.iter().find_map(|it| it.owner_of(kind, meta));
    tokio::join!(leader.children.follow(client, mirror, &owner_of), writing);
}
