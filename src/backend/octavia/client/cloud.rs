//! Calls to one project in one region, with a token that renews itself.

use std::{
    cell::RefCell,
    collections::HashMap,
    time::{Duration, Instant},
};

use reqwest::{Method, StatusCode};
use secrecy::SecretString;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::{
    Access, Api, Change, Id, Link, PoolMember, Refusal, Resource, Setback,
    change::Call,
    keystone::{Endpoint, Login},
};
use crate::{
    reconcile::Stop,
    remote::{Answer, Failure},
};

const PAGE_SIZE: usize = 200;
/// A list that never ends must not hold a pass for ever.
const MAX_PAGES: usize = 500;

const RENEWAL_RETRY: Duration = Duration::from_secs(60);

type Envelope = HashMap<String, Box<RawValue>>;

pub struct Cloud {
    pub access: Access,
    pub project: Id,
    pub region: String,
    keystone: Endpoint,
    octavia: Endpoint,
    neutron: Endpoint,
    /// With when it is due for renewal.
    token: RefCell<(SecretString, Instant)>,
}

#[derive(Deserialize)]
struct PageLink {
    rel: String,
}

impl Cloud {
    pub async fn log_in(access: Access) -> Result<Cloud, Stop> {
        let keystone = access.keystone()?;
        let login = access.log_in(&keystone).await?;
        let region = access.region(&login)?;
        let (octavia, neutron) =
            (access.find(&login, "load-balancer", &region)?, access.find(&login, "network", &region)?);
        let Login { token, renew_at, project, .. } = login;
        Ok(Cloud { access, project, region, keystone, octavia, neutron, token: (token, renew_at).into() })
    }

    /// Nothing when the cloud has no such object.
    pub async fn get<T: Resource>(&self, id: &Id) -> Result<Option<T>, Stop> {
        let call = Call::get(T::IN.api, format!("{}/{id}", T::IN.path));
        match self.send(T::IN.reading, &call).await.and_then(|body| unwrap(&body, T::IN.singular)) {
            Err(Setback::Refused(Refusal::NotFound)) => Ok(None),
            other => other.map(Some).map_err(|setback| setback.stop(T::IN.reading)),
        }
    }

    /// An administrator's credential would see every project's.
    pub async fn own<T: Resource>(&self) -> Result<Vec<T>, Stop> {
        self.list(Some(("project_id", &self.project))).await
    }

