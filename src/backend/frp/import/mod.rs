//! frp-operator's resources as ours. What cannot be carried over without exposing more is refused.

mod client;
mod server;
mod service;
mod theirs;
mod upstream;
mod visitor;

use self::theirs::Input;
use crate::backend::registration::{Imported, ToImport};

pub fn import(ToImport { documents, .. }: &ToImport, imported: &mut Imported) {
    let input = Input::of(documents);
    for object in &input.objects {
        let mut notes = Vec::new();
        let converted = match object.kind {
            "Client" => client::tunnel(object, &input, &mut notes).map(|mut spec| {
                upstream::add_routes(&mut spec, object, &input, imported);
                Some(object.manifest("FrpTunnel", &spec))
            }),
            "ServerPool" => {
                client::pool(object, &input, &mut notes).map(|spec| Some(object.manifest("FrpTunnel", &spec)))
            }
            "Server" => {
                server::server(object, &input, &mut notes).map(|spec| Some(object.manifest("FrpServer", &spec)))
            }
            "Visitor" => {
                visitor::visitor(object, &mut notes).map(|spec| spec.map(|it| object.manifest("FrpVisitor", &it)))
            }
            "Service" => service::service(object, &input, &mut notes).map(Some),
            "Upstream" => upstream::check_client(object, &input).map(|()| None),
            _ => Err("this kind is not known".into()),
        };
        imported.add(object, converted, &notes);
    }
}
