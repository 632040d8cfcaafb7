//! `crds`: prints the CustomResourceDefinitions.

use std::{io::Write, process::ExitCode};

pub fn run() -> anyhow::Result<ExitCode> {
    let mut yaml = String::new();
    for crd in crate::backend::rules().crds() {
        yaml = yaml + "---\n" + &serde_saphyr::to_string(&crd)?;
    }
    std::io::stdout().write_all(yaml.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
