//! How `lint` grows with inputs of the shapes that cost it most.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::figures::{Table, median, millis};
use crate::machine::peak_memory;

const RUNS: usize = 3;
const FILE_LIMIT: usize = 32 << 20;
const TUNNEL: &str = "apiVersion: towonel.io/v1alpha1\nkind: TowonelTunnel\nmetadata: {name: edge, namespace: net}\n";

/// Writes an input of some size into a folder.
type Shape = fn(&Path, usize) -> Result<()>;

pub fn lint(binary: &Path, size: usize, table: &mut Table) -> Result<()> {
    let shapes: [(&str, Shape, usize); 4] = [
        ("routes whose Gateways are missing, beside as many Gateways", missing_gateways, size),
        ("routes under a tenth as many wildcards", wildcards, size),
        ("Gateways with `gateway-service: auto`, and as many Services", labelled_proxies, size),
        ("kustomizations, each inside the last", nested_folders, size / 40),
    ];
    for (name, shape, size) in shapes {
        let ((time, memory), (time_at_ten, memory_at_ten)) =
            (measure(binary, shape, size)?, measure(binary, shape, 10 * size)?);
        let figure = format!("{time:.0} ms, {memory:.0} MiB; {time_at_ten:.0} ms, {memory_at_ten:.0} MiB");
        table.report(format!("`lint` on {size} {name}; on ten times that"), figure);
    }
    let files: [(&str, Shape); 3] = [
        ("published Services", |folder, bytes| full_file(folder, bytes, String::new(), service)),
        ("auto-published routes", |folder, bytes| {
            let door = gateway("door", "towonel.io/gateway-service: 'door:443', towonel.io/auto-routes: 'true'");
            full_file(folder, bytes, door, |number| route(number, "", &format!("r{number}.example.com"), "door"))
        }),
        ("HelmReleases that each publish a Service", |folder, bytes| full_file(folder, bytes, String::new(), release)),
    ];
    for (name, shape) in files {
        let (time, memory) = measure(binary, shape, FILE_LIMIT)?;
        table.report(format!("`lint` on a 32 MiB file of {name}"), format!("{time:.0} ms, {memory:.0} MiB"));
    }
    Ok(())
}

/// The median time in milliseconds, and the highest peak of memory in MiB.
fn measure(binary: &Path, shape: Shape, size: usize) -> Result<(f64, f64)> {
    let folder = tempfile::tempdir()?;
    shape(folder.path(), size)?;
    let (mut times, mut peak) = (Vec::new(), 0.0_f64);
    for _ in 0..RUNS {
        let (began, output): (Instant, File) = (Instant::now(), tempfile::tempfile()?);
        let mut lint =
            Command::new(binary).args(["lint", "--format=json"]).arg(folder.path()).stdout(output).spawn()?;
        let status = loop {
            // The figure goes with the process, so it is read until then.
            peak = peak.max(peak_memory(lint.id()).unwrap_or(0.0));
            if let Some(status) = lint.try_wait()? {
                break status;
            }
            thread::sleep(Duration::from_millis(1));
        };
        ensure!(matches!(status.code(), Some(0 | 1)), "lint could not run: {status}");
        times.push(millis(began.elapsed()));
    }
    Ok((median(times), peak))
}

fn write(folder: &Path, documents: impl Iterator<Item = String>) -> Result<()> {
    Ok(fs::write(folder.join("all.yaml"), documents.fold(TUNNEL.to_owned(), |text, document| text + &document))?)
}

fn gateway(name: &str, annotations: &str) -> String {
    format!(
        "---\napiVersion: gateway.networking.k8s.io/v1\nkind: Gateway\n\
         metadata: {{name: {name}, namespace: net, annotations: {{{annotations}}}}}\n\
         spec: {{listeners: [{{name: tls, protocol: HTTPS, port: 443}}]}}\n"
    )
}

fn route(number: usize, annotations: &str, hostname: &str, gateway: &str) -> String {
    format!(
        "---\napiVersion: gateway.networking.k8s.io/v1\nkind: HTTPRoute\n\
         metadata: {{name: r{number}, namespace: net, annotations: {{{annotations}}}}}\n\
         spec: {{hostnames: ['{hostname}'], parentRefs: [{{name: {gateway}}}]}}\n"
    )
}

fn service(number: usize) -> String {
    format!(
        "---\napiVersion: v1\nkind: Service\nmetadata:\n  name: s{number}\n  namespace: web\n  annotations:\n    \
         towonel.io/tunnel: \"true\"\n    towonel.io/hostname: s{number}.example.com\n\
         spec:\n  ports: [{{name: https, port: 443}}]\n"
    )
}

fn release(number: usize) -> String {
    format!(
        "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: h{number}, namespace: web}}\n\
         spec:\n  values:\n    service:\n      main:\n        annotations:\n          towonel.io/tunnel: 'true'\n          \
         towonel.io/hostname: h{number}.example.com\n        ports: {{https: {{port: 443}}}}\n"
    )
}

fn missing_gateways(folder: &Path, size: usize) -> Result<()> {
    let route = |number| route(number, "towonel.io/tunnel: 'true'", "a.example.com", &format!("g{number}x"));
    write(folder, (0..size).map(|number| gateway(&format!("g{number}"), "") + &route(number)))
}

fn wildcards(folder: &Path, size: usize) -> Result<()> {
    let routes = (0..size).map(|number| match number % 10 {
        0 => route(number, "towonel.io/tunnel: 'true'", &format!("*.z{}.example.com", number / 10), "door"),
        _ => route(number, "", &format!("r{number}.z{}.example.com", number / 10), "door"),
    });
    write(folder, routes.chain([gateway("door", "towonel.io/gateway-service: 'door:443'")]))
}

fn labelled_proxies(folder: &Path, size: usize) -> Result<()> {
    write(
        folder,
        (0..size).map(|number| gateway(&format!("g{number}"), "towonel.io/gateway-service: auto") + &service(number)),
    )
}

fn nested_folders(top: &Path, size: usize) -> Result<()> {
    let mut folder = top.to_owned();
    for number in 0..size {
        fs::create_dir_all(&folder)?;
        let inner = if number + 1 < size { ", d" } else { "" };
        fs::write(folder.join("kustomization.yaml"), format!("resources: [service.yaml{inner}]"))?;
        fs::write(folder.join("service.yaml"), service(number))?;
        folder.push("d");
    }
    Ok(())
}

/// All but the first thousand or so find the tunnel full, and so each has a finding too.
fn full_file(folder: &Path, bytes: usize, first: String, document: fn(usize) -> String) -> Result<()> {
    let mut length = TUNNEL.len();
    let documents = [first].into_iter().chain((0..).map(document)).take_while(|document| {
        length += document.len();
        length <= bytes
    });
    write(folder, documents)
}
