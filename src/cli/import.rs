//! `import`: prints our manifests for other operators' resources.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use serde_json::Value;

use super::lint::print;
use crate::{
    api::Kind,
    backend::{self, Imported},
    finding::{Class, Code, one_line},
    lint,
    plan::{Settings, Snapshot, plan},
};

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input. Give one cluster's objects at a time
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (objects, broken) = lint::objects(&args.paths)?;
    let Imported { manifests, notes, mut refusals } = backend::import(&objects);
    refusals.extend(broken.iter().map(|place| format!("{place}: the document is not valid YAML or JSON; repair it")));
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
    faults.map(|finding| format!("{} is printed, but needs a change: {finding}", finding.object)).collect()
}
