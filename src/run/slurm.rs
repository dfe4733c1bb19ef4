//! Hands a run to Slurm: a job array of its parts, and a job that merges them.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::folder::Folder;
use super::plan::Evaluation;
use super::replies;
use crate::io::files;
use crate::problem::Shard;

/// Under the run's folder, for the parts and the logs.
const FOLDER: &str = "slurm";

pub struct Jobs {
    pub array: String,
    pub merge: String,
    pub logs: PathBuf,
}

/// `arguments` are those of the `eval` command for one part, without `--shard` and `--out`. `options` go to `sbatch`.
pub fn submit(
    evaluation: &Evaluation,
    of: u32,
    arguments: &[OsString],
    options: &[String],
) -> Result<Jobs> {
    let (items, out) = (evaluation.items()?.0, std::path::absolute(&evaluation.out)?);
    let (_claimed, folder) = (Folder::claim(&out, &evaluation.identity)?, out.join(FOLDER));
    let part_at =
        |part: &dyn std::fmt::Display| folder.join(format!("of-{of}")).join(part.to_string());
    // Parts of an earlier submission, which may never have been merged.
    for file in files::under(&folder)
        .unwrap_or_default()
        .iter()
        .filter(|file| file.ends_with(replies::REPLIES))
    {
        file.parent()
            .map_or(Ok(()), |part| replies::copy(part, &out, |_| true))?;
    }
    for shard in (1..=of).map(|part| Shard { part, of }) {
        let identity = super::Identity {
            shard: Some(shard),
            ..evaluation.identity.clone()
        };
        // Should a task fail, its earlier result must not be merged in its place.
        Folder::claim(&part_at(&shard.part), &identity)?.reopen()?;
        let own: HashSet<_> = items
            .iter()
            .filter(|item| shard.has(&item.info.problem))
            .map(|item| &item.info.id)
            .collect();
        replies::copy(&out, &part_at(&shard.part), |kept| own.contains(&kept.id))?;
    }

    let program = quoted(std::env::current_exe()?.as_os_str())?;
    let arguments = arguments
        .iter()
        .map(|word| quoted(word))
        .collect::<Result<Vec<_>>>()?
        .join(" ");
    let (parts, task) = (
        quoted(part_at(&"").as_os_str())?,
        "\"$SLURM_ARRAY_TASK_ID\"",
    );
    let sbatch = |name: &str, own: [String; 2], command: String| {
        let own = [format!("--job-name=contestbench-{name}")]
            .into_iter()
            .chain(own);
        sbatch(
            &own.chain(options.iter().cloned()).collect::<Vec<_>>(),
            &command,
        )
    };
    let array = sbatch(
        "eval",
        [format!("--array=1-{of}"), log(&folder, "part-%a.log")],
        format!("exec {program} {arguments} --shard {task}/{of} --out {parts}{task}"),
    )?;
    // After any ending: a part with faults exits with 3, and the merge itself refuses a part that is missing.
    let merge = sbatch(
        "merge",
        [
            format!("--dependency=afterany:{array}"),
            log(&folder, "merge.log"),
        ],
        format!(
            "exec {program} merge {parts} --out {}",
            quoted(out.as_os_str())?
        ),
    );
    Ok(Jobs {
        merge: merge.with_context(|| format!("job {array} runs the parts, but has no merge"))?,
        array,
        logs: folder,
    })
}

fn log(folder: &Path, pattern: &str) -> String {
    format!(
        "--output={}/{pattern}",
        folder.display().to_string().replace('%', "%%")
    )
}

/// One word for a POSIX shell.
fn quoted(word: &std::ffi::OsStr) -> Result<String> {
    let word = word
        .to_str()
        .with_context(|| format!("{} is not UTF-8", word.display()))?;
    Ok(format!("'{}'", word.replace('\'', r"'\''")))
}

/// Gives the job's id. The job gets this process's environment and working folder.
fn sbatch(options: &[String], command: &str) -> Result<String> {
    let mut sbatch = Command::new("sbatch");
    sbatch
        .args(["--parsable", "--requeue", "--open-mode=append"])
        .args(options)
        .arg("--wrap")
        .arg(command);
    let output = sbatch
        .output()
        .context("cannot run sbatch; is this a Slurm cluster?")?;
    ensure!(
        output.status.success(),
        "sbatch refused the job: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    let printed = String::from_utf8_lossy(&output.stdout);
    let id = printed
        .lines()
        .last()
        .and_then(|line| line.split(';').next())
        .filter(|id| id.parse::<u64>().is_ok());
    Ok(id
        .with_context(|| format!("sbatch printed no job id, but {printed:?}"))?
        .to_owned())
}
