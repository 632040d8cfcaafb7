//! `import`: prints our manifests for other operators' resources.

use std::{
    convert::Infallible,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use serde_json::Value;

use super::lint::{namespace, print};
use crate::{
    api::{Kind, SecretKeyRef},
    backend::{self, Imported, ToImport},
    finding::{Class, Code, Finding, one_line},
    lint,
    plan::{Settings, Snapshot, plan},
};

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input. Give one cluster's objects at a time
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The namespace that cloudflared runs in, where the input does not say
    #[arg(short, long, value_parser = namespace)]
    namespace: Option<String>,

    /// The Cloudflare account's id, where the input has none
    #[arg(long, value_name = "ID")]
    account_id: Option<String>,

    /// The Secret with a Cloudflare API token, where the input names none. The key is `token` by default
    #[arg(long, value_name = "NAME[:KEY]", value_parser = secret_ref)]
    api_token_secret: Option<SecretKeyRef>,
}

fn secret_ref(text: &str) -> Result<SecretKeyRef, Infallible> {
    let (name, key) = text.split_once(':').unwrap_or((text, ""));
    Ok(SecretKeyRef { name: name.into(), key: key.into() })
}

pub fn run(Args { paths, namespace, account_id, api_token_secret }: Args) -> anyhow::Result<ExitCode> {
    let (documents, broken) = lint::objects(&paths)?;
    let input = ToImport { documents, namespace, account_id, api_token: api_token_secret };
    let Imported { manifests, notes, mut refusals } = backend::import(&input);
    refusals.extend(broken);
    refusals.extend(faults(&manifests));
    if manifests.is_empty() && refusals.is_empty() {
        refusals.push("the input has no resource of an operator that can be imported".into());
    }
    let mut yaml = String::new();
    for manifest in &manifests {
        yaml = yaml + "---\n" + &serde_saphyr::to_string(manifest)?;
    }
    print(io::stdout().lock(), |out| out.write_all(yaml.as_bytes()))?;
    let mut lines = notes.iter().map(|it| ("note", it)).chain(refusals.iter().map(|it| ("error", it)));
    print(io::stderr().lock(), |out| lines.try_for_each(|(word, text)| writeln!(out, "{word}: {}", one_line(text))))?;
    Ok(if refusals.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What `lint` would refuse, since the other operator checks less. What is missing may be in other files.
fn faults(manifests: &[Value]) -> Vec<String> {
    let (backends, mut snapshot) = (backend::rules(), Snapshot::of_files());
    for mut manifest in manifests.iter().cloned() {
        if manifest["metadata"]["namespace"].is_null() {
            manifest["metadata"]["namespace"] = "default".into();
        }
        let kind = Kind::named(manifest["kind"].as_str().unwrap_or_default(), &backends.kinds);
        if let Some(Ok(object)) = kind.map(|kind| backends.decode(kind, &manifest.to_string())) {
            snapshot.insert(object);
        }
    }
    let plan = plan(&snapshot, &Settings::default(), backends);
    let faults = plan.findings().filter(|it| it.code.class() != Class::Advice && it.code != Code::TunnelNotFound);
    faults
        .filter(|it| !is_left_to_flux(it))
        .map(|finding| format!("{} is printed, but needs a change: {finding}", finding.object))
        .collect()
}

/// `lint` takes a `${NAME}` for unknown, not for wrong.
fn is_left_to_flux(finding: &Finding) -> bool {
    finding.code == Code::NotSubstituted
        && finding.texts().all(|text| !lint::variables::replaced(text, |_| String::new()).contains('$'))
}
