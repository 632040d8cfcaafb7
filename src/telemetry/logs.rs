//! Structured logs on standard error, set up by the Go operator's `--zap-*` flags.

use std::io::IsTerminal;

use clap::builder::BoolishValueParser;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(clap::Args)]
#[command(next_help_heading = "Logs")]
pub struct LogFlags {
    /// debug, info, warn or error [default: info]
    #[arg(long = "zap-log-level", visible_alias = "log-level", value_name = "LEVEL", value_parser = level)]
    level: Option<LevelFilter>,

    /// One JSON object for each line, or text [default: json]
    #[arg(long = "zap-encoder", visible_alias = "log-format", value_name = "FORMAT", ignore_case = true)]
    encoder: Option<Encoder>,

    /// Default to debug and console
    #[arg(long, value_name = "BOOL", default_value = "false", default_missing_value = "true",
          num_args = 0..=1, action = clap::ArgAction::Set, value_parser = BoolishValueParser::new(),
          hide_possible_values = true)]
    zap_devel: bool,

    // Accepted so that existing arguments keep working; they have no effect.
    #[arg(long = "zap-stacktrace-level", hide = true)]
    _stacktrace_level: Option<String>,
    #[arg(long = "zap-time-encoding", hide = true)]
    _time_encoding: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Encoder {
    Json,
    Console,
}

fn level(text: &str) -> Result<LevelFilter, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "debug" => Ok(LevelFilter::DEBUG),
        "info" => Ok(LevelFilter::INFO),
        "warn" => Ok(LevelFilter::WARN),
        "error" | "panic" => Ok(LevelFilter::ERROR),
        verbosity if verbosity.parse::<u8>().is_ok_and(|n| n > 0) => Ok(LevelFilter::DEBUG),
        _ => Err("use debug, info, warn, error or a verbosity above 0"),
    }
}

/// Only this crate gets the chosen level. kube's client is silenced at every level, because it
/// logs the whole of a response that it cannot decode, and that may be a Secret.
fn filter(level: LevelFilter) -> Targets {
    Targets::new()
        .with_default(level.min(LevelFilter::WARN))
        .with_target(env!("CARGO_CRATE_NAME"), level)
        .with_target("kube_client", LevelFilter::OFF)
}

impl LogFlags {
    pub fn install(&self) {
        let (level, encoder) = match self.zap_devel {
            true => (LevelFilter::DEBUG, Encoder::Console),
            false => (LevelFilter::INFO, Encoder::Json),
        };
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        let lines = match self.encoder.unwrap_or(encoder) {
            Encoder::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
            Encoder::Console => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
        };
        // An error means that the caller has installed a subscriber.
        let _ = tracing_subscriber::registry().with(lines).with(filter(self.level.unwrap_or(level))).try_init();
    }
}

#[cfg(test)]
mod tests {
    use tracing::Level;

    use super::*;

    #[test]
    fn the_kubernetes_client_is_silent_even_at_debug() {
        let filter = filter(LevelFilter::DEBUG);
        assert!(filter.would_enable(module_path!(), &Level::DEBUG));
        assert!(!filter.would_enable("hyper::proto", &Level::DEBUG));
        let client = std::any::type_name::<kube::Client>();
        assert!(!filter.would_enable(client, &Level::ERROR), "{client} may log");
    }
}
