//! What the project has with a tunnel's mark, by Service.

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
    time::{Duration, Instant},
};

use crate::{
    api::NamespacedName,
    backend::octavia::{
        api::Mark,
        client::{
            Cloud, Door, FloatingIp, Id, Link, LoadBalancer, Monitor, NodePool, PoolMember, PortListener, Provisioning,
            Setback,
        },
    },
    reconcile::Stop,
};

/// An edit by hand that keeps a pool's members' IDs is noticed after this long.
const MEMBERS_KEPT: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Look(pub BTreeMap<NamespacedName, Found>);

/// All that one Service has. A call that was answered too late may have left two of a kind.
#[derive(Debug, Default)]
pub struct Found {
    pub balancers: Vec<Built>,
    pub addresses: Vec<FloatingIp>,
    /// Someone else's floating IP that leads to one of its load balancers.
    pub foreign_address: Option<FloatingIp>,
}

/// A load balancer, with all that is in it.
#[derive(Debug)]
pub struct Built {
    pub balancer: LoadBalancer,
    pub listeners: Vec<PortListener>,
    pub pools: Vec<FilledPool>,
}

#[derive(Debug)]
pub struct FilledPool {
    pub pool: NodePool,
    pub monitor: Option<Monitor>,
    /// Absent until they are read.
    pub members: Option<Rc<[PoolMember]>>,
}

/// Each pool's members take a call of their own.
#[derive(Default)]
pub struct KnownMembers(HashMap<Id, ReadMembers>);

struct ReadMembers {
    ids: Vec<Link>,
    members: Rc<[PoolMember]>,
    at: Instant,
}

impl Look {
    /// Load balancers come first, so what is listed in an `ACTIVE` one is as its last change left it.
    pub async fn add_balancers(&mut self, cloud: &Cloud, mark: Mark<'_>) -> Result<(), Stop> {
        let all = cloud.own::<LoadBalancer>().await?.into_iter();
        let own: Vec<_> = all.filter_map(|it| Some((mark.service_in(it.name.as_deref())?, it))).collect();
        if own.is_empty() {
            return Ok(());
        }
        let mut listeners = by_balancer(cloud.own().await?, |it: &PortListener| &it.loadbalancers);
        let pools = cloud.own::<NodePool>().await?;
        let has_monitors = pools.iter().any(|pool| pool.healthmonitor_id.is_some());
        let monitors = if has_monitors { cloud.own::<Monitor>().await? } else { Vec::new() };
        let mut monitors: HashMap<_, _> = monitors.into_iter().map(|it| (it.id.clone(), it)).collect();
        let mut pools = by_balancer(pools, |it| &it.loadbalancers);
        for (service, balancer) in own {
            let pools = pools.remove(&balancer.id).into_iter().flatten().map(|pool| {
                let monitor = pool.healthmonitor_id.as_ref().and_then(|id| monitors.remove(id));
                FilledPool { pool, monitor, members: None }
            });
            let built = Built {
                listeners: listeners.remove(&balancer.id).unwrap_or_default(),
                pools: pools.collect(),
                balancer,
            };
            self.0.entry(service).or_default().balancers.push(built);
        }
        Ok(())
    }

    pub async fn add_addresses(&mut self, cloud: &Cloud, mark: Mark<'_>) -> Result<(), Stop> {
        for address in cloud.own::<FloatingIp>().await? {
            if let Some(service) = mark.service_in(address.description.as_deref()) {
                self.0.entry(service).or_default().addresses.push(address);
            } else if let Some(found) = self.0.values_mut().find(|it| it.balancers.iter().any(|it| it.has(&address))) {
                found.foreign_address = Some(address);
            }
        }
        Ok(())
    }
}

impl Found {
    pub fn listens_at(&self, door: Door) -> bool {
        self.balancers.iter().any(|built| built.listener(door).is_some())
    }
}

impl Built {
    pub fn has(&self, address: &FloatingIp) -> bool {
        address.port_id.is_some() && address.port_id == self.balancer.vip_port_id
    }

    pub fn listener(&self, Door(transport, port): Door) -> Option<&PortListener> {
        self.listeners.iter().find(|it| it.protocol == transport.as_str() && it.protocol_port == port)
    }

    pub fn pool_of(&self, listener: &PortListener) -> Option<&FilledPool> {
        self.pools.iter().find(|it| Some(&it.pool.id) == listener.default_pool_id.as_ref())
    }
}

impl KnownMembers {
    /// A pool whose members are refused stays without.
    pub async fn fill(&mut self, cloud: &Cloud, found: &mut Found) -> Result<(), Stop> {
        let active = found.balancers.iter_mut().filter(|it| it.balancer.provisioning_status == Provisioning::Active);
        for FilledPool { pool, members, .. } in active.flat_map(|built| &mut built.pools) {
            let is_same =
                |ids: &[Link]| ids.len() == pool.members.len() && pool.members.iter().all(|it| ids.contains(it));
            *members = match self.0.get(&pool.id).filter(|known| is_same(&known.ids)) {
                Some(known) => Some(known.members.clone()),
                None if pool.members.is_empty() => Some(Rc::default()),
                None => self.read(cloud, pool).await?,
            };
        }
        Ok(())
    }

    async fn read(&mut self, cloud: &Cloud, pool: &NodePool) -> Result<Option<Rc<[PoolMember]>>, Stop> {
        let members: Rc<[PoolMember]> = match cloud.members(&pool.id).await {
            Ok(members) => members.into(),
            Err(Setback::Refused(_)) => return Ok(None),
            Err(Setback::Stopped(stop)) => return Err(stop),
        };
        if members.iter().all(|member| member.provisioning_status == Provisioning::Active) {
            let read = ReadMembers { ids: pool.members.clone(), members: members.clone(), at: Instant::now() };
            self.0.insert(pool.id.clone(), read);
        }
        Ok(Some(members))
    }

    pub fn forget(&mut self, pool: &Id) {
        self.0.remove(pool);
    }

    pub fn forget_old(&mut self) {
        self.0.retain(|_, known| known.at.elapsed() < MEMBERS_KEPT);
    }
}

fn by_balancer<T>(items: Vec<T>, owners: impl Fn(&T) -> &Vec<Link>) -> HashMap<Id, Vec<T>> {
    let mut grouped = HashMap::<_, Vec<_>>::new();
    for item in items {
        if let Some(Link { id }) = owners(&item).first().cloned() {
            grouped.entry(id).or_default().push(item);
        }
    }
    grouped
}
