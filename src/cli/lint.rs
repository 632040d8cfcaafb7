//! `lint`: the webhook's checks, over files.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anyhow::Context;

use super::rule_flags::RuleFlags;
use crate::backend;
use crate::lint::format::{github, json, sarif, text};
use crate::lint::variables::{self, Variables};
use crate::lint::{self, CheckReport, Options, Renderer, Schemas};
use crate::model::value;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,

    /// Exit with 1 on this too, not only on errors
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<Gate>,

    #[command(flatten)]
    input: InputFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Gate {
    /// Something could not be checked
    Unchecked,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For people, with the source underlined
    Text,
    /// For programs
    Json,
    /// For code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// How files are read and judged, for `lint` and `plan` alike.
#[derive(clap::Args)]
pub struct InputFlags {
    /// Leave a file or folder out when searching a folder
    #[arg(long, value_name = "PATH")]
    exclude: Vec<PathBuf>,

    /// Give ${NAME} a value; without one it is unknown, not wrong
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variables::assignment)]
    variables: Vec<(String, String)>,

    /// Read NAME=VALUE lines from a file; --var wins over it
    #[arg(long, value_name = "FILE")]
    env_file: Vec<PathBuf>,

    /// The input is final, so a ${NAME} that is left in it is an error
    #[arg(long, conflicts_with_all = ["variables", "env_file"])]
    rendered: bool,

    /// Follow Flux and Argo CD, and build each cluster's folders and charts with the real kustomize and Helm
    #[arg(long, conflicts_with = "rendered")]
    render: bool,

    /// A folder of charts for --render, as archives from `helm pull` or as folders
    #[arg(long, value_name = "DIR", requires = "render")]
    charts: Vec<PathBuf>,

    /// Let --render pull the charts that it lacks, into a cache
    #[arg(long, requires = "render")]
    fetch_charts: bool,

    /// Namespace of objects that have none, and get none from a kustomization
    #[arg(short, long, value_parser = namespace)]
    namespace: Option<String>,

    /// The input is only part of a cluster, so what depends on other objects is a warning
    #[arg(long)]
    partial: bool,

    #[command(flatten)]
    rules: RuleFlags,
}

pub fn namespace(text: &str) -> Result<String, String> {
    value::exact(text, value::namespace).map(|name| name.to_string()).map_err(|fault| fault.to_string())
}

impl InputFlags {
    pub fn into_options(self) -> anyhow::Result<Options> {
        let mut variables = Variables::default();
        self.env_file.iter().try_for_each(|file| variables::load_env_file(file, &mut variables))?;
        self.variables.iter().for_each(|(name, value)| variables.set(name, value));
        let renderer = self.render.then(|| Renderer::new(&self.charts, self.fetch_charts, self.namespace.clone()));
        let renderer = renderer.transpose()?;
        let Self { exclude, rendered, namespace, partial, rules, .. } = self;
        let ((settings, overrides), backends) = (rules.split(), backend::rules());
        let schemas = Schemas::new(backends);
        Ok(Options {
            exclude,
            variables,
            namespace,
            rendered,
            renderer,
            partial,
            backends,
            schemas,
            settings,
            overrides,
        })
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let report = lint::check(&args.paths, &[], &args.input.into_options()?)?;
    let colour = wants_colour(&io::stdout());
    print(io::stdout().lock(), |out| match args.format {
        Format::Text => {
            text::findings(out, &report.findings, colour)?;
            text::summary(out, &report)
        }
        Format::Github => {
            github::write(out, &report)?;
            text::totals(out, &report)
        }
        Format::Json => json::write(out, &report, None),
        Format::Sarif => sarif::write(out, &report),
    })?;
    let stop = unchecked_gate(&report).filter(|_| args.fail_on.contains(&Gate::Unchecked));
    Ok(exit_code(&report, stop))
}

/// Why `--fail-on unchecked` would stop this report.
pub fn unchecked_gate(report: &CheckReport) -> Option<String> {
    let count = report.unchecked.len();
    (count > 0).then(|| format!("--fail-on unchecked: {count} of the input's parts could not be checked"))
}

/// `stops` are the reasons of the gates that did not let the report pass.
pub fn exit_code(report: &CheckReport, stops: impl IntoIterator<Item = String>) -> ExitCode {
    let stopped = stops.into_iter().inspect(|reason| eprintln!("error: {reason}")).count() > 0;
    if report.has_errors() || stopped { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// On a terminal, unless `NO_COLOR` or `CLICOLOR_FORCE` says otherwise.
pub fn wants_colour(stream: &impl anstream::stream::RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

/// A reader that stops early, as `head` does, is no failure.
pub fn print<W: Write>(stream: W, write: impl FnOnce(&mut BufWriter<W>) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::new(stream);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write the output"),
    }
}
