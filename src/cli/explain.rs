//! `explain`: why a rule exists.

use std::io::{self, Write};
use std::process::ExitCode;

use super::lint::print;
use crate::finding::{Class, Code};

#[derive(clap::Args)]
pub struct Args {
    /// A finding's code, such as invalid-hostname [default: list them all]
    code: Option<Code>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    print(io::stdout().lock(), |out| match args.code {
        Some(code) => writeln!(out, "{code}\n\n{}\n\n{}", code.explanation(), consequence(code.class())),
        None => [Class::Invalid, Class::Dependent, Class::Advice].into_iter().try_for_each(|class| {
            writeln!(out, "{}", consequence(class))?;
            Code::ALL.iter().filter(|code| code.class() == class).try_for_each(|code| writeln!(out, "  {code}"))
        }),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn consequence(class: Class) -> &'static str {
    match class {
        Class::Invalid => "Wrong in the object or file itself: always an error, which --allow cannot turn off.",
        Class::Dependent => {
            "Depends on other objects: a warning at admission and an error in lint, unless --deny or --allow names it."
        }
        Class::Advice => "Probably not what was meant: a warning, unless --deny or --allow names it.",
    }
}
