//! The flags of every command that reads results.

use std::path::PathBuf;

use anyhow::Result;

use super::flags;
use crate::config::Home;
use crate::problem::{Scenario, Selection};
use crate::release::Release;
use crate::score::{self, Entry, Inputs};

#[derive(clap::Args)]
pub struct Results {
    /// Take dates and difficulty from this release, by id
    #[arg(long, value_name = "R")]
    release: Option<String>,
    /// Each model's cutoff and release date [default: models.toml in the home, if it is there]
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
    #[command(flatten)]
    selection: flags::Problems,
}

impl Results {
    pub fn selection(&self) -> Result<Selection> {
        Ok(Selection {
            exclude_model_tests: self.exclude_model_tests,
            exclude_weak_tests: self.exclude_weak_tests,
            ..self.selection.selection()?
        })
    }

    pub fn release(&self, home: &Home) -> Result<Option<Release>> {
        self.release
            .as_deref()
            .map(|name| Release::open(home, name))
            .transpose()
    }

    pub fn load(
        &self,
        home: &Home,
        paths: &[PathBuf],
        release: Option<&Release>,
        models: &[String],
    ) -> Result<Vec<Entry>> {
        let file = self
            .models
            .clone()
            .or(Some(home.models()).filter(|file| file.exists()));
        score::load(&Inputs {
            paths,
            release,
            models_file: file.as_deref(),
            scenario: self.scenario,
            models,
        })
    }
}

pub fn scenario_name(scenario: Scenario, cot: bool) -> String {
    format!("{scenario}{}", if cot { " with cot" } else { "" })
}

pub fn range([low, high]: [f64; 2]) -> String {
    format!("{low:.1} to {high:.1}")
}
