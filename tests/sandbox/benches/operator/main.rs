//! `just bench`: the operator's speed and memory on a real API server, beside OPA. Everything runs on loopback.

mod cloudflare;
mod figures;
mod fixtures;
mod frp;
mod growth;
mod load;
mod machine;
mod offline;
mod opa;
mod planning;
mod publishing;
mod reviews;
mod unused;
mod world;
mod writes;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::figures::Table;
use crate::machine::Cores;
use crate::reviews::Rounds;
use crate::world::World;

/// In the order that they run.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Row {
    /// Services applied at once: peak memory, time, hub calls, API writes and rollouts
    Burst,
    /// Reviews a second on /validate and /mutate, beside OPA
    Reviews,
    /// Ten times the sources, on ten tunnels
    Scale,
    /// Plans caused by edits that change no input
    Unchanged,
    /// What the webhooks add to a write through the API server
    Write,
    /// One new Service, from apply to the hub and the Deployment; then 50 at once
    Publish,
    /// From start to the first verdict
    Start,
    /// Watches and memory for the back ends that have no tunnel
    Unused,
    /// Memory with unrelated Services and Secrets
    Unrelated,
    /// Memory while the hub hangs and a pass waits for it on every tunnel
    Hang,
    /// One new Service, from apply to the first byte through the real frp
    Frp,
    /// Services applied at once on a simulated Cloudflare: calls and rollouts, then ten idle minutes
    Cloudflare,
    /// `lint` on many documents, on ten times as many, and at its limit
    Lint,
    /// The binary and the image
    Size,
}

/// Measures the operator's speed and memory on a real API server, beside OPA.
#[derive(Parser)]
#[command(bin_name = "just bench")]
struct Options {
    /// What to measure [default: everything]
    rows: Vec<Row>,

    /// Sources on one tunnel. The other sizes follow from it, and the targets are set for the default
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u16).range(10..=1000))]
    sources: u16,

    /// Rounds of load for each server; the median counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,

    /// Length of a round
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..))]
    seconds: u8,

    /// Passed by `cargo bench`, but not by `cargo test --benches`
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let options = Options::parse();
    if !options.bench {
        println!("Run the benchmark with `just bench`.");
        return Ok(());
    }
    let mut table = Table::default();
    let measured = measure(&options, &mut table).await;
    println!("\n{}\n\n{table}", machine::description());
    measured
}

async fn measure(options: &Options, table: &mut Table) -> Result<()> {
    let (binary, cores, sources) = (operator_binary()?, Cores::find()?, usize::from(options.sources));
    let rounds = Rounds { cores, count: options.rounds.into(), length: Duration::from_secs(options.seconds.into()) };
    let rows = Row::value_variants().iter().filter(|row| options.rows.is_empty() || options.rows.contains(row));
    let (apart, sharing): (Vec<Row>, Vec<Row>) =
        rows.partition(|row| matches!(row, Row::Hang | Row::Frp | Row::Cloudflare | Row::Lint | Row::Size));

    if !sharing.is_empty() {
        let mut world = World::build(&binary, sources, 1).await?;
        for row in sharing {
            eprintln!("Measuring {row:?}...");
            match row {
                Row::Burst => writes::burst(&world, table),
                Row::Reviews => reviews::beside_opa(&mut world, &rounds, table).await?,
                Row::Scale => reviews::at_scale(&mut world, &rounds, table).await?,
                Row::Unchanged => planning::unchanged(&world, table).await?,
                Row::Write => writes::added_time(&world, table).await?,
                Row::Publish => publishing::new_services(&world, table).await?,
                Row::Start => reviews::first_verdict(&mut world, table).await?,
                Row::Unused => unused::back_ends(&mut world, table).await?,
                Row::Unrelated => writes::unrelated(&mut world, table).await?,
                Row::Hang | Row::Frp | Row::Cloudflare | Row::Lint | Row::Size => {}
            }
        }
    }
    if apart.contains(&Row::Hang) {
        planning::hang(&binary, sources, table).await?;
    }
    if apart.contains(&Row::Frp) {
        frp::first_byte(&binary, sources, table).await?;
    }
    if apart.contains(&Row::Cloudflare) {
        cloudflare::calls(&binary, sources, table).await?;
    }
    if apart.contains(&Row::Lint) {
        offline::lint(&binary, sources, table)?;
        growth::lint(&binary, sources, table)?;
    }
    if apart.contains(&Row::Size) {
        offline::size(&binary, table)?;
    }
    Ok(())
}

/// Cargo puts this program in `deps`, below the operator of the same profile.
fn operator_binary() -> Result<PathBuf> {
    let binary = match std::env::var_os("TOWONEL_OPERATOR_BIN") {
        Some(path) => path.into(),
        None => std::env::current_exe()?.ancestors().nth(2).context("no target folder")?.join("towonel-operator"),
    };
    ensure!(binary.is_file(), "{} is missing; `just bench` builds it", binary.display());
    Ok(binary)
}
