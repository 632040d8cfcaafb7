//! Logging in, and what is told at `kubectl apply`.

use std::time::Duration;

use towonel_sandbox::openstack::CREDENTIAL_SECRET;

use super::project::*;

const ABSENT: &str = "00000000-0000-0000-0000-000000000000";

#[tokio::test]
async fn each_mistake_in_a_tunnel_is_named_and_nothing_is_made_until_the_cloud_accepts_it() -> Result<()> {
    let project = Project::start("10m").await?;
    let (cloud, good) = (&project.cloud, project.cloud.clouds_yaml());
    let public_subnet = cloud.add_network("198.18.0.0/24", false)?.1;
    let with_subnet = |id: &str| format!("cloudsSecretRef: {{name: openstack}}, vipSubnetId: '{id}'");
    let cases = [
        (good.replace("application_credential_secret", "password"), project.public_spec(""), "a password is not taken"),
        (good.replace(CREDENTIAL_SECRET, "wrong"), project.public_spec(""), "Keystone refuses the credential"),
        (good.replace("region_name", "x"), project.public_spec(""), "several regions; name one in spec.region"),
        (good.clone(), project.public_spec("region: Mars"), "no load-balancer endpoint in region \"Mars\""),
        (good.clone(), with_subnet(ABSENT), "spec.vipSubnetId: the cloud has no subnet"),
        (good.clone(), with_subnet(&public_subnet), "198.18.0.0/24 is not a private range; set spec.publicVip"),
        (good.clone(), project.private_spec(&format!("floatingNetworkId: '{}'", cloud.network)), "is not external"),
        (good.clone(), project.public_spec("provider: f5"), "spec.provider: the cloud has no provider \"f5\""),
    ];
    for (index, (yaml, spec, words)) in cases.into_iter().enumerate() {
        project.put_clouds("net", &yaml).await?;
        project.put(CLOUD, "", &format!("mark: try-{index}, {spec}")).await?;
        let says_so = |it: &Value| it["status"]["conditions"].to_string().contains(&words.replace('"', "\\\""));
        project.until_object(CLOUD, words, says_so).await?;
    }
    assert!(cloud.writes().iter().all(|call| call == "POST /v3/auth/tokens"), "{:?}", cloud.writes());

    project.put(CLOUD, "", &project.public_spec("")).await?;
    assert_mentions(&project.until_condition(CLOUD, "Ready=True").await?, &["nodes that take traffic: 2"]);
    let edit = r#"patch octaviatunnel cloud -n net --type merge -p {"spec":{"floatingNetworkId":null}}"#;
    assert_mentions(&project.kubectl(edit).await?.refusal()?, &["spec.floatingNetworkId", "cannot change once"]);

    cloud.configure(|it| it.project = "another".into());
    project.put_clouds("net", &good.replace(CREDENTIAL_SECRET, &format!("{CREDENTIAL_SECRET}-2"))).await?;
    project.look_now(CLOUD).await?;
    let refusal = project.until_condition(CLOUD, "Ready=False/InvalidConfig").await?;
    assert_mentions(&refusal, &[PROJECT, "put the earlier credential and region back"]);
    let told = format!("{} {} {:?}", project.operator.log(), project.get(CLOUD).await?, project.events(CLOUD).await?);
    assert!(!told.contains(CREDENTIAL_SECRET) && !told.contains("gAAAAA"), "{told}");
    Ok(())
}

#[tokio::test]
async fn a_token_is_renewed_before_it_expires_and_when_it_is_revoked() -> Result<()> {
    let project = Project::public("10m", "").await?;
    let cloud = &project.cloud;
    let (logins, refusals) = (
        || cloud.requests("POST /v3/auth/tokens").len(),
        || cloud.requests("*").iter().filter(|it| it.status == Some(401)).count(),
    );
    project.until_balanced(&project.ask("shop", 30443, "").await?).await?;
    assert_eq!(logins(), 1);

    cloud.configure(|it| it.token_lifetime = Duration::from_secs(6));
    cloud.revoke_tokens();
    project.look_now(CLOUD).await?;
    assert_eq!((logins(), refusals()), (2, 1));
    let is_renewed =
        async || project.look_now(CLOUD).await.and_then(|()| (logins() > 2).then_some(()).context("not yet"));
    project.until("a third token", is_renewed).await?;
    assert_eq!(refusals(), 1);
    project.until_condition(CLOUD, "Ready=True").await?;
    assert!(
        project.operator.metric("openstack_requests_total", &[r#"operation="log_in""#, r#"outcome="ok""#]).await?
            >= 3.0
    );
    Ok(())
}

#[tokio::test]
async fn a_mistake_in_a_service_or_a_tunnel_is_told_at_once() -> Result<()> {
    let project = Project::public("10m", "").await?;
    project.create_namespace("web").await?;
    let service = |keys, spec: &str| manifest(SHOP, keys, &format!("{CLASS}, ports: [{{port: 443}}], {spec}"));
    let tunnel = |spec: &str| manifest("OctaviaTunnel/net/other", "", spec);
    let denied = [
        (service("", "allocateLoadBalancerNodePorts: false"), "port 443 gets no node port"),
        (service("", "loadBalancerSourceRanges: ['2001:db8::/32']"), "all ranges are IPv6"),
        (service("hostname=shop.example.com", ""), "point DNS at the address in status.loadBalancer"),
        (service("tunnel-kind=frp", ""), "the class asks for a load balancer in the cloud"),
        (
            manifest(SHOP, "tunnel=true tunnel-kind=octavia protocol=tcp", HTTPS),
            "loadBalancerClass: towonel.io/octavia",
        ),
        (
            tunnel("cloudsSecretRef: {name: a}, vipSubnetId: private"),
            "that `openstack subnet list` shows, not the name",
        ),
        (tunnel(&project.private_spec("algorithm: ROUND_ROBIN")), "provider ovn only hashes"),
    ];
    for (object, words) in denied {
        assert_mentions(&project.kubectl_with("apply -f -", &object.to_string()).await?.refusal()?, &[words]);
    }

    let udp = format!("{CLASS}, ports: [{{port: 53, protocol: UDP}}], externalTrafficPolicy: Local");
    let warning = project.warnings(&manifest("Service/web/dns", "", &udp)).await?;
    assert_mentions(&warning, &["cannot tell which nodes have a pod for a UDP port", "[not-allowed]"]);
    project.put("OctaviaTunnel/net/other", "", &project.private_spec("provider: noop_driver")).await?;
    project.until_condition("OctaviaTunnel/net/other", "Ready=True").await?;
    let ranged = service("tunnel-ref=net/other", "loadBalancerSourceRanges: [192.0.2.0/24]");
    assert_mentions(&project.warnings(&ranged).await?, &["cannot be trusted to limit who connects"]);
    project.until_status(SHOP, "not-allowed").await?;
    project.look_now(CLOUD).await?;
    assert_eq!(project.cloud.state().all("loadbalancers").len(), 0);
    Ok(())
}
