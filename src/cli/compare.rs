use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Done;
use super::output::{self, or_dash, say};
use super::results::{Results, range};
use crate::config::Home;
use crate::score::compare::compare;
use crate::text::{UsageError, counted, some_of};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench compare runs/before runs/after
  contestbench compare my-run performances_generation_v6.json --model-b DeepSeek-V3")]
pub struct Args {
    /// A run or a file of results
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Which of A's models, if it has several
    #[arg(long, value_name = "NAME")]
    model_a: Option<String>,
    /// Which of B's
    #[arg(long, value_name = "NAME")]
    model_b: Option<String>,
    /// Of a model that has both, take its execution results with reasoning
    #[arg(long)]
    cot: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    results: Results,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let (selection, release) = (self.results.selection()?, self.results.release(home)?);
        let side = |path: &PathBuf, model: &Option<String>, flag| {
            let mut entries = self.results.load(
                home,
                std::slice::from_ref(path),
                release.as_ref(),
                model.as_slice(),
            )?;
            let is_only = entries.len() == 1;
            entries.retain(|entry| is_only || entry.cot == self.cot);
            match entries.len() {
                1 => Ok(entries.remove(0)),
                _ => bail!(UsageError(format!(
                    "{} holds several results ({}): name one with {flag}",
                    path.display(),
                    some_of(&entries.iter().map(|entry| &entry.model).collect::<Vec<_>>())
                ))),
            }
        };
        let found = compare(
            &side(&self.a, &self.model_a, "--model-a")?,
            &side(&self.b, &self.model_b, "--model-b")?,
            &selection,
        )?;
        if self.json {
            return output::json(&found).map(|()| Done::Fully);
        }
        for (name, side) in [("A", &found.a), ("B", &found.b)] {
            say!(
                "{name}: {} ({}), pass@1 {:.1}, and {} that the other lacks",
                side.model,
                side.source,
                side.shared.pass_at_1.unwrap_or_default(),
                counted(side.unshared, "item")
            );
        }
        say!(
            "A less B: {:+.1} points on {} (95% interval {})",
            found.difference,
            counted(found.problems, "shared problem"),
            or_dash(found.interval.map(range))
        );
        for (name, is_a) in [("A", true), ("B", false)] {
            let ids: Vec<_> = found
                .flipped
                .iter()
                .filter(|flip| (flip.a > flip.b) == is_a)
                .map(|flip| flip.id.as_str())
                .collect();
            say!("only {name} solves {}: {}", ids.len(), ids.join(" "));
        }
        for setting in &found.settings {
            say!("they differ in {setting}");
        }
        Ok(Done::Fully)
    }
}
