//! The steps inside the cluster: the origin's Service, and the pods behind it.

use k8s_openapi::api::discovery::v1::EndpointSlice;
use kube::{
    Api, Client,
    api::{GetParams, ListParams},
    core::Request,
};

use super::{
    find::Site,
    standing::Hop,
    walk::{Broken, Trail},
};
use crate::{
    api::{Kind, NamespacedName, Service, decode},
    cluster::in_time,
    doctor::Check,
    model::{Origin, Record},
    plan::lacks_port,
};

/// A ready pod behind the origin, and its own port.
pub(super) struct Pod {
    pub id: NamespacedName,
    pub port: u16,
}

pub(super) async fn follow(client: &Client, site: &Site<'_>, walk: &mut Trail<'_>) -> Result<Option<Pod>, Broken> {
    let subject = Hop::Service.subject();
    let Some((route, origin)) = site.route.as_ref().and_then(|route| Some((route, final_origin(site, route)?))) else {
        return walk.pass(Check::skipped(subject, "you cannot see what gives the route its origin")).map(|()| None);
    };
    let outside = || Check::skipped(subject, format_args!("{origin} is not a Service of this cluster"));
    let Some(id) = origin.service() else { return walk.pass(outside()).map(|()| None) };
    let service = match read_service(client, &id).await {
        Ok(Some(service)) if service.spec.external_name.is_none() => service,
        // `nas.lan` only looks like a Service's name.
        Ok(None) if origin.host().matches('.').count() > 1 => {
            let message = format!("the origin is {origin}, but Service {id} does not exist");
            return walk
                .pass(Check::failed(subject, message, "correct the origin, or create that Service"))
                .map(|()| None);
        }
        Ok(_) => return walk.pass(outside()).map(|()| None),
        Err(error) => return walk.pass(Check::unchecked(subject, &error)).map(|()| None),
    };
    let transport = route.key.transport();
    walk.pass(match origin.port().and_then(|port| lacks_port(&service, transport, port)) {
        Some((why, help)) => Check::failed(subject, format!("Service {id} {why}"), help),
        None => Check::ok(subject, format!("the origin is {origin}")),
    })?;

    let of_service = ListParams::default().labels(&format!("kubernetes.io/service-name={}", id.name));
    let slices = in_time(Api::<EndpointSlice>::namespaced(client.clone(), &id.namespace).list(&of_service)).await;
    let (check, pod) = match slices {
        Ok(slices) => endpoints(&service, &origin, &slices.items),
        Err(error) => (Check::unchecked(Hop::Endpoints.subject(), &error), None),
    };
    walk.pass(check).map(|()| pod)
}

/// Behind the terminator, if there is one: how that one stands, the operator says.
fn final_origin(site: &Site, route: &Record) -> Option<Origin> {
    let written = route.options.termination.as_ref().map_or(&route.origin, |it| &it.upstream);
    Some(Origin::parse_any(written).ok()?.qualified(&site.source.namespace))
}

async fn read_service(client: &Client, id: &NamespacedName) -> kube::Result<Option<Service>> {
    let request = Request::new(Kind::Service.path("v1", Some(&id.namespace))).get(&id.name, &GetParams::default());
    match in_time(client.request_text(request.map_err(kube::Error::BuildRequest)?)).await {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
        answer => decode(&answer?).map(Some).map_err(|error| kube::Error::Service(error.into())),
    }
}

fn endpoints(service: &Service, origin: &Origin, slices: &[EndpointSlice]) -> (Check, Option<Pod>) {
    let (subject, NamespacedName { namespace, name }) = (Hop::Endpoints.subject(), &service.meta.id);
    let listed = service.spec.ports.iter().find(|port| Some(port.port) == origin.port() && !service.spec.headless);
    let port_in = |slice: &EndpointSlice| match listed {
        None => Some(origin.port().unwrap_or_default()),
        Some(listed) => {
            let same = slice.ports.iter().flatten().find(|it| it.name.as_deref().unwrap_or_default() == &*listed.name);
            u16::try_from(same?.port?).ok()
        }
    };
    let all = || slices.iter().flat_map(|slice| slice.endpoints.iter().map(move |it| (it, port_in(slice))));
    let ready = || all().filter(|(it, _)| it.conditions.as_ref().and_then(|it| it.ready) != Some(false));
    let failed =
        |why: &str, help: String| (Check::failed(subject, format!("Service {namespace}/{name} {why}"), help), None);
    let pods = format!("`kubectl get pods -n {namespace} --show-labels`");
    match ready().find_map(|(endpoint, port)| Some((endpoint, port?))) {
        None if all().next().is_none() => {
            failed("has no endpoints", format!("start its pods, or make its selector match them: {pods}"))
        }
        None if ready().next().is_none() => failed("has pods, but none is ready", format!("see why with {pods}")),
        None => failed("has a targetPort that none of its pods names", "give the container's port that name".into()),
        Some((endpoint, port)) => {
            let pod = endpoint
                .target_ref
                .as_ref()
                .filter(|it| it.kind.as_deref() == Some("Pod"))
                .and_then(|it| it.name.as_deref());
            let pod = pod.map(|name| Pod { id: NamespacedName::new(namespace.clone(), name), port });
            (Check::ok(subject, format!("Service {namespace}/{name} has a ready endpoint")), pod)
        }
    }
}
