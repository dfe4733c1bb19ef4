//! The `derive` command, which makes execution and output-prediction items from the store's problems.

use anyhow::Result;

use super::output::{self, say};
use super::terminal::show_progress;
use super::{Done, flags};
use crate::config::Home;
use crate::derive::{DeriveSummary, derive_in_home};
use crate::text::counted;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  contestbench derive --platform leetcode")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: flags::Problems,
    #[command(flatten)]
    judging: flags::Judging,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let selection = self.selection.selection()?;
        let settings = self.judging.settings(home, &[]);
        let summary = derive_in_home(home, settings, &selection, &show_progress)?;
        if self.json {
            output::json(&summary)?;
        } else {
            print(&summary)?;
        }
        Ok(Done::with_failures(summary.failures.len()))
    }
}

pub fn print(summary: &DeriveSummary) -> Result<()> {
    say!(
        "derived from {}, {} unchanged; the store has {} execution and {} output-prediction items",
        counted(summary.problems, "problem"),
        summary.unchanged,
        summary.execution,
        summary.output_prediction
    );
    Ok(())
}
