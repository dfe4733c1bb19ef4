//! `run`: exports a finished run.

use std::path::PathBuf;

use anyhow::Result;
use tracing::info;

use super::Done;
use crate::config::Home;
use crate::run::{self};
use crate::text::counted;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a run as LiveCodeBench's *_eval_all.json
    #[command(
        after_help = "Example:\n  contestbench run export my-run --out my-model_eval_all.json"
    )]
    Export {
        /// The run's folder
        #[arg(value_name = "DIR")]
        run: PathBuf,
        /// Where its release is now [default: by the name in the run]
        #[arg(long, value_name = "R")]
        release: Option<String>,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        let Self::Export {
            run: path,
            release,
            out,
        } = self;
        let rows = run::export(home, &path, release.as_deref(), &out)?;
        info!("wrote {} to {}", counted(rows, "row"), out.display());
        if !out.to_string_lossy().ends_with("_eval_all.json") {
            info!("in a folder, `score` finds only files that are named *_eval_all.json");
        }
        Ok(Done::Fully)
    }
}
