//! `judge`: grades one source file on one problem.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::output::{self, say, section};
use super::{Done, flags};
use crate::config::Home;
use crate::judge::{Outcome, Verdict};
use crate::language::Language;
use crate::problem::ProblemId;
use crate::status::trying::{self, Request};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench judge abc321_d main.py
  contestbench judge abc321_d main.cpp --release v3

Exit status: 0 accepted, 1 not accepted, 2 wrong usage, 3 a fault, which says nothing of the program.")]
pub struct Args {
    /// The problem's id, such as abc301_a or 1873_A
    id: ProblemId,
    /// The program's source, or - for standard input
    file: PathBuf,
    /// Grade on this release: latest, v3, a folder, an archive or a LiveCodeBench file [default: the store]
    #[arg(long, value_name = "R")]
    release: Option<String>,
    /// The program's language [default: from the file's extension]
    #[arg(long, ignore_case = true)]
    language: Option<Language>,
    /// Go on after a test that fails, and count those that pass
    #[arg(long)]
    all_tests: bool,
    /// Grade a problem that has no hidden tests on its examples
    #[arg(long)]
    include_examples_only: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judging: flags::Judging,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let secrets = Vec::from_iter(self.release.iter().map(Path::new));
        let request = Request {
            id: &self.id,
            file: &self.file,
            language: self.language,
            release: self.release.as_deref(),
            all_tests: self.all_tests,
            include_examples_only: self.include_examples_only,
            judging: self.judging.settings(home, &secrets),
        };
        let outcome = trying::judge_file(home, request)?;
        let printed = if self.json {
            output::json(&outcome)
        } else {
            print(&outcome)
        };
        // A reader that has left must not turn a rejection into a success.
        if let Err(error) = printed
            && !error.is::<output::Closed>()
        {
            return Err(error);
        }
        Ok(match outcome.verdict {
            Verdict::Accepted => Done::Fully,
            Verdict::Fault => Done::Partly,
            _ => Done::Rejected,
        })
    }
}

fn print(outcome: &Outcome) -> Result<()> {
    let mut facts = vec![outcome.verdict.to_string()];
    if let (Some(passed), Some(total)) = (outcome.passed, outcome.total) {
        facts.push(format!("{passed} of {total} tests passed"));
    }
    if let Some(limit_ms) = outcome.time_limit_ms {
        facts.push(format!(
            "{:.0} ms of CPU time in all, with {limit_ms} ms for each test",
            outcome.cpu_ms
        ));
    }
    say!("{}", facts.join(", "));
    print_failure(outcome)
}

/// The test that a program failed, and its error.
pub fn print_failure(outcome: &Outcome) -> Result<()> {
    if let Some(test) = &outcome.failing_test {
        let title = format!("failing test {} ({})", test.index, test.origin);
        match (&test.input, &test.expected, &test.output) {
            (Some(input), Some(expected), Some(output)) => {
                section(&format!("{title}, input"), input)?;
                section("expected", expected)?;
                section("got", output)?;
            }
            _ => section(&title, "(withheld)")?,
        }
    }
    if let Some(error) = &outcome.error {
        section("error", error)?;
    }
    Ok(())
}