    pub async fn list<T: Resource>(&self, filter: Option<(&'static str, &Id)>) -> Result<Vec<T>, Stop> {
        self.pages(T::IN.path.into(), filter).await.map_err(|setback| setback.stop(T::IN.reading))
    }

    pub async fn members(&self, pool: &Id) -> Result<Vec<PoolMember>, Setback> {
        self.pages(format!("pools/{pool}/members"), None).await
    }

    /// What is gone already needs no deleting.
    pub async fn apply(&self, change: &Change) -> Result<(), Setback> {
        let call = change.call();
        match self.send(change.operation(), &call).await {
            Err(Setback::Refused(Refusal::NotFound)) if call.method == Method::DELETE => Ok(()),
            other => other.map(drop),
        }
    }

    /// Gives the object as it is afterwards.
    pub async fn make<T: Resource>(&self, change: &Change) -> Result<T, Setback> {
        unwrap(&self.send(change.operation(), &change.call()).await?, T::IN.singular)
    }

    /// The link to the next page may have the address behind a proxy, so only its presence counts.
    async fn pages<T: Resource>(&self, path: String, filter: Option<(&'static str, &Id)>) -> Result<Vec<T>, Setback> {
        let (mut all, mut marker, plural) = (Vec::new(), None::<Id>, format!("{}s", T::IN.singular));
        for _ in 0..MAX_PAGES {
            let mut call = Call::get(T::IN.api, path.clone());
            // Providers are no objects, and come all at once.
            call.query.extend((T::IN.path != "providers").then(|| ("limit", PAGE_SIZE.to_string())));
            let ids = filter.into_iter().chain(marker.as_ref().map(|id| ("marker", id)));
            call.query.extend(ids.map(|(name, id)| (name, id.to_string())));
            let page = self.send(T::IN.reading, &call).await?;
            all.extend(unwrap::<Vec<T>>(&page, &plural)?);
            let links = format!("{plural}_links");
            let links: Option<Vec<PageLink>> = if page.contains_key(&links) { unwrap(&page, &links)? } else { None };
            if links.iter().flatten().all(|link| link.rel != "next") {
                return Ok(all);
            }
            let Some(Link { id }) = unwrap::<Vec<Link>>(&page, &plural)?.pop() else { return Ok(all) };
            marker = Some(id);
        }
        Err(Setback::Stopped(Stop::Failed(format!("the cloud's list of {plural} does not end"))))
    }

    async fn send(&self, operation: &'static str, call: &Call) -> Result<Envelope, Setback> {
        // The old token has a third of its life left, so Keystone may be down for that long.
        let is_due = self.token.borrow().1 <= Instant::now();
        let mut renewal = if is_due { Some(self.renew().await) } else { None };
        let mut answer = self.exchange(operation, call).await;
        if matches!(answer, Err(Failure::Unauthorized)) && renewal.is_none() {
            renewal = Some(self.renew().await);
            if renewal == Some(Ok(())) {
                answer = self.exchange(operation, call).await;
            }
        }
        let api = call.api;
        answer.map_err(|failure| match failure {
            Failure::Refused(refusal) => Setback::Refused(refusal),
            Failure::Unauthorized => Setback::Stopped(
                renewal.and_then(Result::err).unwrap_or(Stop::Failed(format!("{api:?} refuses Keystone's token"))),
            ),
            Failure::RateLimited(wait) => Setback::Stopped(Stop::RateLimited(wait)),
            Failure::Failed(why) => Setback::Stopped(Stop::Failed(format!("cannot reach {api:?}: {why}"))),
        })
    }

    async fn renew(&self) -> Result<(), Stop> {
        let login = self.access.log_in(&self.keystone).await;
        let mut token = self.token.borrow_mut();
        token.1 = Instant::now() + RENEWAL_RETRY;
        login.map(|login| *token = (login.token, login.renew_at))
    }

    async fn exchange(&self, operation: &'static str, call: &Call) -> Result<Envelope, Failure<Refusal>> {
        let (endpoint, version) = match call.api {
            Api::Octavia => (&self.octavia, "v2/lbaas"),
            Api::Neutron => (&self.neutron, "v2.0"),
        };
        let mut url = endpoint.at(&format!("{version}/{}", call.path));
        if !call.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&call.query);
        }
        let mut request = endpoint.remote.request(call.method.clone(), url).header("accept", "application/json");
        if let Some(body) = &call.body {
            request = request.json(body);
        }
        if let Some(revision) = call.revision {
            request = request.header("if-match", format!("revision_number={revision}"));
        }
        let read = |Answer { status, body, .. }: Answer| match status {
            StatusCode::NO_CONTENT | StatusCode::ACCEPTED => Ok(Envelope::new()),
            _ if status.is_success() => {
                serde_json::from_slice(&body).map_err(|_| Failure::Refused(Refusal::Foreign(status)))
            }
            _ => Err(Failure::Refused(Refusal::read(status, &body))),
        };
        let token = self.token.borrow().0.clone();
        endpoint.remote.call(operation, &token, request, read).await
    }
}

fn unwrap<T: DeserializeOwned>(body: &Envelope, name: &str) -> Result<T, Setback> {
    let inner = body.get(name).and_then(|inner| serde_json::from_str(inner.get()).ok());
    inner.ok_or(Setback::Refused(Refusal::Foreign(StatusCode::OK)))
}
