//! `plan`: what files, or a cluster, make public.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::lint::{InputFlags, exit_code, print, unchecked_gate, wants_colour};
use crate::lint::changes::ExposureChange;
use crate::lint::format::{json, markdown, table, text};
use crate::lint::{self, CheckReport, Options, changes};
use crate::{cluster, plan};

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required_unless_present = "live", conflicts_with_all = ["live", "kubeconfig", "context"])]
    paths: Vec<PathBuf>,

    /// Print only what becomes public, changes or is withdrawn, compared with these earlier files
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,

    /// How to print the list
    #[arg(long, default_value = "text")]
    format: Format,

    /// Exit with 1 on this too, not only on errors
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<Gate>,

    #[command(flatten)]
    input: InputFlags,

    /// Read the live cluster instead of files
    #[arg(long = "cluster")]
    live: bool,

    #[command(flatten)]
    connection: cluster::Flags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// One line for each hostname or port; findings go to standard error
    Text,
    /// For programs, with the findings
    Json,
    /// For a pull request; findings go to standard error
    Markdown,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Gate {
    /// Something could not be checked
    Unchecked,
    /// Something is reachable that was not in the --against version
    NewlyPublic,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let reads_stdin = |paths: &[PathBuf]| paths.iter().any(|path| path == Path::new("-"));
    anyhow::ensure!(
        !(reads_stdin(&args.paths) && reads_stdin(&args.against)),
        "standard input can be read only once; save one side to a file"
    );
    anyhow::ensure!(
        !(args.fail_on.contains(&Gate::NewlyPublic) && args.against.is_empty()),
        "--fail-on newly-public needs the earlier version; name it with --against"
    );
    let options = args.input.into_options()?;
    let mut report = if args.live {
        read_cluster(&args.connection, &options)?
    } else {
        lint::check(&args.paths, &args.against, &options)?
    };
    let mut earlier =
        (!args.against.is_empty()).then(|| lint::check(&args.against, &args.paths, &options)).transpose()?;
    let open_now = unchecked_gate(&report);
    if let Some(earlier) = &mut earlier {
        changes::follow_renames(earlier, &report);
        report.include_unchecked(earlier);
        let changes = changes::between(&earlier.exposures, &report.exposures);
        if changes.iter().any(|change| matches!(change, ExposureChange::Withdrawn { .. })) {
            report.doubt_withdrawals(earlier);
        }
    }
    let changes = earlier.as_ref().map(|earlier| changes::between(&earlier.exposures, &report.exposures));
    // What only the earlier version leaves open must not stop the change that settles it, unless the difference counts.
    let open = if args.fail_on.contains(&Gate::NewlyPublic) { unchecked_gate(&report) } else { open_now };
    let mut stops = Vec::from_iter(open.filter(|_| args.fail_on.contains(&Gate::Unchecked)));

    if args.format != Format::Json {
        let colour = wants_colour(&io::stderr());
        print(io::stderr().lock(), |out| text::findings(out, &report.findings, colour))?;
    }
    print(io::stdout().lock(), |out| match args.format {
        Format::Text => table::write(out, &report, changes.as_deref(), io::stdout().is_terminal()),
        Format::Json => json::write(out, &report, changes.as_deref()),
        Format::Markdown => markdown::write(out, &report, changes.as_deref()),
    })?;
    // Standard output stays a table that programs can read.
    if let Some(note) = table::port_80_note(&report, changes.as_deref()).filter(|_| args.format == Format::Text) {
        print(io::stderr().lock(), |out| writeln!(out, "note: {note}"))?;
    }
    let newly_public = changes.iter().flatten().filter(|change| change.is_newly_public()).count();
    if newly_public > 0 && args.fail_on.contains(&Gate::NewlyPublic) {
        stops.push(format!("--fail-on newly-public: {newly_public} of the changes make something newly reachable"));
    }
    Ok(exit_code(&report, stops))
}

fn read_cluster(connection: &cluster::Flags, options: &Options) -> anyhow::Result<CheckReport> {
    let (snapshot, forbidden) =
        super::runtime::block_on(async { cluster::read_once(&connection.greet().await?.0, options.backends).await })?;
    let plan = plan::plan(&snapshot, &options.settings, options.backends);
    let mut report = CheckReport::of_cluster(&plan, &options.overrides);
    forbidden.into_iter().for_each(|kind| report.add_unlisted(kind));
    Ok(report)
}
