//! `status`: what the store holds and lacks.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::output::{self, or_dash, say};
use super::{Done, flags};
use crate::config::Home;
use crate::problem::ProblemId;
use crate::status::{NextStep, ProblemRow, Status, status};
use crate::text::{counted, excerpt, some_of};

/// How many failures are listed. `--json` has them all.
const SHOWN: usize = 20;
/// A cause may quote a whole input. `--json` and `show` have all of it.
const CAUSE_CHARACTERS: usize = 200;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench status --problems --since 2026-06-01
  contestbench status --json")]
pub struct Args {
    /// List each problem by contest: whether it is tested, why, and the command that would help
    #[arg(long)]
    problems: bool,
    /// Print JSON, with every id and cause
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: flags::Problems,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let status = status(home, &self.selection.selection()?, self.problems)?;
        if self.json {
            output::json(&with_commands(
                json!(status),
                status.problems.as_deref().unwrap_or_default(),
            ))?;
            return Ok(Done::Fully);
        }
        match &status.problems {
            Some(rows) => print_problems(rows, "problem")?,
            None => {
                print_totals(&status)?;
                print_weak_and_left_out(&status)?;
            }
        }
        print_gaps(&status)?;
        Ok(Done::Fully)
    }
}

/// Words the next step of each row in a report's `problems` as a command.
pub fn with_commands(mut report: Value, rows: &[ProblemRow]) -> Value {
    for (index, row) in rows.iter().enumerate() {
        let command = row.next.as_ref().map(|next| command_for(next, &row.id));
        report["problems"][index]["next"] = json!(command);
    }
    report
}

fn command_for(step: &NextStep, id: &ProblemId) -> String {
    let build = format!("tests build --problem {id}");
    let command = match step {
        NextStep::Collect { contest } => format!("collect --contest {contest}"),
        NextStep::SavePage { address } => {
            format!("collect --from PATH, with {address} saved there")
        }
        NextStep::SaveListing => "collect --from PATH, with its contest's listing".to_owned(),
        NextStep::WaitForContest => "refresh, once the contest is over".to_owned(),
        NextStep::AddSolutions => "solutions add PATH_OR_URL".to_owned(),
        NextStep::AddOfficialTests => format!("tests add PATH --problem {id}"),
        NextStep::BuildTests => build,
        NextStep::NameIncludeFolder => format!("{build} --cxx-include DIR"),
        NextStep::InstallPackage(package) => format!("{build}, once {package} is installed"),
        NextStep::InstallCompiler => "doctor".to_owned(),
        NextStep::InspectSolutions => format!("solutions list {id}"),
        NextStep::RemoveWrongSolution => {
            format!("solutions list {id}, then `solutions remove` the wrong one")
        }
        NextStep::InspectTests => format!("show {id} --tests"),
        NextStep::WriteSpecification => {
            format!("spec show {id}, then a spec in sources/errata.toml, or {build} --model MODEL")
        }
        NextStep::AskForChecker => {
            format!("{build} --model MODEL, or a checker in sources/errata.toml")
        }
        NextStep::WriteChecker => format!("show {id}, then a checker in sources/errata.toml"),
        NextStep::ReviewPicture => {
            format!("show {id}, then clear_flags in sources/errata.toml if the text is enough")
        }
    };
    format!("contestbench {command}")
}

/// The rows under their contests, and then how many of them are tested. `noun` says what they are.
pub fn print_problems(rows: &[ProblemRow], noun: &str) -> Result<()> {
    let tested = |rows: &[ProblemRow]| rows.iter().filter(|row| row.tested).count();
    for contest in rows.chunk_by(|a, b| (a.platform, &a.contest) == (b.platform, &b.contest)) {
        let first = &contest[0];
        let heading = match first.contest.as_ref().zip(first.date) {
            Some((name, date)) => format!("{} {name}, {}", first.platform, date.date_naive()),
            None => format!("{}, undated", first.platform),
        };
        say!("{heading}: {} of {} tested", tested(contest), contest.len());
        let id_width = contest
            .iter()
            .map(|row| row.id.as_str().len())
            .max()
            .unwrap_or(0);
        for row in contest {
            let state = row.state.to_string().replace('_', " ");
            let cause = excerpt(&row.cause, CAUSE_CHARACTERS).replace(char::is_control, " ");
            let next = match &row.next {
                Some(next) => format!("; next: {}", command_for(next, &row.id)),
                None => String::new(),
            };
            say!("  {:id_width$}  {state:16}  {cause}{next}", row.id);
        }
    }
    say!(
        "{} of {} with hidden tests",
        tested(rows),
        counted(rows.len(), noun)
    );
    Ok(())
}

fn print_totals(status: &Status) -> Result<()> {
    let mut held_rows = Vec::new();
    let mut lacking_rows = Vec::new();
    for (platform, held) in &status.platforms {
        held_rows.push(vec![
            platform.to_string(),
            held.problems.to_string(),
            held.releasable.to_string(),
            held.examples_only.to_string(),
            held.provisional.to_string(),
            or_dash(held.first_date),
            or_dash(held.last_date),
        ]);
        lacking_rows.push(vec![
            platform.to_string(),
            held.no_solution.to_string(),
            held.no_specification.to_string(),
            held.no_agreement.to_string(),
            held.not_built.to_string(),
        ]);
    }
    let header = [
        "platform",
        "problems",
        "releasable",
        "examples only",
        "provisional",
        "from",
        "to",
    ];
    output::table(&header, &held_rows)?;
    say!("\nWith no generated tests:");
    let header = [
        "platform",
        "no solution",
        "no specification",
        "no agreement",
        "not built yet",
    ];
    output::table(&header, &lacking_rows)?;

    Ok(())
}

fn print_weak_and_left_out(status: &Status) -> Result<()> {
    if !status.weak_tests.is_empty() {
        let ids: Vec<_> = status.weak_tests.keys().collect();
        say!(
            "\n{} with weak tests: {}",
            counted(ids.len(), "problem"),
            some_of(&ids)
        );
    }

    let mut reasons: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for left_out in &status.left_out {
        reasons
            .entry(left_out.reason.to_string())
            .or_default()
            .push(&left_out.id);
    }
    if !reasons.is_empty() {
        say!("\nLeft out of releases:");
    }
    for (reason, ids) in reasons {
        say!("  {} {reason}: {}", ids.len(), some_of(&ids));
    }
    Ok(())
}

fn print_gaps(status: &Status) -> Result<()> {
    let empty = &status.contests_without_problems;
    if !empty.is_empty() {
        let newest_first: Vec<_> = empty.iter().rev().map(|empty| &empty.contest).collect();
        say!(
            "\nNo problems are listed yet for {}: {}",
            counted(empty.len(), "contest"),
            some_of(&newest_first)
        );
    }
    if !status.unreadable_sources.is_empty() {
        say!("\nFollowed sources that could not be read:");
    }
    for (address, cause) in &status.unreadable_sources {
        say!("  {address}: {cause}");
    }
    if !status.failures.is_empty() {
        say!("\nFailed, and to be tried again: {}", status.failures.len());
    }
    for failure in status.failures.iter().take(SHOWN) {
        say!("  {failure}");
    }
    if status.failures.len() > SHOWN {
        say!("  and more, which --json lists");
    }
    Ok(())
}
