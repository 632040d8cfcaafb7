//! The Secret and the Deployment of a tunnel's cloudflared pods.

use k8s_openapi::api::{apps::v1::Deployment, core::v1::Secret};
use secrecy::{ExposeSecret, SecretString};

use super::context::Pass;
use crate::{
    api::conditions::INVALID_CONFIG,
    backend::cloudflare::{
        api::{CA, TOKEN, TUNNEL, connector_id},
        render::{CLOUDFLARED, TunnelConfig, connector_deployment},
    },
    finding::Fault,
    reconcile::{
        ChildKind, Place, Stop,
        deployment::{Wanted, follow_up},
        rollout::{AgentHelp, Rollout},
        secrets,
    },
    render::{Files, Need, Owner},
};

pub struct Connector {
    secret: Option<Secret>,
    /// The entries of that Secret.
    files: Files,
    /// Why the private CA is not as the spec says. The one in the Secret serves meanwhile.
    setback: Option<Stop>,
    rollout: Option<Rollout>,
}

fn owner<'a>(pass: &Pass<'a>) -> Owner<'a> {
    Owner {
        kind: TUNNEL,
        meta: &pass.tunnel.meta,
        program: &CLOUDFLARED,
        workload: connector_id(pass.id).name.to_string(),
    }
}

impl Connector {
    pub async fn read(pass: &Pass<'_>) -> Result<Connector, Stop> {
        let owner = owner(pass);
        let secret = secrets::own(&pass.leader.store, &owner, &owner.workload).await?;
        Ok(Connector {
            files: secret.as_ref().map(Files::of).unwrap_or_default(),
            secret,
            setback: None,
            rollout: None,
        })
    }

    pub fn has_token(&self, token: &SecretString) -> bool {
        self.files.get(TOKEN) == token.expose_secret()
    }

    pub fn has_private_ca(&self, pass: &Pass) -> bool {
        pass.inputs.body.spec.origin_ca_secret_ref.is_some() && !self.files.get(CA).is_empty()
    }

    /// A pod refuses the whole of `live` if it lacks a file that a rule names, so the CA stays until none does.
    pub async fn store_secret(
        &mut self,
        pass: &Pass<'_>,
        token: &SecretString,
        live: &TunnelConfig,
    ) -> Result<(), Stop> {
        let mut files = private_ca(pass).await.unwrap_or_else(|stop| {
            self.setback = Some(stop);
            self.files.only(&[CA])
        });
        if files.get(CA).is_empty() && live.ingress.iter().any(|it| it.origin_request.settings.contains_key("caPool")) {
            files = self.files.only(&[CA]);
        }
        files.set(TOKEN, token.expose_secret());
        let owner = owner(pass);
        let desired = owner.secret(&owner.workload, files.clone());
        let stored = pass.leader.store.ensure_over(self.secret.take(), desired, secrets::replace_data).await;
        (self.secret, self.files) = (Some(stored.map_err(secrets::in_the_way)?), files);
        Ok(())
    }

    /// New pods get their rules from Cloudflare, so none is started where none ran unless those `are_current`.
    pub async fn deploy(&mut self, pass: &mut Pass<'_>, are_current: bool) -> Result<(), Stop> {
        let (store, owner) = (&pass.leader.store, owner(pass));
        let live = store.get::<Deployment>(&Place::of::<Deployment>(&connector_id(pass.id))).await?;
        self.rollout = live.as_ref().map(|live| Rollout::of(live, pass.now));
        pass.check_readable()?;
        if let Some(finding) = pass.fault_in("spec.connector") {
            return Err(Stop::Blocked(INVALID_CONFIG, finding.to_string()));
        }
        if self.secret.is_some() && (are_current || live.is_some()) {
            let spec = &pass.inputs.body.spec;
            let desired = Wanted::new(connector_deployment(&owner, pass.id, spec, &self.files), &spec.connector);
            let (live, turn) =
                pass.memory.writes.ensure(pass.leader, desired, pass.now).await.map_err(secrets::in_the_way)?;
            follow_up(pass, turn, TUNNEL, owner.meta).await;
            self.rollout = Some(Rollout::of(&live, pass.now));
        }
        self.setback.take().map_or(Ok(()), Err)
    }

    pub async fn stop(&mut self, pass: &Pass<'_>) -> Result<(), Stop> {
        self.secret = None;
        stop_pods(pass).await
    }

    pub fn problem(&self, pass: &Pass) -> Option<Fault> {
        let describe = format!("kubectl describe cloudflaretunnel {} -n {}", pass.id.name, pass.id.namespace);
        let in_the_log = "A pod is ready only while it reaches Cloudflare, on port 7844".into();
        self.rollout
            .as_ref()?
            .problem(&connector_id(pass.id), AgentHelp { describe, in_the_log, workload: "spec.connector" })
    }
}

/// It goes by the name too, since owner references can be stripped.
pub async fn stop_pods(pass: &Pass<'_>) -> Result<(), Stop> {
    let (id, owner) = (connector_id(pass.id), pass.id.reference());
    let ours = pass.leader.children.select(|it| it.id == id && it.owner.as_ref().is_none_or(|it| *it == owner));
    for child in ours.iter().filter(|it| matches!(it.kind, ChildKind::Deployment | ChildKind::Secret)) {
        child.delete(&pass.leader.store).await?;
    }
    Ok(())
}

async fn private_ca(pass: &Pass<'_>) -> Result<Files, Stop> {
    let Some(named) = &pass.inputs.body.spec.origin_ca_secret_ref else { return Ok(Files::default()) };
    if let Some(finding) = pass.fault_in("spec.originCaSecretRef") {
        return Err(Stop::Blocked(INVALID_CONFIG, finding.to_string()));
    }
    let mut files = secrets::read(&pass.leader.store, &pass.id.namespace, &[Need::of(CA, named, CA)]).await?;
    // Only certificates are passed on, in case the entry also holds a key.
    let mut blocks = pem::parse_many(files.get(CA)).unwrap_or_default();
    blocks.retain(|block| block.tag() == "CERTIFICATE");
    if blocks.is_empty() {
        let message = format!(
            "Secret {} has no certificate under the key {}; give it the CA as PEM",
            named.name,
            named.key_or(CA)
        );
        return Err(Stop::Blocked(INVALID_CONFIG, message));
    }
    files.set(CA, pem::encode_many(&blocks));
    Ok(files)
}
