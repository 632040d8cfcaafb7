//! One tunnel's life in a namespace of its own, with an open Service and one that has source ranges.

use std::time::Duration;

use towonel_sandbox::{Proxy, Trap};

use super::project::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Create,
    Edit,
    Withdraw,
    Delete,
}

pub const STEPS: [Step; 4] = [Step::Create, Step::Edit, Step::Withdraw, Step::Delete];

#[derive(Clone, Debug)]
pub enum Disturbance {
    /// At the step's Nth write, to Kubernetes or to the cloud.
    Write(usize, Trap),
    /// At the Nth call of the step that fits this pattern.
    Call(String, usize, Fault),
}

/// How a step went.
pub struct Taken {
    pub writes: usize,
    /// Each call to the cloud, as a pattern with `*` for its IDs.
    pub calls: Vec<String>,
    pub has_struck: bool,
}

pub struct Life {
    project: Project,
    proxy: Proxy,
    namespace: String,
    /// Those of `admin` and `shop`, which must not change.
    addresses: Vec<Value>,
}

impl Life {
    /// Lives share a cluster, so each has node ports of its own.
    pub async fn new(cluster: &Cluster, number: u16) -> Result<Life> {
        let namespace = format!("life-{number}");
        let (sandbox, mut proxy) = Sandbox::within(cluster, &namespace).await?;
        let mut project = Project::around(sandbox, &namespace).await?;
        proxy.also_before(&mut project.sandbox, project.cloud.url()).await?;
        project.sandbox.operator.flag("port-hold", "0s");
        let (cloud, admin) = (&project.cloud, 30000 + number * 2);
        cloud.configure(|it| it.page_size = 4);
        cloud.create(
            "floatingips",
            json!({"floating_network_id": cloud.external_network, "port_id": project.ports[2]}),
        )?;
        let foreign =
            |state: &State| [&state.all("floatingips")[..1], &state.all(GROUPS)[..1], &state.all(RULES)[..4]].concat();
        let before = foreign(&cloud.state());
        cloud.watch(move |state| (foreign(state) == before).then_some(()).context("something foreign changed"));
        cloud.watch(keeps_strangers_from(admin));
        for (name, node_port, more) in
            [("admin", admin, "loadBalancerSourceRanges: [192.0.2.0/24]"), ("shop", admin + 1, "")]
        {
            let spec = format!("{CLASS}, ports: [{}], {more}", port("https", "TCP", 443, node_port));
            project.put(&format!("Service/{namespace}/{name}"), "", &spec).await?;
        }
        project.sandbox.operator.start().await?;
        Ok(Life { project, proxy, namespace, addresses: Vec::new() })
    }

    pub async fn take(&mut self, step: Step, disturbance: Option<&Disturbance>) -> Result<Taken> {
        let (written, called) = (self.proxy.writes().len(), self.project.cloud.requests("*").len());
        match disturbance.cloned() {
            Some(Disturbance::Write(nth, trap)) => self.proxy.set_trap(nth, trap),
            Some(Disturbance::Call(pattern, nth, fault)) => self.project.cloud.fail(&pattern, fault, nth - 1, 1),
            None => {}
        }
        self.begin(step).await?;
        let is_killed = tokio::select! {
            biased;
            () = self.proxy.until_stopped(), if matches!(disturbance, Some(Disturbance::Write(..))) => true,
            settled = self.settle(step) => settled.map(|()| false)?,
        };
        if is_killed {
            self.project.sandbox.operator.kill();
        }
        let calls = self.project.cloud.requests("*").split_off(called);
        let has_struck = match disturbance {
            Some(Disturbance::Call(pattern, nth, _)) => calls.iter().filter(|it| it.matches(pattern)).count() >= *nth,
            _ => self.proxy.remove_trap(),
        };
        self.project.cloud.heal();
        if is_killed {
            self.check_listing().await.context("while the operator is down")?;
            self.project.sandbox.operator.start().await?;
            self.settle(step).await?;
        }
        self.project.cloud.check_invariants()?;
        let addresses = ["admin", "shop"].map(|name| self.address(name));
        ensure!(
            self.addresses.iter().zip(&addresses).all(|(old, new)| old == new || new.is_null()),
            "an address changed"
        );
        self.addresses = addresses.into();
        let general =
            |path: &str| Vec::from_iter(path.split('/').map(|it| if it.len() == 36 { "*" } else { it })).join("/");
        let calls = calls.iter().map(|call| format!("{} {}", call.method, general(&call.path))).collect();
        Ok(Taken { writes: self.proxy.writes().len() - written, calls, has_struck })
    }

