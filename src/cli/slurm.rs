//! The flags that hand `eval` to Slurm, and the command lines that its jobs run.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::Done;
use super::output::{self, say};
use crate::config::Home;
use crate::run::{self, JobCommands, PartCommand, Request};

/// The flags of this command that a job does not get, or gets with another value. Each takes one value.
const REPLACED_FLAGS: [&str; 6] = [
    "--slurm",
    "--sbatch",
    "--out",
    "--release",
    "--cutoff",
    "--reuse",
];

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
    pub fn submit(&self, home: &Home, request: &Request, parts: u32, json: bool) -> Result<Done> {
        let jobs = run::submit(home, request, parts, &self.sbatch, &ThisCommand)?;
        if json {
            output::json(&json!({ "array": jobs.array, "merge": jobs.merge, "run": jobs.run }))?;
        } else {
            say!(
                "submitted job array {} of {parts} parts, and job {} to merge them",
                jobs.array,
                jobs.merge
            );
            say!("logs: {}\nrun: {}", jobs.logs.display(), jobs.run.display());
        }
        Ok(Done::Fully)
    }
}

/// Each job starts this executable again, with the arguments of this process.
struct ThisCommand;

impl JobCommands for ThisCommand {
    fn evaluate_part(&self, part: &PartCommand) -> Result<String> {
        let mut arguments = without(std::env::args_os().skip(1), &REPLACED_FLAGS);
        arguments.push(format!("--release={}", part.release).into());
        if let Some(cutoff) = part.cutoff {
            arguments.push(format!("--cutoff={cutoff}").into());
        }
        // The job's shell fills in the number of the task.
        let task = "\"$SLURM_ARRAY_TASK_ID\"";
        Ok(format!(
            "{} --shard {task}/{} --out {}/{task}",
            command_line(&arguments)?,
            part.count,
            quoted(part.parts.as_os_str())?
        ))
    }

    fn merge(&self, parts: &Path, out: &Path) -> Result<String> {
        command_line(&["merge".into(), parts.into(), "--out".into(), out.into()])
    }
}

fn command_line(arguments: &[OsString]) -> Result<String> {
    let mut words = vec![
        "exec".to_owned(),
        quoted(std::env::current_exe()?.as_os_str())?,
    ];
    for argument in arguments {
        words.push(quoted(argument)?);
    }
    Ok(words.join(" "))
}

/// One word for a POSIX shell.
fn quoted(word: &OsStr) -> Result<String> {
    let text = word
        .to_str()
        .with_context(|| format!("{} is not UTF-8", word.display()))?;
    Ok(shlex::try_quote(text)?.into_owned())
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
