//! Hands a run to Slurm, as a job array of its shards and one more job that merges them.
//!
//! A shard is also called a part, and each task of the array runs one. The shards' folders and the logs go
//! under `slurm/` in the run's folder. Saved replies are copied between the run and its shards first,
//! so submitting the same run again pays for no reply twice.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use chrono::NaiveDate;

use super::batch_ledger;
use super::evaluation::Evaluation;
use super::folder::Folder;
use super::items::{self, PlannedItem};
use super::record::Identity;
use super::replies;
use super::request::Request;
use crate::config::Home;
use crate::io::files;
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
    /// Slurm's ids of the two jobs.
    pub array: String,
    pub merge: String,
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
    let array_options = [
        "--job-name=contestbench-eval".to_owned(),
        format!("--array=1-{count}"),
        log_option(&logs, "part-%a.log"),
    ];
    let array = sbatch(
        &array_options,
        options,
        &commands.evaluate_part(&part_command)?,
    )?;

    // The merge runs whatever the exit statuses are. A shard in which some samples got no reply exits with an error but is
    // finished, and the merge itself refuses a shard that is not.
    let merge_options = [
        "--job-name=contestbench-merge".to_owned(),
        format!("--dependency=afterany:{array}"),
        log_option(&logs, "merge.log"),
    ];
    let merge = sbatch(&merge_options, options, &commands.merge(&parts, &out)?)
        .with_context(|| format!("job {array} runs the parts, but has no merge"))?;
    Ok(Submitted {
        array,
        merge,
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

/// Slurm fills in the `%` codes of `pattern`, so any `%` in the folder's name is doubled.
fn log_option(folder: &Path, pattern: &str) -> String {
    format!(
        "--output={}/{pattern}",
        folder.display().to_string().replace('%', "%%")
    )
}

/// Submits one job and gives its id. The job gets this process's environment and working folder.
fn sbatch(own_options: &[String], operators_options: &[String], command: &str) -> Result<String> {
    let output = Command::new("sbatch")
        .args(["--parsable", "--requeue", "--open-mode=append"])
        .args(own_options)
        .args(operators_options)
        .args(["--wrap", command])
        .output()
        .context("cannot run sbatch; is this a Slurm cluster?")?;
    ensure!(
        output.status.success(),
        "sbatch refused the job: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );

    // The last line is the id, which a semicolon and the cluster's name may follow.
    let printed = String::from_utf8_lossy(&output.stdout);
    let last_line = printed.lines().last().unwrap_or_default();
    let id = last_line.split(';').next().unwrap_or_default();
    ensure!(
        id.parse::<u64>().is_ok(),
        "sbatch printed no job id, but {printed:?}"
    );
    Ok(id.to_owned())
}
