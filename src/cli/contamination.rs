//! The `contamination` command. It prints each test for a drop in score, or the rate of false alarms.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;

use super::Done;
use super::output::{self, say};
use super::results::{ResultFlags, category_name, interval_text};
use crate::config::Home;
use crate::score::contamination::{self, FEWEST_PROBLEMS, Finding, Request, Threshold};
use crate::text::UsageError;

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
    results: ResultFlags,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let request = Request {
            paths: &self.paths,
            threshold: self.threshold()?,
            shuffles: self.shuffles,
            options: self.results.options()?,
        };
        let findings = contamination::check(home, &request)?;
        if self.shuffles.is_some() {
            print_false_alarms(&findings, self.json)?;
        } else if self.json {
            output::json(&findings)?;
        } else {
            print_table(&findings)?;
        }
        Ok(Done::Fully)
    }

    fn threshold(&self) -> Result<Threshold> {
        ensure!(
            (0.0..=1.0).contains(&self.alpha) && (0.0..=100.0).contains(&self.min_drop),
            UsageError("--alpha is from 0 to 1, and --min-drop from 0 to 100".to_owned())
        );
        Ok(Threshold {
            drop: self.min_drop,
            alpha: self.alpha,
        })
    }
}

fn count_flagged(findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.flagged).count()
}

/// The findings are of shuffled dates, so each one that is flagged is a false alarm.
fn print_false_alarms(findings: &[Finding], as_json: bool) -> Result<()> {
    let tests = findings.len();
    let flagged = count_flagged(findings);
    if as_json {
        return output::json(&json!({ "tests": tests, "flagged": flagged }));
    }
    let percent = 100.0 * flagged as f64 / tests as f64;
    say!("{flagged} false alarms in {tests} tests ({percent:.2}%)");
    Ok(())
}

fn print_table(findings: &[Finding]) -> Result<()> {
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
    let rows: Vec<_> = findings.iter().map(row).collect();
    output::table(&header, &rows)?;
    say!(
        "{} of {} flagged. A platform needs {FEWEST_PROBLEMS} problems on each side of a day to be tested.",
        count_flagged(findings),
        findings.len()
    );
    Ok(())
}

fn row(finding: &Finding) -> Vec<String> {
    let flag = if finding.flagged { "FLAG" } else { "" };
    let day_source = if finding.searched {
        "searched"
    } else {
        "cutoff"
    };
    vec![
        flag.to_owned(),
        finding.model.clone(),
        category_name(finding.category()),
        finding.platform.to_string(),
        format!("{} ({day_source})", finding.change_at),
        format!("{:.1}", finding.drop),
        interval_text(finding.interval),
        format!("{:.4}", finding.p),
        format!("{} + {}", finding.problems_before, finding.problems_after),
        finding.origin.to_string(),
    ]
}
