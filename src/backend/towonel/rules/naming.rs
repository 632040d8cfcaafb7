//! Where a tunnel's generated agent is. The Go operator named it so, and clusters hold it under that name.

use crate::{
    api::{NamespacedName, TunnelId},
    model::naming::short_hash,
    plan::Settings,
};

pub fn generated_agent_id(tunnel: &TunnelId, settings: &Settings) -> NamespacedName {
    let shared = Some(settings.agent_namespace.as_str()).filter(|name| !name.is_empty() && settings.trusts(tunnel));
    NamespacedName::new(shared.map_or_else(|| tunnel.namespace.clone(), Into::into), default_agent_name(&tunnel.id()))
}

pub fn default_agent_name(tunnel: &NamespacedName) -> String {
    let joined = format!("{}-{}", tunnel.namespace, tunnel.name).to_ascii_lowercase();
    let words: Vec<&str> = joined.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = format!("{:.54}", words.join("-"));
    let name = format!("{}-{}", stem.trim_end_matches('-'), short_hash(&tunnel.to_string(), 8));
    name.trim_start_matches('-').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_agents_are_named_as_the_go_operator_names_them() {
        let name = |namespace, name| default_agent_name(&NamespacedName::new(namespace, name));
        assert_eq!(name("towonel-system", "app"), "towonel-system-app-b2abcdec");
        assert_eq!(
            name("platform-networking-production", "public-ingress.eu-west.primary-tunnel"),
            "platform-networking-production-public-ingress-eu-west-5ebe38b8"
        );
        assert_ne!(name("a-b", "c"), name("a", "b-c"));
    }
}
