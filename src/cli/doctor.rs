//! `doctor`: says whether this host can judge.

use anyhow::{Result, ensure};

use super::output::{self, say};
use super::{Done, flags};
use crate::config::Home;
use crate::judge::{self, Standing};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  contestbench doctor --python pypy3")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judging: flags::Judging,
    #[command(flatten)]
    references: flags::References,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let findings = judge::examine(self.references.apply(self.judging.settings(home, &[]))?)?;
        if self.json {
            output::json(&findings)?;
        } else {
            for finding in &findings {
                say!(
                    "{:<8} {:<17} {}",
                    finding.standing.to_string(),
                    finding.subject,
                    finding.detail
                );
            }
        }
        ensure!(
            findings
                .iter()
                .all(|finding| finding.standing != Standing::Failed),
            "this host cannot judge"
        );
        Ok(Done::Fully)
    }
}
