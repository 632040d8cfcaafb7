//! The kinds of tunnel that there are, and the keys that exist because one of them takes them.

use super::{
    Carrier, Carries, Field, Key,
    key::{SCOPED, Unlisted},
};
use crate::{
    api::{
        Kind, Meta, Service,
        names::{PREFIX, TUNNEL_KIND},
    },
    finding::{Code, Fault, list, nearest, quote},
    model::{RouteKey, value},
};

pub struct Carriers {
    all: Vec<&'static dyn Carrier>,
    /// With their spellings.
    keys: Vec<(&'static str, Key)>,
}

impl Carriers {
    pub fn new(all: Vec<&'static dyn Carrier>) -> Carriers {
        let shared = Key::shared().filter(|key| all.iter().any(|it| it.carries().takes_key(*key)));
        let own = all.iter().flat_map(|it| it.carries().own_keys).map(Key::Own);
        Carriers { keys: shared.chain(own).map(|key| (key.as_str(), key)).collect(), all }
    }

    #[cfg(test)]
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.keys.iter().map(|(_, key)| *key)
    }

    pub fn named(&self, text: &str) -> Result<&'static dyn Carrier, Fault> {
        value::choice(text, &self.all.iter().map(|it| (it.carries().kind.0.word, *it)).collect::<Vec<_>>())
    }

    /// The kind in the object's `tunnel-kind`. A value that names none is reported with the other keys.
    pub fn named_on(&self, meta: &Meta) -> Option<&'static dyn Carrier> {
        self.named(Key::TunnelKind.value_on(meta)?).ok()
    }

    /// An object that asks for a private kind in a way that does not count must not get a public one.
    pub(super) fn check_misplaced_kind(&self, meta: &Meta, carries: &Carries) -> Result<(), Fault> {
        let meant = meta.misplaced(TUNNEL_KIND).and_then(|text| self.named(text).ok());
        if carries.is_private() || meant.is_none_or(|it| !it.carries().is_private()) {
            return Ok(());
        }
        let message = format!("it would be public, because {TUNNEL_KIND} is a label or has capitals");
        Err(Fault::new(Code::MisplacedAnnotation, message, "write it as an annotation, in lower case"))
    }

    /// A Service whose class is private, or is a slip for one that is, must not get a public kind.
    pub(super) fn check_class(&self, service: &Service, carries: &Carries) -> Result<(), Fault> {
        let own = self.balancing(service).map(|it| it.carries());
        if own.is_some_and(|own| own.has_balancers() && own.kind != carries.kind) {
            let message = format!("the class asks for a load balancer in the cloud, but {TUNNEL_KIND} for a tunnel");
            return Err(Fault::new(Code::InvalidValue, message, "remove the annotation, or make the two agree"));
        }
        if own.is_none_or(|own| own.kind != carries.kind) {
            carries.check_takes_any_source()?;
        }
        let Some(class) = service.spec.load_balancer_class.as_deref().filter(|_| !carries.is_private()) else {
            return Ok(());
        };
        let private = self.all.iter().map(|it| it.carries()).filter(|it| it.is_private());
        let (message, help) = match nearest(class, private.filter_map(|it| it.kind.0.load_balancer_class)) {
            Some(meant) if meant == class => {
                (format!("the class is private, but {TUNNEL_KIND} names a public kind"), "make the two agree".into())
            }
            Some(meant) => (format!("{} is no class of ours", quote(class)), format!("did you mean {meant}?")),
            None => return Ok(()),
        };
        Err(Fault::new(Code::InvalidValue, message, help).about(class))
    }

    /// The kind whose class a LoadBalancer Service has.
    pub fn balancing(&self, service: &Service) -> Option<&'static dyn Carrier> {
        self.with_class(service.spec.load_balancer_class.as_deref()?)
    }

    pub fn has_class(&self, class: Option<&str>) -> bool {
        class.is_some_and(|class| self.with_class(class).is_some())
    }

    fn with_class(&self, class: &str) -> Option<&'static dyn Carrier> {
        self.all.iter().copied().find(|it| it.carries().kind.0.load_balancer_class == Some(class))
    }

    /// The kinds of object that read an annotation, which are none if it is not one of ours.
    pub fn kinds_taking(&self, annotation: &str) -> &'static [Kind] {
        annotation.strip_prefix(PREFIX).and_then(|name| self.look_up(name).next()).map_or(&[], Field::kinds)
    }

    /// Why `carries` cannot have the route.
    pub fn check_route(&self, carries: &Carries, key: &RouteKey) -> Result<(), Fault> {
        let Some(message) = carries.why_not(key) else { return Ok(()) };
        let elsewhere = || self.other_kinds(carries, |other| other.takes_route(key));
        Err(Fault::new(Code::WrongProtocol, message, carries.lack(key).map_or_else(elsewhere, |it| it.help.into())))
    }

    pub(super) fn check_key(&self, carries: &Carries, key: Key) -> Result<(), Fault> {
        if carries.takes_key(key) {
            return Ok(());
        }
        let (kind, help) = (carries.kind, self.other_kinds(carries, |other| other.takes_key(key)));
        Err(match key.unlisted() {
            Unlisted::Ignored => Fault::new(Code::IgnoredSetting, format!("it has no effect on kind {kind}"), help),
            _ => Fault::new(Code::MisplacedAnnotation, format!("a tunnel of kind {kind} cannot do this"), help),
        })
    }

    /// A fix never leads across the line between private and public.
    fn other_kinds(&self, own: &Carries, test: impl Fn(&Carries) -> bool) -> String {
        let alike =
            self.all.iter().map(|it| it.carries()).filter(|it| it.addressing == own.addressing && !own.has_balancers());
        let able: Vec<_> = alike.filter(|it| test(it)).map(|it| it.kind.0.word).collect();
        if able.is_empty() {
            return "remove it".into();
        }
        format!("remove it, or set {PREFIX}{} to {}", Key::TunnelKind.as_str(), able.join(" or "))
    }

    /// `name` is without the prefix.
    pub(super) fn identify<'a>(&self, name: &'a str, kind: Kind) -> Result<Field<'a>, Fault> {
        if let Some(field) = self.look_up(name).find(|field| field.kinds().contains(&kind)) {
            return Ok(field);
        }
        let takers = self.look_up(name).map(|field| field.kinds().to_vec()).reduce(|all, more| [all, more].concat());
        let fault = match takers.as_deref() {
            None => self.unknown(name, kind),
            Some([]) => {
                let help =
                    format!("put a Service port's name in front, as in {PREFIX}ssh.{name}, or use {PREFIX}protocol");
                Fault::new(Code::UnknownAnnotation, format!("{} names no port", quote(name)), help)
            }
            Some(kinds) => {
                let message = format!("kind {kind} does not take {}", quote(name));
                Fault::new(Code::MisplacedAnnotation, message, format!("remove it; it belongs on {}", list(kinds)))
            }
        };
        Err(fault.about(name))
    }

    /// Several back ends may each have a key of one spelling on their own resources.
    fn look_up<'a>(&self, name: &'a str) -> impl Iterator<Item = Field<'a>> {
        let (port, suffix) = split_port(name);
        let spelt_so = self.keys.iter().filter(move |(spelling, _)| *spelling == suffix).map(|(_, key)| *key);
        spelt_so.filter(move |key| port.is_none() || SCOPED.contains(key)).map(move |key| Field { port, key })
    }

    fn unknown(&self, name: &str, kind: Kind) -> Fault {
        let (port, suffix) = split_port(name);
        let for_kind = self.keys.iter().filter(|(_, key)| key.kinds().contains(&kind)).map(|(name, _)| *name);
        let scoped = SCOPED.iter().map(|key| key.as_str());
        let near_scoped = port.and_then(|port| Some(format!("{port}.{}", nearest(suffix, scoped.clone())?)));
        let help = match near_scoped.or_else(|| nearest(name, for_kind.clone()).map(String::from)) {
            Some(near) => format!("did you mean {PREFIX}{near}?"),
            None if port.is_some() && kind == Kind::Service => {
                format!("after a port's name comes one of {}", list(scoped))
            }
            None => format!("remove it, or use one of {}", for_kind.collect::<Vec<_>>().join(", ")),
        };
        Fault::new(Code::UnknownAnnotation, format!("{} is not a Towonel annotation", quote(name)), help)
    }
}

fn split_port(name: &str) -> (Option<&str>, &str) {
    name.rsplit_once('.').map_or((None, name), |(port, suffix)| (Some(port), suffix))
}