    fn id(&self, kind: &str, name: &str) -> String {
        format!("{kind}/{}/{name}", self.namespace)
    }

    /// Its floating IP, or null.
    fn address(&self, name: &str) -> Value {
        let state = self.project.cloud.state();
        let its = state.all("floatingips").iter().find(|it| text(&it["description"]).ends_with(&format!("/{name}")));
        its.map(|it| it["floating_ip_address"].clone()).unwrap_or_default()
    }

    fn reaches(&self, client: &str, name: &str, port: &str) -> usize {
        self.project.visit(client, text(&self.address(name)), port).len()
    }

    async fn begin(&self, step: Step) -> Result<()> {
        let (project, tunnel) = (&self.project, self.id("OctaviaTunnel", "cloud"));
        match step {
            Step::Create => project.put(&tunnel, "", &project.public_spec("")).await,
            Step::Edit => {
                project.edit(&self.id("Service", "admin"), "loadBalancerSourceRanges: [10.9.0.0/16]").await?;
                project.annotate(&self.id("Service", "shop"), "https.public-port=8443").await
            }
            Step::Withdraw => project.delete(&self.id("Service", "shop")).await,
            Step::Delete => project.delete(&tunnel).await,
        }
    }

    async fn status(&self) -> Result<Value> {
        Ok(self.project.find(&self.id("OctaviaTunnel", "cloud")).await?.unwrap_or_default()["status"].take())
    }

    /// Whatever a client reaches is in the status, with ranges that let that client in.
    async fn check_listing(&self) -> Result<()> {
        let status = self.status().await?;
        let listed = Vec::from_iter(["routes", "withdrawing"].iter().flat_map(|it| status[it].as_array()).flatten());
        let ways = [
            (OFFICE, "admin", 443, json!(["192.0.2.0/24"])),
            (STRANGER, "shop", 443, Value::Null),
            (STRANGER, "shop", 8443, Value::Null),
        ];
        for (client, name, port, ranges) in ways {
            let tells = |it: &&Value| {
                (&it["sources"][0], &it["port"]) == (&json!(self.id("Service", name)), &json!(port))
                    && it["state"] != "Held"
                    && it["options"]["balanced"]["sourceRanges"] == ranges
            };
            let is_served = self.reaches(client, name, &format!("TCP/{port}")) > 0;
            ensure!(!is_served || listed.iter().any(tells), "{name} is served on {port}, but the status is {status:#}");
        }
        Ok(())
    }

    /// Each Service has one of everything, and nothing else of ours is there.
    async fn settle(&self, step: Step) -> Result<()> {
        let (services, summary, reached) = match step {
            Step::Create => (&["admin", "shop"][..], json!("2 ready"), [2, 0, 2, 0]),
            Step::Edit => (&["admin", "shop"][..], json!("2 ready"), [0, 2, 0, 2]),
            Step::Withdraw => (&["admin"][..], json!("1 ready"), [0, 2, 0, 0]),
            Step::Delete => (&[][..], Value::Null, [0; 4]),
        };
        let is_settled = async || {
            let ways =
                [(OFFICE, "admin", 443), (NEIGHBOUR, "admin", 443), (STRANGER, "shop", 443), (STRANGER, "shop", 8443)];
            let seen = ways.map(|(client, name, port)| self.reaches(client, name, &format!("TCP/{port}")));
            let (state, count, status) = (self.project.cloud.state(), services.len(), self.status().await?);
            let counts =
                ["loadbalancers", "listeners", "pools", "floatingips", RULES, GROUPS].map(|it| state.all(it).len());
            let expected = [count, count, count, count + 1, count + 4, count.min(1) + 1];
            let is_green = status["conditions"].as_array().into_iter().flatten().all(|it| it["status"] == "True");
            let is_right = seen == reached && counts == expected && status["summary"] == summary && is_green;
            ensure!(
                is_right,
                "clients reach {seen:?}, the cloud has {counts:?}, and the status is {status:#}\n{}",
                self.project.last_calls()
            );
            for name in services {
                let service = self.project.get(&self.id("Service", name)).await?;
                let is_told = service["metadata"]["annotations"]["towonel.io/status"] == "Ready"
                    && service["status"]["loadBalancer"]["ingress"][0]["ip"] == self.address(name);
                ensure!(is_told, "{service:#}");
            }
            Ok(())
        };
        self.project.until(&format!("{step:?} to settle"), is_settled).await
    }
}

pub fn faults() -> [Fault; 10] {
    use Fault::*;
    let late = Delay(Duration::from_secs(2));
    [Status(403), Status(500), RateLimited(1), Html(200), Html(502), NoRoute, Disconnect, LoseAnswer, CutOff, late]
}
