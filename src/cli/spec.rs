//! The `spec` commands, which show one problem's input specification, sample inputs from it, and check an input.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use tracing::warn;

use super::Done;
use super::output::{self, say};
use crate::config::Home;
use crate::problem::ProblemId;
use crate::testgen::inspect::{self, Description, SampleRequest, SpecSource};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a problem's specification, with the sentences that were not understood as comments
    #[command(after_help = "Example:\n  contestbench spec show abc321_d > draft.spec")]
    Show {
        #[command(flatten)]
        problem: Problem,
        /// Print JSON, with whether it is full and why not
        #[arg(long)]
        json: bool,
    },
    /// Print inputs that a problem's specification allows, with an empty line between them
    #[command(after_help = "Example:\n  contestbench spec sample abc321_d --count 5")]
    Sample {
        #[command(flatten)]
        problem: Problem,
        /// How many inputs
        #[arg(long, short = 'n', default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
        count: u16,
        /// Another seed gives other inputs
        #[arg(long, default_value_t = 0, value_name = "N")]
        seed: u64,
        /// The largest inputs, which aim at slow programs. There are at least seven shapes
        #[arg(long)]
        large: bool,
        /// Print a JSON array of strings
        #[arg(long)]
        json: bool,
    },
    /// Check an input against a problem's specification. Exits with 1 and the broken rule if it is not valid
    #[command(after_help = "Example:\n  contestbench spec check abc321_d input.txt")]
    Check {
        #[command(flatten)]
        problem: Problem,
        /// The input, or - for standard input. For a function it has one JSON value on each line
        file: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Problem {
    /// The problem's id, such as abc301_a or 1873_A
    id: ProblemId,
    /// Use the specification in this file, to try it before an erratum names it
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
}

impl Problem {
    fn source(&self) -> SpecSource {
        SpecSource {
            id: self.id.clone(),
            file: self.spec.clone(),
        }
    }
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        match self {
            Self::Show { problem, json } => {
                let description = inspect::describe(home, &problem.source())?;
                if json {
                    print_description_as_json(&problem.id, &description)?;
                } else {
                    print_description(&description)?;
                }
            }
            Self::Sample {
                problem,
                count,
                seed,
                large,
                json,
            } => {
                let request = SampleRequest {
                    count: count.into(),
                    seed,
                    is_large: large,
                };
                let inputs = inspect::sample(home, &problem.source(), &request)?;
                if json {
                    output::json(&inputs)?;
                } else {
                    print_inputs(&inputs)?;
                }
            }
            Self::Check { problem, file } => {
                inspect::check(home, &problem.source(), &file)?;
                say!("{} is a valid input of {}", file.display(), problem.id);
            }
        }
        Ok(Done::Fully)
    }
}

fn print_description_as_json(id: &ProblemId, description: &Description) -> Result<()> {
    output::json(&json!({
        "id": id,
        "spec": description.text,
        "full": description.shortcomings.is_empty(),
        "unread": description.unread,
        "causes": description.shortcomings,
    }))
}

fn print_description(description: &Description) -> Result<()> {
    say!("{}", description.text.trim_end());
    if !description.unread.is_empty() {
        warn!(
            "it is not full: replace each `# unread:` line with rules, or delete it if it restricts nothing",
        );
    } else if let Some(cause) = description.shortcomings.first() {
        warn!("it is not full: {cause}");
    }
    Ok(())
}

/// Prints the inputs with one empty line between them.
fn print_inputs(inputs: &[String]) -> Result<()> {
    let mut texts = Vec::new();
    for input in inputs {
        texts.push(input.strip_suffix('\n').unwrap_or(input));
    }
    say!("{}", texts.join("\n\n"));
    Ok(())
}
