//! `release export`: writes a release for other tools.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use tracing::info;

use crate::cli::flags;
use crate::cli::terminal::show_progress;
use crate::config::Home;
use crate::io::input::parse_day;
use crate::llm::{Prompt, Style};
use crate::problem::Scenario;
use crate::release::{self, Format, Prompter, Release};
use crate::scenario;
use crate::text::{UsageError, counted};

#[derive(clap::Args)]
pub struct Args {
    /// latest, v3, v2..v3, a folder, an archive or a LiveCodeBench file
    #[arg(value_name = "R")]
    release: String,
    /// What to write
    #[arg(long, value_name = "F")]
    format: Format,
    /// Whose items to take [default: generation; for an archive, every scenario]
    #[arg(long, value_name = "S", ignore_case = true)]
    scenario: Option<Scenario>,
    /// Shape the rows as LiveCodeBench's own runner needs them
    #[arg(long, conflicts_with_all = ["split_at", "with_prompt", "prompt"])]
    for_runner: bool,
    /// For Parquet: a training split before this day and a test split from it on, with prompts
    #[arg(long, value_name = "DAY", value_parser = parse_day)]
    split_at: Option<NaiveDate>,
    /// For Parquet: add a column with each item's prompt, as a list of messages
    #[arg(long)]
    with_prompt: bool,
    /// The same, from this Jinja template in the place of the built-in one
    #[arg(long, value_name = "FILE")]
    prompt: Option<PathBuf>,
    /// Where to write it
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    selection: flags::Graded,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<()> {
        let selection = self
            .selection
            .selection(self.scenario.unwrap_or_default())?;
        let template = self.template()?;
        let release = Release::open(home, &self.release)?;
        let target = release::Target {
            format: self.format,
            for_runner: self.for_runner,
            out: &self.out,
            split_at: self.split_at,
            prompter: template.as_ref().map(|template| template as &dyn Prompter),
        };
        let rows = release::export(&release, &selection, self.scenario, &target, &show_progress)?;
        info!("wrote {} to {}", counted(rows, "row"), self.out.display());
        Ok(())
    }

    /// `None` if the export is to have no prompts.
    fn template(&self) -> Result<Option<Prompt>> {
        if self.split_at.is_none() && !self.with_prompt && self.prompt.is_none() {
            return Ok(None);
        }
        let scenario = self.scenario.unwrap_or_default();
        let refusal =
            |what: &str| UsageError(format!("--split-at, --with-prompt and --prompt {what}"));
        ensure!(
            self.format == Format::Parquet,
            refusal("need --format parquet")
        );
        ensure!(
            scenario != Scenario::Repair,
            refusal("cannot apply to repair, whose prompts depend on a run")
        );
        let template = scenario::prompt(scenario, self.prompt.as_deref(), Style::DEFAULT)?;
        Ok(Some(template))
    }
}
