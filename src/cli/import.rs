use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Done;
use super::output::say;
use super::terminal::show_progress;
use crate::config::Home;
use crate::release;
use crate::store::{Kind, Store};
use crate::text::counted;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  contestbench import test.jsonl test2.jsonl")]
pub struct Args {
    /// LiveCodeBench's JSON Lines, plain or compressed with gzip or zstd
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let imports = release::import(
            &Store::open_for(home, Kind::Real)?,
            &self.files,
            &show_progress,
        )?;
        ensure!(
            imports.stored + imports.unchanged > 0,
            "no row could be imported"
        );
        say!(
            "{} new or changed, {} unchanged, {} failed",
            counted(imports.stored, "row"),
            imports.unchanged,
            imports.failures.len()
        );
        Ok(Done::with_failures(imports.failures.len()))
    }
}
