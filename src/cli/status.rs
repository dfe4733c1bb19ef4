use std::collections::BTreeMap;

use anyhow::Result;

use super::output::{self, or_dash, say};
use super::{Done, flags};
use crate::catalog::Catalog;
use crate::home::Home;
use crate::sources::Sources;
use crate::status::{Holdings, Status};
use crate::store::Store;
use crate::util::some_of;

/// How many failures are listed. `--json` has them all.
const SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  contestbench status --since 2025-01-01 --json")]
pub struct Args {
    /// Print JSON, with every id and cause
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: flags::Problems,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let (selection, store, sources) = (
            self.selection.selection()?,
            Store::open(home)?,
            Sources::load(home)?,
        );
        let status = Status::of(&Catalog::new(&store, &sources)?, &selection)?;
        if self.json {
            output::json(&status)?;
            return Ok(Done::Fully);
        }
        let row = |(platform, held): (_, &Holdings)| {
            let numbers = [
                held.problems,
                held.releasable,
                held.examples_only,
                held.provisional,
            ]
            .map(|count| count.to_string());
            [
                &[format!("{platform}")][..],
                &numbers,
                &[or_dash(held.first_date), or_dash(held.last_date)],
            ]
            .concat()
        };
        let header = [
            "platform",
            "problems",
            "releasable",
            "examples only",
            "provisional",
            "from",
            "to",
        ];
        output::table(
            &header,
            &status.platforms.iter().map(row).collect::<Vec<_>>(),
        )?;
        let row = |(platform, held): (_, &Holdings)| {
            let numbers = [
                held.no_solution,
                held.no_specification,
                held.no_agreement,
                held.not_built,
            ]
            .map(|count| count.to_string());
            [&[format!("{platform}")][..], &numbers].concat()
        };
        say!("\nWith no generated tests:");
        let header = [
            "platform",
            "no solution",
            "no specification",
            "no agreement",
            "not built yet",
        ];
        output::table(
            &header,
            &status.platforms.iter().map(row).collect::<Vec<_>>(),
        )?;
        let mut reasons: BTreeMap<_, Vec<_>> = BTreeMap::new();
        status.left_out.iter().for_each(|left_out| {
            reasons
                .entry(&left_out.reason)
                .or_default()
                .push(&left_out.id)
        });
        if !reasons.is_empty() {
            say!("\nLeft out of releases:");
        }
        for (reason, ids) in reasons {
            say!("  {} {reason}: {}", ids.len(), some_of(&ids));
        }
        if !status.failures.is_empty() {
            say!("\nFailed, and to be tried again: {}", status.failures.len());
        }
        for failure in status.failures.iter().take(SHOWN) {
            say!("  {failure}");
        }
        if status.failures.len() > SHOWN {
            say!("  and more, which --json lists");
        }
        Ok(Done::Fully)
    }
}
