//! A container's environment, built as the kubelet builds it.

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::{Container, EnvVarSource, Pod, Secret};
use kube::{Api, Client, ResourceExt};

use crate::towonel::Env;

pub async fn resolve(client: &Client, pod: &Pod, container: &Container) -> Result<Env> {
    let mut env = Env::new();
    for variable in container.env.iter().flatten() {
        let value = match &variable.value_from {
            Some(source) => read(client, pod, source).await?,
            None => expand(variable.value.as_deref().unwrap_or_default(), &env),
        };
        env.insert(variable.name.clone(), value);
    }
    Ok(env)
}

async fn read(client: &Client, pod: &Pod, source: &EnvVarSource) -> Result<String> {
    let namespace = pod.namespace().unwrap_or_default();
    if let Some(wanted) = &source.secret_key_ref {
        let secret = Api::<Secret>::namespaced(client.clone(), &namespace).get(&wanted.name).await?;
        let value = secret.data.unwrap_or_default().remove(&wanted.key);
        return Ok(String::from_utf8(value.with_context(|| format!("{} has no key {}", wanted.name, wanted.key))?.0)?);
    }
    match source.field_ref.as_ref().map(|field| field.field_path.as_str()) {
        Some("metadata.name") => Ok(pod.name_any()),
        Some("metadata.namespace") => Ok(namespace),
        Some("status.podIP") => pod.status.as_ref().and_then(|it| it.pod_ip.clone()).context("the pod has no address"),
        Some("spec.nodeName") => Ok("sandbox".into()),
        _ => bail!("the stand-in kubelet cannot read {source:?}"),
    }
}

/// Replaces `$(NAME)` with an earlier variable, and `$$` with `$`. An unknown name stays as it is.
fn expand(mut rest: &str, earlier: &Env) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = rest.split_once('$') {
        expanded += before;
        rest = match after.strip_prefix('(').and_then(|inside| inside.split_once(')')) {
            Some((name, after)) => {
                expanded += earlier.get(name).unwrap_or(&format!("$({name})"));
                after
            }
            None => {
                expanded.push('$');
                after.strip_prefix('$').unwrap_or(after)
            }
        };
    }
    expanded + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_as_the_kubelet_does() {
        let earlier = Env::from([("A".into(), "$(A)!".into())]);
        for (text, expanded) in [
            ("x$(A)y", "x$(A)!y"),
            ("$$(A)", "$(A)"),
            ("$$$(A)", "$$(A)!"),
            ("$(B)", "$(B)"),
            ("$(A", "$(A"),
            ("$A $$ $", "$A $ $"),
        ] {
            assert_eq!(expand(text, &earlier), expanded, "{text}");
        }
    }
}
