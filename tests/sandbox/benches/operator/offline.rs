//! The rows that need no cluster.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::figures::{Table, median, millis};
use crate::fixtures;

const RUNS: usize = 5;
const MIB: f64 = (1 << 20) as f64;

pub fn lint(binary: &Path, sources: usize, table: &mut Table) -> Result<()> {
    for tunnels in [1, 10] {
        let (folder, count) = (tempfile::tempdir()?, sources * tunnels);
        let services = (tunnels..count).map(|index| fixtures::source(index, tunnels));
        for (number, document) in (0..tunnels).map(fixtures::tunnel).chain(services).enumerate() {
            std::fs::write(folder.path().join(format!("{number}.yaml")), serde_saphyr::to_string(&document)?)?;
        }
        let run = |_| {
            let began = Instant::now();
            let output = Command::new(binary).args(["lint", "--format=json"]).arg(folder.path()).output()?;
            let time = millis(began.elapsed());
            ensure!(output.status.success(), "lint failed: {:.2000}", format!("{output:?}"));
            let routes = serde_json::from_slice::<Value>(&output.stdout)?["routes"].as_array().map(Vec::len);
            ensure!(routes == Some(count - tunnels), "lint found {routes:?} routes in {count} documents");
            Ok(time)
        };
        let times = (0..RUNS).map(run).collect::<Result<Vec<_>>>()?;
        table.report(format!("`lint` on {count} documents"), format!("{:.0} ms", median(times)));
    }
    Ok(())
}

/// Packs what the Dockerfile copies into its empty base, so that no container engine is needed.
pub fn size(binary: &Path, table: &mut Table) -> Result<()> {
    let license = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../LICENSE"));
    let files = [binary, license, Path::new("/etc/ssl/certs/ca-certificates.crt")];
    let archive = |flags: &str| {
        let output = Command::new("tar").args([flags, "-"]).args(files.iter().filter(|file| file.exists())).output()?;
        ensure!(output.status.success(), "tar failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(output.stdout.len() as f64 / MIB)
    };
    table.report("Binary", format!("{:.1} MiB", binary.metadata()?.len() as f64 / MIB));
    table.report("The image's files", format!("{:.1} MiB, {:.1} MiB with gzip", archive("-chf")?, archive("-czhf")?));
    Ok(())
}
