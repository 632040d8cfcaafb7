//! The security group, and source ranges where it is all that filters.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::project::*;

const BOTH: [&str; 2] = ["10.0.0.11:30443", "10.0.0.12:30443"];
const RANGES: &str = "loadBalancerSourceRanges: [192.0.2.0/24, 10.9.0.0/16]";

fn rule_for(group: &Value, first: u16, last: u16, clients: &str) -> Value {
    json!({
        "security_group_id": group, "direction": "ingress", "protocol": "tcp",
        "port_range_min": first, "port_range_max": last, "remote_ip_prefix": clients,
    })
}

#[tokio::test]
async fn ranges_hold_before_the_address_answers_or_the_port_stays_closed() -> Result<()> {
    let project = Project::public("10m", "").await?;
    let cloud = &project.cloud;
    cloud.create(RULES, rule_for(&project.default_group(), 22, 22, "0.0.0.0/0"))?;
    let wide = cloud.create(RULES, rule_for(&project.default_group(), 30000, 32767, "0.0.0.0/0"))?;
    let is_watched = Arc::new(AtomicBool::new(true));
    let (watched, invariant) = (is_watched.clone(), keeps_strangers_from(30443));
    cloud.watch(move |state| if watched.load(SeqCst) { invariant(state) } else { Ok(()) });
    project.ask("shop", 30443, RANGES).await?;
    project.until_balanced(&project.ask("blog", 31443, "").await?).await?;
    let told = project.until_status(SHOP, "ranges-not-enforced").await?;
    assert_mentions(&told, &[&wide, "opens the nodes' tcp port 30443 to 0.0.0.0/0", "narrow or delete that rule"]);
    assert!(project.balancer("shop").is_err());

    cloud.call(&format!("DELETE /v2.0/{RULES}/{wide}"), Value::Null)?;
    project.look_now(CLOUD).await?;
    let address = project.until_balanced(SHOP).await?;
    assert_eq!(project.visit(OFFICE, &address, "TCP/443"), BOTH);
    assert_eq!(
        project.rules(),
        ["tcp/30443 from 10.9.0.0/16", "tcp/30443 from 192.0.2.0/24", "tcp/31443 from 0.0.0.0/0"]
    );
    // Ours lets nothing out that was not let out before.
    let own = cloud.state().all(GROUPS)[1]["id"].clone();
    assert_eq!(cloud.state().with(RULES, "security_group_id", &own).len(), 3);
    assert_eq!(
        [1, 2, 3].map(|server| project.groups_of(server).join(" ")),
        ["default ours", "default ours", "default"]
    );

    // A rule of ours that cannot be deleted is as wide as anyone's.
    cloud.fail(&format!("DELETE /v2.0/{RULES}/*"), Fault::Status(403), 0, usize::MAX);
    project.edit(SHOP, "loadBalancerSourceRanges: [10.9.0.0/16]").await?;
    project.until_visit(OFFICE, &address, "TCP/443", &[]).await?;
    assert_mentions(
        &project.until_condition(CLOUD, "Ready=False/FirewallFailed").await?,
        &["delete security group rule"],
    );
    cloud.heal();
    project.until_visit(NEIGHBOUR, &address, "TCP/443", &BOTH).await?;
    cloud.check_invariants()?;

    is_watched.store(false, SeqCst);
    project.set_port(2, json!({"security_groups": [], "port_security_enabled": false}))?;
    project.look_now(CLOUD).await?;
    assert_mentions(
        &project.until_status(SHOP, "ranges-not-enforced").await?,
        &["port security is off on node node-2"],
    );
    project.until_visit(STRANGER, &address, "TCP/443", &[]).await?;
    assert_eq!(project.address_of(SHOP).await?, address);
    Ok(())
}

#[tokio::test]
async fn a_group_of_the_users_gets_only_our_rules_and_the_default_one_goes_only_by_leave() -> Result<()> {
    let project = Project::public("0s", "").await?;
    let cloud = &project.cloud;
    let address = project.until_balanced(&project.ask("shop", 30443, RANGES).await?).await?;
    let (workers, own) =
        (json!(cloud.create(GROUPS, json!({"name": "workers"}))?), cloud.state().all(GROUPS)[1]["id"].clone());
    let theirs = cloud.create(RULES, rule_for(&workers, 30443, 30443, "10.9.0.0/16"))?;
    project.set_port(1, json!({"security_groups": [project.default_group(), own, workers]}))?;

    // Node 2 would be left with no way out.
    project.edit(CLOUD, "removeDefaultGroup: true").await?;
    project.until_true("node 1 to lose it", || project.groups_of(1) == ["ours", "workers"]).await?;
    assert_eq!([2, 3].map(|server| project.groups_of(server).join(" ")), ["default ours", "default"]);

    project.edit(CLOUD, &format!("removeDefaultGroup: false, securityGroupId: {workers}")).await?;
    assert_mentions(
        &project.until_condition(CLOUD, "Ready=False/GroupNotAttached").await?,
        &["node-2; attach it there"],
    );
    project.until_counts(&[(GROUPS, 2), ("members", 1)]).await?;
    assert_eq!(
        (project.rules(), project.visit(OFFICE, &address, "TCP/443")),
        (vec!["tcp/30443 from 192.0.2.0/24".into()], vec![BOTH[0].into()])
    );
    assert_eq!([1, 2].map(|server| project.groups_of(server).join(" ")), ["workers", "default"]);

    project.delete(CLOUD).await?;
    project.until_gone(CLOUD).await?;
    let left = cloud.state().with(RULES, "security_group_id", &workers);
    assert_eq!((left.len(), &left[2]["id"], project.groups_of(1)), (3, &json!(theirs), vec!["workers".into()]));
    Ok(())
}
