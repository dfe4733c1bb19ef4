//! `merge`: joins the shards of a run, or of a build of tests.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use tracing::warn;

use super::output::{self, say};
use super::terminal::show_progress;
use super::{Done, summary};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::run::{self, Run};
use crate::testgen::part::{self, PART};
use crate::text::{UsageError, counted, some_of};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench merge part-1 part-2 --out whole-run
  contestbench merge datasets/parts")]
pub struct Args {
    /// What `eval --shard` or `tests build --shard` wrote, or a folder of them
    #[arg(required = true, value_name = "PART")]
    parts: Vec<PathBuf>,
    /// The merged run's folder. Tests go into the store
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let mut parts = Vec::new();
        for path in &self.parts {
            parts.extend(parts_at(path)?);
        }
        let runs = parts.iter().filter(|part| Run::is_at(part)).count();
        let mistake = match &self.out {
            None if runs == 0 => return self.merge_tests(home, &parts),
            Some(out) if runs == parts.len() => {
                return summary::print(&run::merge(&parts, out)?, self.json);
            }
            Some(_) if runs == 0 => "--out cannot apply to tests, which go into the store",
            None if runs == parts.len() => "name the merged run's folder with --out",
            _ => "runs and tests cannot be merged together",
        };
        bail!(UsageError(mistake.to_owned()))
    }

    fn merge_tests(&self, home: &Home, parts: &[PathBuf]) -> Result<Done> {
        let merged = part::merge(&Catalog::open(home)?, parts, &show_progress)?;
        for failure in &merged.failures {
            warn!("{failure}");
        }
        if !merged.changed.is_empty() {
            warn!(
                "the parts were built from other statements, tests or solutions than this store has for {}; `tests build` builds what is left",
                some_of(&merged.changed)
            );
        }
        if !merged.unbuilt.is_empty() {
            warn!(
                "no part has built {}; `tests build` builds what is left",
                some_of(&merged.unbuilt)
            );
        }
        if self.json {
            output::json(&merged)?;
        } else {
            say!(
                "stored {} for {}",
                counted(merged.tests, "generated test"),
                counted(merged.problems, "problem")
            );
        }
        Ok(Done::with_failures(
            merged.changed.len() + merged.unbuilt.len() + merged.failures.len(),
        ))
    }
}

/// An argument is a shard itself, or a folder that stands for the shards directly in it.
fn parts_at(path: &Path) -> Result<Vec<PathBuf>> {
    if is_part(path) {
        return Ok(vec![path.to_owned()]);
    }
    let mut parts = Vec::new();
    if let Ok(entries) = path.read_dir() {
        parts.extend(
            entries
                .flatten()
                .map(|entry| entry.path())
                .filter(|path| is_part(path)),
        );
    }
    ensure!(
        !parts.is_empty(),
        "{} is not a part, and holds none",
        path.display()
    );
    parts.sort();
    Ok(parts)
}

fn is_part(path: &Path) -> bool {
    Run::is_at(path) || path.join(PART).exists()
}
