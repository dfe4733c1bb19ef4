use std::path::PathBuf;

use anyhow::Result;
use tracing::info;

use super::Done;
use super::results::Results;
use crate::config::Home;
use crate::io::files;
use crate::report;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  contestbench report datasets/runs performances_generation_v6.json --out leaderboard.html"
)]
pub struct Args {
    /// Runs, *_eval_all.json and performances_*.json files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The HTML file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Only this model; may be repeated
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
    /// Include our runs' programs and failing tests. Publishing the page then publishes parts of hidden tests
    #[arg(long)]
    details: bool,
    #[command(flatten)]
    results: Results,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let (selection, release) = (self.results.selection()?, self.results.release(home)?);
        let page = report::page(
            &self
                .results
                .load(home, &self.paths, release.as_ref(), &self.model)?,
            &selection,
            release.as_ref(),
            self.details,
        )?;
        files::write(&self.out, page.as_bytes())?;
        info!("wrote {}", self.out.display());
        Ok(Done::Fully)
    }
}
