//! Pinning to cores, and what Linux knows about a process.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// `USER_HZ`, which is the same on every Linux that Kubernetes runs on.
const TICKS_A_SECOND: f64 = 100.0;

/// One core for the server under load, and another for the generator.
pub struct Cores {
    server: u32,
    generator: u32,
    all: String,
}

impl Cores {
    pub fn find() -> Result<Cores> {
        let all = field("/proc/self/status", "Cpus_allowed_list")?;
        let mut ends = all.split([',', '-']).map(str::parse);
        let (first, last) = ends.next().zip(ends.next_back()).context("the benchmark needs two cores")?;
        Ok(Cores { server: first?, generator: last?, all })
    }

    /// What `start` spawns inherits the one core, and sizes its thread pools for it.
    pub async fn on_server_core<T>(&self, start: impl Future<Output = Result<T>>) -> Result<T> {
        self.pinned(self.server, start).await
    }

    pub async fn on_generator_core<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.pinned(self.generator, work).await
    }

    async fn pinned<T>(&self, core: u32, work: impl Future<Output = Result<T>>) -> Result<T> {
        pin_main_thread(&core.to_string())?;
        let result = work.await;
        pin_main_thread(&self.all)?;
        result
    }
}

fn pin_main_thread(cores: &str) -> Result<()> {
    let output = Command::new("taskset").args(["--pid", "--cpu-list", cores, &std::process::id().to_string()]).output();
    let output = output.context("cannot run taskset; install util-linux")?;
    ensure!(output.status.success(), "taskset failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

/// `VmHWM`, in MiB.
pub fn peak_memory(process: u32) -> Result<f64> {
    mebibytes(process, "VmHWM")
}

/// The pages of the binary that are resident, in MiB. They only grow, so the rest of the peak is anonymous.
pub fn mapped_memory(process: u32) -> Result<f64> {
    mebibytes(process, "RssFile")
}

fn mebibytes(process: u32, name: &str) -> Result<f64> {
    let kibibytes: f64 = field(&format!("/proc/{process}/status"), name)?.trim_end_matches(" kB").parse()?;
    Ok(kibibytes / 1024.0)
}

/// User and system time of all its threads.
pub fn cpu_seconds(process: u32) -> Result<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat"))?;
    let (_, after_name) = stat.rsplit_once(") ").context("the process has no name")?;
    after_name.split(' ').skip(11).take(2).map(|ticks| Ok(ticks.parse::<f64>()? / TICKS_A_SECOND)).sum()
}

pub fn description() -> String {
    let model = field("/proc/cpuinfo", "model name").unwrap_or_else(|_| std::env::consts::ARCH.into());
    format!("{model}, {} cores", std::thread::available_parallelism().map_or(1, usize::from))
}

fn field(file: &str, name: &str) -> Result<String> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {file}; this needs Linux"))?;
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.trim_start().strip_prefix(':'));
    Ok(value.with_context(|| format!("{file} has no {name}"))?.trim().into())
}
