use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::output::{self, say};
use super::terminal::show_progress;
use super::{Done, summary};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::run::{self, Run};
use crate::testgen::part::{self, PART};
use crate::text::{UsageError, counted};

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

fn is_part(path: &Path) -> bool {
    Run::is_at(path) || path.join(PART).exists()
}

/// The path itself, or the parts that lie directly in it.
fn parts_at(path: &Path) -> Result<Vec<PathBuf>> {
    if is_part(path) {
        return Ok(vec![path.to_owned()]);
    }
    let inside = path
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut parts: Vec<_> = inside.filter(|path| is_part(path)).collect();
    ensure!(
        !parts.is_empty(),
        "{} is not a part, and holds none",
        path.display()
    );
    parts.sort();
    Ok(parts)
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let parts = self
            .parts
            .iter()
            .map(|path| parts_at(path))
            .collect::<Result<Vec<_>>>()?
            .concat();
        let usage = |message: &str| UsageError(message.to_owned());
        match (
            parts.iter().filter(|part| Run::is_at(part)).count(),
            &self.out,
        ) {
            (0, None) => {
                let (problems, tests) = part::merge(&Catalog::open(home)?, &parts, &show_progress)?;
                if self.json {
                    output::json(&json!({ "problems": problems, "tests": tests }))?;
                } else {
                    say!(
                        "stored {} for {}",
                        counted(tests, "generated test"),
                        counted(problems, "problem")
                    );
                }
                Ok(Done::Fully)
            }
            (0, Some(_)) => bail!(usage(
                "--out cannot apply to tests, which go into the store"
            )),
            (runs, _) if runs < parts.len() => {
                bail!(usage("runs and tests cannot be merged together"))
            }
            (_, Some(out)) => summary::print(&run::merge(&parts, out)?, out, self.json),
            (_, None) => bail!(usage("name the merged run's folder with --out")),
        }
    }
}
