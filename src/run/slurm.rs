//! Hands a run to Slurm, as a job array of its shards and one more job that merges them.
//!
//! A shard is also called a part, and each task of the array runs one. The shards' folders and the logs go
//! under `slurm/` in the run's folder. Saved replies are copied between the run and its shards first,
//! so submitting the same run again pays for no reply twice.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use chrono::NaiveDate;

use super::batch_ledger;
use super::evaluation::Evaluation;
use super::folder::Folder;
use super::items::{self, PlannedItem};
use super::record::Identity;
use super::replies;
use super::request::Request;
use crate::config::Home;
use crate::io::{files, slurm};
use crate::problem::Shard;
use crate::text::UsageError;

pub const FOLDER: &str = "slurm";

/// Writes the shell commands that the jobs run. Only the caller knows how this program is started.
pub trait JobCommands {
    fn evaluate_part(&self, part: &PartCommand) -> Result<String>;

    /// `parts` is the folder that holds all the shards.
    fn merge(&self, parts: &Path, out: &Path) -> Result<String>;
}

/// How the command for one shard differs from the request. Each task of the array must write to the folder in `parts`
/// that is named by its number.
pub struct PartCommand<'a> {
    /// A name that means the same release for as long as the jobs wait, which `latest` does not.
    pub release: &'a str,
    pub cutoff: Option<NaiveDate>,
    pub count: u32,
    pub parts: &'a Path,
}

pub struct Submitted {
    pub jobs: slurm::Jobs,
    pub logs: PathBuf,
    pub run: PathBuf,
}

/// Splits the run into `count` shards. `options` go to `sbatch`. No program is run here, so this host needs no sandbox.
pub fn submit(
    home: &Home,
    request: &Request,
    count: u32,
    options: &[String],
    commands: &dyn JobCommands,
) -> Result<Submitted> {
    ensure!(
        !request.reads_standard_input(),
        UsageError("the jobs cannot read standard input: put the answers in a file".to_owned())
    );
    let evaluation = Evaluation::open(home, request)?;
    let plan = items::choose(&evaluation)?;
    let out = std::path::absolute(&evaluation.out)?;
    let _lock = evaluation.claim_folder(&plan)?;
    let logs = out.join(FOLDER);
    let parts = logs.join(format!("of-{count}"));

    batch_ledger::ensure_all_collected(&out)?;
    gather_earlier_replies(&logs, &parts, &out)?;
    for part in 1..=count {
        prepare_part(
            &evaluation,
            &plan.items,
            Shard { part, of: count },
            &parts.join(part.to_string()),
        )?;
    }

    // Both `latest` and a range such as `v2..latest` would change their meaning if a release were made meanwhile.
    let means_latest = request.release.ends_with("latest") && !Path::new(&request.release).exists();
    let part_command = PartCommand {
        release: if means_latest {
            &evaluation.release.name
        } else {
            &request.release
        },
        cutoff: evaluation.cutoff,
        count,
        parts: &parts,
    };
    let jobs = slurm::submit(&slurm::Work {
        name: "eval",
        parts: count,
        part_command: commands.evaluate_part(&part_command)?,
        merge_command: commands.merge(&parts, &out)?,
        log_folder: &logs,
        options,
    })?;
    Ok(Submitted {
        jobs,
        logs,
        run: evaluation.out.clone(),
    })
}

/// The shards of an earlier submission may never have been merged. Those in `parts` will run again, and so can collect
/// their own batches.
fn gather_earlier_replies(slurm_folder: &Path, parts: &Path, out: &Path) -> Result<()> {
    for file in files::under(slurm_folder).unwrap_or_default() {
        if file.ends_with(replies::REPLIES)
            && let Some(part) = file.parent()
        {
            if !part.starts_with(parts) {
                batch_ledger::ensure_all_collected(part)?;
            }
            replies::copy(part, out, |_| true)?;
        }
    }
    Ok(())
}

/// Gives a shard's folder the saved replies for its own items.
fn prepare_part(
    evaluation: &Evaluation,
    items: &[PlannedItem],
    shard: Shard,
    folder: &Path,
) -> Result<()> {
    let identity = Identity {
        shard: Some(shard),
        ..evaluation.identity.clone()
    };
    // The folder is marked as unfinished, so that an earlier submission's result is not merged if this task fails.
    Folder::claim(folder, &identity)?.reopen()?;
    let own = items
        .iter()
        .filter(|planned| shard.has(&planned.info.problem));
    let ids: HashSet<_> = own.map(|planned| &planned.info.id).collect();
    replies::copy(&evaluation.out, folder, |saved| ids.contains(&saved.id))
}
