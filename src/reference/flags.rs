//! Each subcommand's `--help`, as a table.

use clap::{Arg, Command, CommandFactory};

use crate::cli::Cli;

const INTRODUCTION: &str = "\
# Commands and flags

`towonel-operator COMMAND --help` prints the same. Flags with no command mean `serve`, and so does no argument at all in a pod. The chart
sets the flags of `serve` from its [values](chart-values.md).
";

pub fn page() -> String {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let row = |it: &Command| format!("| [`{0}`](#{0}) | {1} |\n", it.get_name(), it.get_about().unwrap());
    let index: String = cli.get_subcommands().map(row).collect();
    let sections: String = cli.get_subcommands_mut().map(section).collect();
    format!("{INTRODUCTION}\n| Command | Does |\n|---|---|\n{index}{sections}")
}

fn section(command: &mut Command) -> String {
    let usage = command.render_usage().to_string().replace("Usage: ", "");
    let is_listed = |it: &&Arg| !it.is_hide_set() && !matches!(it.get_id().as_str(), "help" | "version");
    let rows: String = command.get_arguments().filter(is_listed).map(row).collect();
    let head = if rows.is_empty() { "" } else { "\n| Argument | Meaning | Default |\n|---|---|---|\n" };
    format!("\n## {}\n\n{}.\n\n```text\n{usage}\n```\n{head}{rows}", command.get_name(), command.get_about().unwrap())
}

fn row(argument: &Arg) -> String {
    let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    let (help, told_default) = help.split_once(" [default: ").unwrap_or((&help, ""));
    let mut meaning = Vec::from_iter((!help.is_empty()).then(|| format!("{}.", help.replace('<', r"\<"))));
    let takes_value = argument.get_action().takes_values();
    if takes_value && !argument.is_hide_possible_values_set() {
        for value in argument.get_possible_values().iter().filter(|value| !value.is_hide_set()) {
            let help = value.get_help().map(|help| format!(": {help}")).unwrap_or_default();
            meaning.push(format!("`{}`{help}", value.get_name()));
        }
    }
    let variable = argument.get_env().map(|name| format!("`${}`", name.display()));
    let values = argument.get_default_values().iter().filter(|value| takes_value && !value.is_empty());
    let told = told_default.strip_suffix(']').map(String::from);
    let default = told.or_else(|| values.map(|it| format!("`{}`", it.display())).reduce(|all, it| all + ", " + &it));
    let default = Vec::from_iter(variable.into_iter().chain(default)).join(", or else ");
    let short = argument.get_short().map(|letter| format!("`-{letter}`, ")).unwrap_or_default();
    let aliases: String = argument.get_visible_aliases().iter().flatten().map(|name| format!(", `--{name}`")).collect();
    let names = format!("{short}`{argument}`{aliases}");
    let cells = [names, meaning.join("<br>"), default].map(|cell| cell.replace('|', r"\|"));
    format!("| {} |\n", cells.join(" | "))
}
