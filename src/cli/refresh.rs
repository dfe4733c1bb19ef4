use anyhow::Result;

use super::collect::{self, Collecting};
use super::output::say;
use super::{Done, flags, release, tests};
use crate::catalog::Catalog;
use crate::home::Home;
use crate::judge::Judge;
use crate::problem::Language;
use crate::problem::Selection;
use crate::sample;
use crate::sources::Sources;
use crate::store::{Kind, Store};
use crate::testgen;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench refresh --sample
  contestbench --home /srv/bench refresh")]
pub struct Args {
    /// Run offline on the built-in sample problems
    #[arg(long, conflicts_with_all = ["contest", "rate", "ignore_robots", "from", "reparse", "since", "until", "platform"])]
    pub sample: bool,
    #[command(flatten)]
    collecting: Collecting,
    #[command(flatten)]
    judging: flags::Judging,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let sources = Sources::load(home)?;
        let report = match self.sample {
            true => sample::collect(home, &Store::open_for(home, Kind::Sample)?, &sources)?,
            false => self.collecting.collect(home, &sources, true)?,
        };
        collect::print(&report)?;
        let (store, judge) =
            (Store::open(home)?, Judge::ready_for(self.judging.settings(home, &[]), Language::Python)?);
        let built = testgen::build(&Catalog::new(&store, &sources)?, &judge, &Selection::default(), &[], false)?;
        tests::print_built(&built)?;
        release::print_created(&crate::release::create(home, &store, &sources, &Selection::default())?)?;
        if self.sample {
            let (home, answers) = (home.path().display(), home.path().join(sample::ANSWERS));
            say!(
                "\nNext, grade the example answers:\n  contestbench --home {home} eval --release latest --answers {}",
                answers.display()
            );
        }
        Ok(Done::with_failures(report.failures() + built.failures.len()))
    }
}
