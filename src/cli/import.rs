//! `import`: reads LiveCodeBench's dataset files into the store.

use std::path::PathBuf;

use anyhow::Result;

use super::Done;
use super::output::say;
use super::terminal::show_progress;
use crate::config::Home;
use crate::release;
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
        let imports = release::import(home, &self.files, &show_progress)?;
        say!(
            "{} new or changed, {} unchanged, {} failed",
            counted(imports.stored, "row"),
            imports.unchanged,
            imports.failures.len()
        );
        Ok(Done::with_failures(imports.failures.len()))
    }
}
