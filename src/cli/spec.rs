use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::json;
use tracing::warn;

use super::Done;
use super::output::{self, say};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::io::input;
use crate::problem::ProblemId;
use crate::spec::Generator;
use crate::testgen::Specified;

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
        /// The largest inputs, which aim at slow programs. There are eight shapes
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
    fn specified(&self, home: &Home) -> Result<Specified> {
        let catalog = Catalog::open(home)?;
        let item = catalog
            .find(&self.id)?
            .with_context(|| format!("the store has no problem {}", self.id))?;
        let Some(path) = &self.spec else {
            return Specified::of(&item.id, &item.content, &item.helpers);
        };
        let spec = crate::spec::parse(&input::read_text(path)?)
            .with_context(|| path.display().to_string())?;
        Ok(Specified::new(&item.id, &item.content, spec))
    }
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        match self {
            Self::Show { problem, json } => show(&problem.id, &problem.specified(home)?, json)?,
            Self::Sample {
                problem,
                count,
                seed,
                large,
                json,
            } => {
                let specified = problem.specified(home)?;
                let inputs = sample(&specified, count.into(), seed, large)
                    .with_context(|| format!("{} gives no inputs", problem.id))?;
                if json {
                    output::json(&inputs)?;
                } else {
                    say!(
                        "{}",
                        inputs
                            .iter()
                            .map(|input| input.strip_suffix('\n').unwrap_or(input))
                            .collect::<Vec<_>>()
                            .join("\n\n")
                    );
                }
            }
            Self::Check { problem, file } => check(&problem.id, &problem.specified(home)?, &file)?,
        }
        Ok(Done::Fully)
    }
}

fn show(id: &ProblemId, specified: &Specified, json: bool) -> Result<()> {
    let causes = specified.shortcomings();
    let text = specified.spec.to_string();
    if json {
        return output::json(
            &json!({ "id": id, "spec": text, "full": causes.is_empty(), "unread": specified.spec.unread, "causes": causes }),
        );
    }
    say!("{}", text.trim_end());
    match causes.first() {
        Some(_) if !specified.spec.unread.is_empty() => {
            warn!(
                "it is not full: replace each `# unread:` line with rules, or delete it if it restricts nothing",
            );
        }
        Some(cause) => warn!("it is not full: {cause}"),
        None => {}
    }
    Ok(())
}

/// An input from a partial reading may be invalid, and nothing in it would show that.
fn sample(specified: &Specified, count: usize, seed: u64, is_large: bool) -> Result<Vec<String>> {
    let gaps = specified.gaps();
    if !gaps.is_empty() {
        bail!("{}", gaps.join("; "));
    }
    let mut generator = Generator::new(&specified.spec, &specified.examples, seed);
    let inputs = if is_large {
        generator.largest(count)?
    } else {
        generator.sample(count)?
    };
    if inputs.len() < count {
        warn!("only {} different inputs were found", inputs.len());
    }
    Ok(inputs.into_iter().map(|input| input.text).collect())
}

fn check(id: &ProblemId, specified: &Specified, file: &Path) -> Result<()> {
    let text = if file == Path::new("-") {
        input::read_standard_input()?
    } else {
        input::read_text(file)?
    };
    specified
        .check_examples()
        .with_context(|| format!("{id} has no usable specification, so no input can be checked"))?;
    specified
        .spec
        .check_text(&text)
        .with_context(|| format!("{} is not a valid input of {id}", file.display()))?;
    if let [first, ..] = &specified.spec.unread[..] {
        bail!(
            "{} breaks no rule, but cannot be called valid while a sentence is unread: {first}",
            file.display()
        );
    }
    say!("{} is a valid input of {id}", file.display());
    Ok(())
}
