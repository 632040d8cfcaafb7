//! The command line.

mod completions;
mod crds;
mod doctor;
mod explain;
mod import;
mod lint;
mod plan;
mod rule_flags;
mod runtime;
mod serve;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[cfg(test)]
pub use self::rule_flags::RuleFlags;

/// Exit code of a command that could not run, as opposed to one that found a fault.
const COULD_NOT_RUN: u8 = 2;

/// Publishes Kubernetes Services and routes through Towonel, frp, Cloudflare Tunnel, Headscale or Octavia
#[derive(Parser)]
#[command(name = "towonel-operator", version, propagate_version = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the admission webhooks and the reconciler
    Serve(Box<serve::Args>),
    /// Print the CustomResourceDefinitions
    Crds,
    /// Check manifests as the webhook would, with no cluster
    Lint(Box<lint::Args>),
    /// List what manifests, or a cluster, make public
    Plan(Box<plan::Args>),
    /// Convert other operators' resources, or a cloudflared configuration, to ours
    Import(import::Args),
    /// Say why a rule exists
    Explain(explain::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Check the installation, or find out why one hostname or source does not answer
    Doctor(Box<doctor::Args>),
}

pub fn run() -> ExitCode {
    let in_pod = std::env::var_os("KUBERNETES_SERVICE_HOST").is_some();
    let outcome = match Cli::parse_from(with_subcommand(std::env::args_os(), in_pod)).command {
        Command::Serve(args) => serve::run(*args),
        Command::Crds => crds::run(),
        Command::Lint(args) => lint::run(*args),
        Command::Plan(args) => plan::run(*args),
        Command::Import(args) => import::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
        Command::Doctor(args) => doctor::run(*args),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {}", crate::cluster::in_words(&*error));
        ExitCode::from(COULD_NOT_RUN)
    })
}

/// The Go operator takes flags, with one dash or two, and no subcommand: that means `serve`.
/// No arguments at all mean it only in a pod, so that a curious user gets the help instead.
fn with_subcommand(args: impl IntoIterator<Item = OsString>, in_pod: bool) -> Vec<OsString> {
    let mut args: Vec<OsString> = args.into_iter().collect();
    let flags_only = args.get(1).map_or(in_pod, |first| first.as_encoded_bytes().starts_with(b"-"));
    if !flags_only || args.is_empty() {
        return args;
    }
    for arg in args.iter_mut().skip(1) {
        if let [b'-', b'a'..=b'z', _, ..] = arg.as_encoded_bytes() {
            *arg = [OsString::from("-"), arg.clone()].into_iter().collect();
        }
    }
    let first = args.get(1).and_then(|first| first.to_str());
    if !matches!(first, Some("-h" | "--help" | "-V" | "--version")) {
        args.insert(1, "serve".into());
    }
    args
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(line: &str, in_pod: bool) -> String {
        let args = with_subcommand(line.split(' ').map(OsString::from), in_pod);
        args.join(" ".as_ref()).to_string_lossy().into_owned()
    }

    #[test]
    fn flags_without_a_subcommand_mean_serve() {
        assert_eq!(rewritten("op --leader-elect=false", false), "op serve --leader-elect=false");
        assert_eq!(rewritten("op -zap-devel -kubeconfig k", false), "op serve --zap-devel --kubeconfig k");
        assert_eq!(rewritten("op -version", true), "op --version");
        assert_eq!(rewritten("op -h", true), "op -h");
        assert_eq!(rewritten("op lint -", true), "op lint -");
    }

    #[test]
    fn no_arguments_serve_only_in_a_pod() {
        assert_eq!(rewritten("op", true), "op serve");
        assert_eq!(rewritten("op", false), "op");
    }

    #[test]
    fn the_go_operators_flags_parse() {
        let line = "op --metrics-bind-address=:8080 --health-probe-bind-address :8081 --leader-elect \
                    --zap-log-level=2 --zap-devel=False --zap-encoder=console \
                    --zap-stacktrace-level=panic --zap-time-encoding=iso8601 -kubeconfig=/k";
        let parsed = Cli::try_parse_from(with_subcommand(line.split(' ').map(OsString::from), false));
        assert_eq!(parsed.err().map(|error| error.to_string()), None);
    }
}
