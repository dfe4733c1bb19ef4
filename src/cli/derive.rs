use anyhow::Result;

use super::output::{self, say};
use super::terminal::show_progress;
use super::{Done, flags};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::derive::{Derived, derive};
use crate::judge::Judge;
use crate::language::Language;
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
        let judge = Judge::ready_for(self.judging.settings(home, &[]), Language::DEFAULT)?;
        let derived = derive(&Catalog::open(home)?, &judge, &selection, &show_progress)?;
        if self.json {
            output::json(&derived)
        } else {
            print(&derived)
        }?;
        Ok(Done::with_failures(derived.failures.len()))
    }
}

pub fn print(
    Derived {
        problems,
        unchanged,
        execution,
        output_prediction,
        ..
    }: &Derived,
) -> Result<()> {
    say!(
        "derived from {}, {unchanged} unchanged; the store has {execution} execution and {output_prediction} output-prediction items",
        counted(*problems, "problem")
    );
    Ok(())
}
