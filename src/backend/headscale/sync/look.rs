//! One look at a tunnel's server: what it has, kept current as we change it.

use k8s_openapi::jiff::Timestamp;
use url::Url;

use super::context::Pass;
use crate::{
    api::conditions::INVALID_CONFIG,
    backend::headscale::{
        api::CA,
        client::{Directory, Id, Key, PEER, Server},
    },
    model::server_url,
    reconcile::{Stop, secrets},
    remote::Remote,
    render::Need,
};

const API_KEY: &str = "token";

pub struct Look {
    pub server: Server,
    pub has: Directory,
    pub now: Timestamp,
    /// Empty when the system's roots will do.
    pub ca: String,
    /// The keys that this look has expired.
    pub expired: Vec<Id>,
}

impl Look {
    pub async fn take(pass: &mut Pass<'_>) -> Result<Look, Stop> {
        let (url, spec) = (server_url(pass)?, &pass.inputs.body.spec);
        let mut needs = vec![Need::of(API_KEY, &spec.api_key_secret_ref, API_KEY)];
        needs.extend(spec.ca_secret_ref.as_ref().map(|secret| Need::of(CA, secret, CA)));
        let values = secrets::read(&pass.leader.store, &pass.id.namespace, &needs).await?;
        let ca = values.get(CA).to_owned();
        let server = Server::new(client(pass, &url, &ca)?, url, values.get(API_KEY).into());
        let version = server.version().await?;
        let has = server.directory().await?;
        // Before anything is made, since it is what fixes the URL, and what tells a deletion to clean up.
        pass.own_status.server_version = version;
        pass.save().await?;
        Ok(Look { server, has, now: Timestamp::now(), ca, expired: Vec::new() })
    }

    /// Deletes the keys that earlier looks expired, or the list would grow until it could not be read. It waits a look,
    /// since a node may have joined with one just before it expired.
    pub async fn close(self, earlier: &mut Vec<Id>) -> Result<(), Stop> {
        let dead: Vec<_> =
            self.has.keys.iter().filter(|key| earlier.contains(&key.id) && !key.is_live(self.now)).collect();
        let (kept, spare): (Vec<&Key>, Vec<_>) = dead.into_iter().partition(|key| self.has.has_node_with(key));
        *earlier = kept.iter().chain(&spare).map(|key| key.id).chain(self.expired).collect();
        for key in spare {
            self.server.delete_key(key.id).await?;
        }
        Ok(())
    }
}

pub fn server_url(pass: &Pass) -> Result<Url, Stop> {
    pass.check_readable()?;
    pass.check_fields(&["spec.url", "spec.apiKeySecretRef", "spec.caSecretRef"])?;
    let parsed = server_url::parse(&pass.inputs.body.spec.url, pass.settings.allows_loopback_servers);
    // A tunnel that is being deleted has no findings.
    parsed.map_err(|fault| Stop::Blocked(INVALID_CONFIG, format!("spec.url: {fault}")))
}

fn client(pass: &mut Pass, url: &Url, ca: &str) -> Result<Remote, Stop> {
    let target = (url.clone(), ca.to_owned());
    if let Some((_, remote)) = pass.memory.client.as_ref().filter(|(earlier, _)| *earlier == target) {
        return Ok(remote.clone());
    }
    let authorities = (!ca.is_empty()).then_some(ca.as_bytes());
    let remote = Remote::for_tenant(&PEER, url, authorities, pass.settings.allows_loopback_servers)
        .map_err(|error| Stop::Blocked(INVALID_CONFIG, error.to_string()))?;
    pass.memory.client = Some((target, remote.clone()));
    Ok(remote)
}
