use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;

use super::Done;
use super::output::{self, say};
use super::results::{Results, range, scenario_name};
use crate::config::Home;
use crate::score::contamination::{FEWEST_PROBLEMS, Finding, Threshold, test};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  contestbench contamination performances_generation_v1.json --platform leetcode"
)]
pub struct Args {
    /// Runs and files of results. Each model is tested against the others
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The least drop that is flagged
    #[arg(long, default_value_t = Threshold::default().drop, value_name = "POINTS")]
    min_drop: f64,
    /// The greatest p-value that is flagged
    #[arg(long, default_value_t = Threshold::default().alpha, value_name = "P")]
    alpha: f64,
    /// Print only the rate of false alarms, over this many shuffles of the dates
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    shuffles: Option<u64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    results: Results,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        ensure!(
            (0.0..=1.0).contains(&self.alpha) && (0.0..=100.0).contains(&self.min_drop),
            crate::text::UsageError(
                "--alpha is from 0 to 1, and --min-drop from 0 to 100".to_owned()
            )
        );
        let (selection, threshold) = (
            self.results.selection()?,
            Threshold {
                drop: self.min_drop,
                alpha: self.alpha,
            },
        );
        let entries =
            self.results
                .load(home, &self.paths, self.results.release(home)?.as_ref(), &[])?;
        let seeds = self
            .shuffles
            .map_or_else(|| vec![None], |count| (0..count).map(Some).collect());
        let mut findings = Vec::new();
        for seed in seeds {
            findings.extend(test(&entries, &selection, threshold, seed)?);
        }
        ensure!(
            !findings.is_empty(),
            "no model has {FEWEST_PROBLEMS} problems of one platform on each side of any day, so nothing can be tested"
        );
        findings.sort_by(|a, b| b.flagged.cmp(&a.flagged).then(b.drop.total_cmp(&a.drop)));
        let (tests, flagged) = (
            findings.len(),
            findings.iter().filter(|finding| finding.flagged).count(),
        );
        match (self.shuffles, self.json) {
            (Some(_), true) => output::json(&json!({ "tests": tests, "flagged": flagged }))?,
            (Some(_), false) => {
                say!(
                    "{flagged} false alarms in {tests} tests ({:.2}%)",
                    100.0 * flagged as f64 / tests as f64
                )
            }
            (None, true) => output::json(&findings)?,
            (None, false) => {
                let header = [
                    "",
                    "model",
                    "scenario",
                    "platform",
                    "change at",
                    "drop",
                    "95% interval",
                    "p",
                    "problems",
                    "from",
                ];
                output::table(&header, &findings.iter().map(row).collect::<Vec<_>>())?;
                say!(
                    "{flagged} of {tests} flagged. A platform needs {FEWEST_PROBLEMS} problems on each side of a day to be tested."
                );
            }
        }
        Ok(Done::Fully)
    }
}

fn row(finding: &Finding) -> Vec<String> {
    vec![
        if finding.flagged { "FLAG" } else { "" }.to_owned(),
        finding.model.clone(),
        scenario_name(finding.scenario, finding.cot),
        finding.platform.to_string(),
        format!(
            "{} ({})",
            finding.change_at,
            if finding.searched {
                "searched"
            } else {
                "cutoff"
            }
        ),
        format!("{:.1}", finding.drop),
        range(finding.interval),
        format!("{:.4}", finding.p),
        format!("{} + {}", finding.problems_before, finding.problems_after),
        finding.origin.to_string(),
    ]
}
