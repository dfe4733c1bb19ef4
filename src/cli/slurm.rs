//! The flags that hand `eval` to Slurm.

use std::ffi::OsString;

use anyhow::Result;
use serde_json::json;

use super::Done;
use super::output::{self, say};
use crate::run::{self, Evaluation};

#[derive(clap::Args)]
#[command(next_help_heading = "Slurm")]
pub struct Slurm {
    /// Submit the run as a job array of N parts, and a job that merges them
    #[arg(long = "slurm", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000), conflicts_with_all = ["shard", "dry_run"])]
    pub parts: Option<u32>,
    /// An option for sbatch, such as --sbatch=--cpus-per-task=8; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, requires = "parts", conflicts_with_all = ["shard", "dry_run"])]
    sbatch: Vec<String>,
}

impl Slurm {
    /// `release` must name the same release for as long as the jobs wait.
    pub fn submit(
        &self,
        parts: u32,
        evaluation: &Evaluation,
        release: &str,
        json: bool,
    ) -> Result<Done> {
        let mut arguments = without(
            std::env::args_os().skip(1),
            &["--slurm", "--sbatch", "--out", "--release", "--cutoff"],
        );
        arguments.push(format!("--release={release}").into());
        arguments.extend(
            evaluation
                .cutoff
                .map(|cutoff| format!("--cutoff={cutoff}").into()),
        );
        let jobs = run::submit(evaluation, parts, &arguments, &self.sbatch)?;
        if json {
            output::json(
                &json!({ "array": jobs.array, "merge": jobs.merge, "run": evaluation.out }),
            )?;
        } else {
            say!(
                "submitted job array {} of {parts} parts, and job {} to merge them",
                jobs.array,
                jobs.merge
            );
            say!(
                "logs: {}\nrun: {}",
                jobs.logs.display(),
                evaluation.out.display()
            );
        }
        Ok(Done::Fully)
    }
}

/// Drops these flags and their values, in both spellings.
fn without(mut arguments: impl Iterator<Item = OsString>, flags: &[&str]) -> Vec<OsString> {
    let mut kept = Vec::new();
    while let Some(word) = arguments.next() {
        let text = word.to_string_lossy();
        if flags.contains(&&*text) {
            arguments.next();
        } else if !text
            .split_once('=')
            .is_some_and(|(flag, _)| flags.contains(&flag))
        {
            kept.push(word);
        }
    }
    kept
}
