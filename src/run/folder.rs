//! A run's folder, held by one process at a time.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::record::{About, Difference, FORMAT, Graded, Identity, Summary};
use crate::{files, input};

const IDENTITY: &str = "run.json";
const ITEMS: &str = "items.jsonl";
const RESULTS: &str = "results.jsonl";
const DIFFERENCES: &str = "differences.jsonl";
const SUMMARY: &str = "summary.json";

pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Makes the folder, or takes up one that has the same identity.
    pub fn claim(path: &Path, identity: &Identity) -> Result<Self> {
        let lock = files::try_lock(&path.join(".lock"))?;
        let lock = lock.with_context(|| format!("another process is working on the run {}", path.display()))?;
        if path.join(IDENTITY).exists() {
            let held: Identity = input::read_versioned(&path.join(IDENTITY), FORMAT)?;
            let changes = crate::util::changed_fields(&held, identity);
            ensure!(
                changes.is_empty(),
                "{} is a run with other settings ({}): name another --out",
                path.display(),
                changes.join("; ")
            );
        } else if let Some(name) = [ITEMS, RESULTS, DIFFERENCES, SUMMARY].iter().find(|name| path.join(name).exists()) {
            bail!("{} holds a {name} that is not a run's: name another --out", path.display());
        } else {
            files::write_json(&path.join(IDENTITY), identity)?;
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    pub fn finish(
        &self,
        items: &[About],
        results: &[Graded],
        differences: Option<&[Difference]>,
        summary: &Summary,
    ) -> Result<()> {
        // Should the process die here, the old summary must not vouch for the new results.
        for stale in [SUMMARY, DIFFERENCES].map(|name| self.path.join(name)).iter().filter(|path| path.exists()) {
            fs::remove_file(stale).with_context(|| format!("cannot replace {}", stale.display()))?;
        }
        files::write_json_lines(&self.path.join(ITEMS), items)?;
        files::write_json_lines(&self.path.join(RESULTS), results)?;
        differences.map_or(Ok(()), |rows| files::write_json_lines(&self.path.join(DIFFERENCES), rows))?;
        files::write_json(&self.path.join(SUMMARY), summary)
    }
}
