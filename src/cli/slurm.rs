//! The flags that hand `eval` or `tests build` to Slurm, and the command lines that its jobs run.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::Done;
use super::output::{self, say};
use crate::config::Home;
use crate::io::slurm;
use crate::run::{self, JobCommands, PartCommand, Request, Submitted};
use crate::testgen::part::STORE_COPY;
use crate::testgen::slurm::Prepared;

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
    /// Submit the work as a job array of N parts, and a job that merges them
    #[arg(long = "slurm", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000), conflicts_with = "shard")]
    pub parts: Option<u32>,
    /// An option for sbatch, such as --sbatch=--cpus-per-task=8; may be repeated
    #[arg(
        long,
        value_name = "OPTION",
        allow_hyphen_values = true,
        requires = "parts",
        conflicts_with = "shard"
    )]
    sbatch: Vec<String>,
}

/// The job's shell fills in the number of the task.
const TASK: &str = "\"$SLURM_ARRAY_TASK_ID\"";

impl Slurm {
    pub fn submit_run(
        &self,
        home: &Home,
        request: &Request,
        parts: u32,
        json: bool,
    ) -> Result<Done> {
        let Submitted { jobs, logs, run } =
            run::submit(home, request, parts, &self.sbatch, &ThisCommand)?;
        if json {
            output::json(&json!({ "array": jobs.array, "merge": jobs.merge, "run": run }))?;
        } else {
            print(&jobs, parts, &logs)?;
            say!("run: {}", run.display());
        }
        Ok(Done::Fully)
    }

    pub fn submit_build(
        &self,
        home: &Home,
        prepared: &Prepared,
        parts: u32,
        json: bool,
    ) -> Result<Done> {
        let own_command = command_line(&without(std::env::args_os().skip(1), &REPLACED_FLAGS))?;
        let folder = format!("{}/{TASK}", quoted(prepared.parts.as_os_str())?);
        let merge = [
            "merge".into(),
            prepared.parts.clone().into(),
            "--home".into(),
            home.path().into(),
        ];
        let jobs = slurm::submit(&slurm::Work {
            name: "tests",
            parts,
            part_command: format!(
                "{own_command} --shard {TASK}/{parts} --out {folder} --store {folder}/{STORE_COPY}"
            ),
            merge_command: command_line(&merge)?,
            log_folder: &prepared.logs,
            options: &self.sbatch,
        })?;
        if json {
            output::json(
                &json!({ "array": jobs.array, "merge": jobs.merge, "logs": prepared.logs }),
            )?;
        } else {
            print(&jobs, parts, &prepared.logs)?;
        }
        Ok(Done::Fully)
    }
}

fn print(jobs: &slurm::Jobs, parts: u32, logs: &Path) -> Result<()> {
    say!(
        "submitted job array {} of {parts} parts, and job {} to merge them",
        jobs.array,
        jobs.merge
    );
    say!("logs: {}", logs.display());
    Ok(())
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
        Ok(format!(
            "{} --shard {TASK}/{} --out {}/{TASK}",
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
