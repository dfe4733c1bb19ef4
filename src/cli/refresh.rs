//! `refresh`: the whole pipeline, for cron.

use anyhow::Result;
use serde_json::json;

use super::collect::{self, Collecting};
use super::model::Modelling;
use super::output::{self, say};
use super::terminal::show_progress;
use super::{Done, derive, flags, release, status, summary, tests};
use crate::config::Home;
use crate::refresh::{Input, Refreshed, Request, refresh, sample};
use crate::text::counted;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench refresh --sample
  contestbench --home /srv/bench refresh --quiet")]
pub struct Args {
    /// Run offline on the built-in sample problems
    #[arg(long, conflicts_with_all = ["contest", "rate", "ignore_robots", "from", "reparse", "since", "until", "platform"])]
    pub sample: bool,
    /// Print only trouble
    #[arg(long)]
    pub quiet: bool,
    /// Print a summary for monitoring
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    collecting: Collecting,
    #[command(flatten)]
    judging: flags::Judging,
    #[command(flatten)]
    references: flags::References,
    #[command(flatten)]
    modelling: Modelling,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let model = self.modelling.client(false)?;
        let request = Request {
            input: if self.sample {
                Input::Sample
            } else {
                Input::Collect(self.collecting.request(true)?)
            },
            judging: self.references.apply(self.judging.settings(home, &[]))?,
            assistant: tests::assistant(&model),
        };
        let refreshed = refresh(home, request, &show_progress)?;
        summary::warn_of_missing_headers(&refreshed.built.missing_headers);
        if self.json {
            output::json(&status::with_commands(
                json!(refreshed),
                &refreshed.problems,
            ))?;
        } else if self.quiet {
            collect::print_pages_to_save(&refreshed.collected)?;
        } else {
            self.print(home, &refreshed)?;
        }
        anyhow::ensure!(
            refreshed.release.is_some() || !refreshed.alarms.is_empty(),
            release::NOTHING_TO_RELEASE
        );
        Ok(Done::with_failures(refreshed.troubles().len()))
    }

    fn print(&self, home: &Home, refreshed: &Refreshed) -> Result<()> {
        collect::print(&refreshed.collected)?;
        for source in &refreshed.followed {
            match source.failure {
                None => say!(
                    "{}: {}",
                    source.address,
                    counted(source.added, "new solution")
                ),
                Some(_) => say!("{}: could not be read", source.address),
            }
        }
        tests::print_built(&refreshed.built)?;
        derive::print(&refreshed.derived)?;
        if let Some(created) = &refreshed.release {
            release::print_created(created)?;
        }
        if !refreshed.problems.is_empty() {
            say!("");
            status::print_problems(&refreshed.problems, "new or changed problem")?;
        }
        if self.sample {
            let answers = home.path().join(sample::ANSWERS);
            let home = home.path().display();
            say!(
                "\nNext, grade the example answers:\n  contestbench --home {home} eval --release latest --answers {}",
                answers.display()
            );
        }
        Ok(())
    }
}
