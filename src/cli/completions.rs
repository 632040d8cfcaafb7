//! `completions`: a completion script for a shell.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;

use super::lint::print;
use crate::finding::Code;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, command: clap::Command) -> anyhow::Result<ExitCode> {
    // Only here are the codes listed: in `--help` they would bury the flags.
    let offer_codes = |arg: clap::Arg| match arg.get_id().as_str() {
        "code" | "deny" | "allow" => {
            arg.value_parser(PossibleValuesParser::new(Code::ALL.iter().map(|code| code.as_str())))
        }
        _ => arg,
    };
    let mut command = command.mut_subcommands(|subcommand| subcommand.mut_args(offer_codes));
    // The generator panics when it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
    print(io::stdout().lock(), |out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}
