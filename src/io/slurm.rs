//! Submits work to Slurm as a job array of its parts, and one more job that merges them.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Work that is split for Slurm.
pub struct Work<'a> {
    /// It goes into the names of the jobs.
    pub name: &'a str,
    pub parts: u32,
    /// The shell command of each task of the array.
    pub part_command: String,
    pub merge_command: String,
    pub log_folder: &'a Path,
    /// The operator's options for `sbatch`.
    pub options: &'a [String],
}

/// Slurm's ids of the two jobs.
pub struct Jobs {
    pub array: String,
    pub merge: String,
}

pub fn submit(work: &Work) -> Result<Jobs> {
    let array_options = [
        format!("--job-name=contestbench-{}", work.name),
        format!("--array=1-{}", work.parts),
        log_option(work.log_folder, "part-%a.log"),
    ];
    let array = sbatch(&array_options, work.options, &work.part_command)?;

    // The merge runs whatever the exit statuses are. A part in which some items failed exits with an error but is
    // finished, and the merge itself refuses a part that is not.
    let merge_options = [
        "--job-name=contestbench-merge".to_owned(),
        format!("--dependency=afterany:{array}"),
        log_option(work.log_folder, "merge.log"),
    ];
    let merge = sbatch(&merge_options, work.options, &work.merge_command)
        .with_context(|| format!("job {array} runs the parts, but has no merge"))?;
    Ok(Jobs { array, merge })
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
