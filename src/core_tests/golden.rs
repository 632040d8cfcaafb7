//! Each `tests/golden/NAME.yaml` has its plan and findings in `NAME.snap`.
//!
//! `INSTA_UPDATE=always cargo test --lib golden` rewrites them. A line `# flags: ...` gives the operator's flags.

use std::fmt::Write;

use clap::Parser;

use super::{documents, snapshot_of};
use crate::{
    backend::{self, towonel::tests::hand_written_agents},
    cli::RuleFlags,
    finding::{Code, list},
    model::Record,
    plan::{Plan, Settings, plan},
};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden");

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    rules: RuleFlags,
}

pub fn cases() -> Vec<(String, Plan)> {
    let paths = std::fs::read_dir(FOLDER).unwrap().map(|file| file.unwrap().path());
    let planned = paths.filter(|path| path.extension().is_some_and(|ending| ending == "yaml")).map(|path| {
        let text = std::fs::read_to_string(&path).unwrap();
        let flags = text.lines().find_map(|line| line.strip_prefix("# flags:")).unwrap_or_default();
        let Flags { rules } = Flags::parse_from(["test"].into_iter().chain(flags.split_whitespace()));
        let settings = Settings { operator_namespace: Some("towonel-system".into()), ..rules.split().0 };
        (
            path.file_stem().unwrap().to_string_lossy().into(),
            plan(&snapshot_of(&documents(&text)), &settings, backend::rules()),
        )
    });
    planned.collect()
}

fn line(route: &Record) -> String {
    let details = [
        route.ports.map(|ports| format!(" port {ports}")),
        Some(format!(" -> {}", route.origin)).filter(|_| !route.origin.is_empty()),
        route.proxy_protocol.map(|version| format!(" proxy={}", version.as_str())),
        route.idle_timeout.map(|seconds| format!(" idle={seconds}")),
        Some(format!(" on {}", route.servers.join(","))).filter(|_| !route.servers.is_empty()),
        serde_json::to_string(&*route.options).ok().filter(|json| json != "{}").map(|json| format!(" {json}")),
    ];
    format!(
        "{} {}{}{} from {}",
        route.key.protocol(),
        route.key.name(),
        route.key.path().unwrap_or_default(),
        details.into_iter().flatten().collect::<String>(),
        list(&route.sources)
    )
}

fn describe(plan: &Plan) -> Result<String, std::fmt::Error> {
    let mut out = String::new();
    for (id, tunnel) in &plan.tunnels {
        let generated = tunnel.profile.generated_agent.iter().filter(|_| tunnel.needs_generated_agent);
        let agents = hand_written_agents(plan, id).into_iter().chain(generated.map(|agent| agent.id()));
        writeln!(
            out,
            "tunnel {id}, agents [{}], extra hostnames [{}]",
            list(agents),
            list(&tunnel.profile.extra_hostnames)
        )?;
        for route in tunnel.table.routes.values() {
            writeln!(out, "  {}{}", line(&route.record()), if route.entry.dns_record { "" } else { ", no DNS" })?;
            route.own.iter().try_for_each(|(agent, entry)| writeln!(out, "    {agent} uses {}", entry.origin))?;
            plan.reached_by(tunnel, route)
                .iter()
                .try_for_each(|covered| writeln!(out, "    covers {} of {}", covered.hostname, covered.source))?;
        }
        tunnel.table.held.values().try_for_each(|route| writeln!(out, "  held: {}", line(route)))?;
        tunnel
            .table
            .refused
            .iter()
            .try_for_each(|route| writeln!(out, "  {}: {}", route.reason.unwrap(), line(route)))?;
    }
    for (object, outcome) in plan.outcomes.iter().filter(|(_, outcome)| outcome.findings().next().is_some()) {
        writeln!(out, "{object}")?;
        outcome.findings().try_for_each(|finding| writeln!(out, "  {finding}"))?;
    }
    Ok(out)
}

#[test]
fn golden_cases() {
    for (name, plan) in cases() {
        insta::with_settings!({snapshot_path => FOLDER, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, describe(&plan).unwrap());
        });
    }
}

#[test]
fn every_code_that_a_plan_can_give_has_a_case() {
    let seen: Vec<Code> = cases().iter().flat_map(|(_, plan)| plan.findings().map(|finding| finding.code)).collect();
    let from_files = [
        Code::UnreadableFile,
        Code::FileTooLarge,
        Code::AnnotationNotAString,
        Code::DuplicateKey,
        Code::UnknownField,
        Code::StatusInFile,
        Code::BuildFailed,
        Code::ProxyProtocolMismatch,
    ];
    let from_admission = [
        Code::UnreadableObject,
        Code::AutoPublished,
        Code::ReissueNeeded,
        Code::WithdrawsRoutes,
        Code::GuardRemoved,
        Code::MadePublic,
        Code::RevokesKeys,
    ];
    let too_big_for_a_file = [Code::TooManyAnnotations, Code::TableFull];
    let elsewhere =
        [&from_files[..], &from_admission, &too_big_for_a_file, &[Code::TunnelNotReady, Code::StillPublic]].concat();
    let missing: Vec<_> = Code::ALL
        .iter()
        .filter(|code| !seen.contains(code) && !elsewhere.contains(code) && !code.is_after_planning())
        .collect();
    assert_eq!(missing, [] as [&Code; 0]);
}
