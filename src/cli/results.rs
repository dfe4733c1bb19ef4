//! The flags of every command that reads results, and the wording that those commands share.

use std::path::PathBuf;

use anyhow::Result;

use super::flags;
use crate::problem::{Scenario, Selection};
use crate::score::{Category, Options};

#[derive(clap::Args)]
pub struct ResultFlags {
    /// Take dates and difficulty from this release, by id
    #[arg(long, value_name = "R")]
    release: Option<String>,
    /// Each model's cutoff, release date, price, maker and link [default: models.toml in the home, if it is there]
    #[arg(long, value_name = "FILE")]
    models: Option<PathBuf>,
    /// Only this scenario
    #[arg(long, value_name = "S", ignore_case = true)]
    scenario: Option<Scenario>,
    /// Leave out problems whose tests rest on model-written references alone
    #[arg(long)]
    exclude_model_tests: bool,
    /// Leave out problems whose generated tests are graded as weak
    #[arg(long, visible_alias = "exclude-weak")]
    exclude_weak_tests: bool,
    /// What to make of samples that got no verdict through no fault of the model
    #[arg(
        long,
        value_name = "HOW",
        default_value = "unranked",
        ignore_case = true
    )]
    faults: Faults,
    #[command(flatten)]
    selection: flags::Problems,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Faults {
    /// Leave them out of the score, and give the run no rank
    Unranked,
    /// Count them as failures, and rank the run with a note
    Wrong,
}

impl ResultFlags {
    pub fn options(&self) -> Result<Options> {
        Ok(Options {
            release: self.release.clone(),
            models_file: self.models.clone(),
            scenario: self.scenario,
            faults_are_wrong: self.faults == Faults::Wrong,
            selection: Selection {
                exclude_model_tests: self.exclude_model_tests,
                exclude_weak_tests: self.exclude_weak_tests,
                ..self.selection.selection()?
            },
        })
    }
}

/// Such as "generation" or "execution with cot".
pub fn category_name(category: Category) -> String {
    let suffix = if category.cot { " with cot" } else { "" };
    format!("{}{suffix}", category.scenario)
}

/// Such as "41.2 to 48.9".
pub fn interval_text([low, high]: [f64; 2]) -> String {
    format!("{low:.1} to {high:.1}")
}
