//! `release`: creates, lists, verifies, compares and exports releases.

mod export;

use anyhow::{Context, Result};
use serde_json::json;
use tracing::info;

use super::output::{self, or_dash, say};
use super::terminal::show_progress;
use super::{Done, flags};
use crate::config::Home;
use crate::release::{self, Created, Diff, Folder, Release};
use crate::text::counted;

pub const NOTHING_TO_RELEASE: &str =
    "the store has no problem to release; `status` shows what it holds and lacks";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Freeze the store as the next release, unless nothing has changed
    Create(flags::Problems),
    /// The home's releases
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Check every file of a release against its manifest
    Verify {
        /// latest, a version such as v3, a folder or an archive
        #[arg(value_name = "R")]
        release: String,
    },
    /// What the second release adds, withdraws and corrects, and why
    #[command(after_help = "Example:\n  contestbench release diff v2 latest")]
    Diff {
        /// The earlier release
        #[arg(value_name = "R1")]
        before: String,
        /// The later one
        #[arg(value_name = "R2")]
        after: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a release for other tools
    #[command(
        after_help = "Examples:\n  contestbench release export v2..v3 --format livecodebench --out new.jsonl\n  contestbench release export latest --format parquet --split-at 2026-07-01 --out dataset"
    )]
    Export(export::Args),
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        match self {
            Self::Create(problems) => {
                let created = release::create(home, &problems.selection()?, &show_progress)?;
                print_created(&created.context(NOTHING_TO_RELEASE)?)?;
            }
            Self::List { json } => return list(home, json),
            Self::Verify { release } => {
                let folder = Folder::find(home, &release)?;
                folder.verify(&show_progress)?;
                let files = counted(folder.manifest.files.len(), "file");
                say!(
                    "{} is whole: {files}, digest {}",
                    folder.name(),
                    folder.manifest.digest
                );
            }
            Self::Diff {
                before,
                after,
                json,
            } => {
                let diff = release::diff(
                    &Release::open(home, &before)?,
                    &Release::open(home, &after)?,
                )?;
                if json {
                    output::json(&diff)?;
                } else {
                    print_diff(&diff)?;
                }
            }
            Self::Export(args) => args.run(home)?,
        }
        Ok(Done::Fully)
    }
}

pub fn print_created(created: &Created) -> Result<()> {
    let Created { name, counts, .. } = created;
    let heading = if created.is_new {
        format!("released {name}")
    } else {
        format!("nothing has changed since {name}")
    };
    say!(
        "{heading}: {} ({} with examples only), {}, {}, {} left out",
        counted(counts.problems, "problem"),
        counts.examples_only,
        counted(counts.tests, "test"),
        counted(counts.execution + counts.output_prediction, "derived item"),
        counts.left_out
    );
    Ok(())
}

fn print_diff(diff: &Diff) -> Result<()> {
    let mut counts = Vec::new();
    for (kind, changes) in [
        ("added", &diff.added),
        ("withdrawn", &diff.withdrawn),
        ("corrected", &diff.corrected),
    ] {
        for change in changes {
            say!("{kind} {}: {}", change.id, change.why);
        }
        counts.push(format!("{} {kind}", changes.len()));
    }
    say!(
        "problems: {}; derived items: {} added, {} withdrawn, {} corrected",
        counts.join(", "),
        diff.items_added,
        diff.items_withdrawn,
        diff.items_corrected
    );
    Ok(())
}

fn list(home: &Home, json: bool) -> Result<Done> {
    let listing = release::list(home)?;
    if json {
        let records: Vec<_> = listing.folders.iter().map(record_of).collect();
        output::json(&records)?;
    } else if listing.folders.is_empty() && listing.damaged == 0 {
        info!("{} has no releases", home.path().display());
    } else {
        let header = [
            "release",
            "problems",
            "examples only",
            "tests",
            "from",
            "to",
            "digest",
        ];
        let rows: Vec<_> = listing.folders.iter().map(row_of).collect();
        output::table(&header, &rows)?;
    }
    Ok(Done::with_failures(listing.damaged))
}

fn record_of(folder: &Folder) -> serde_json::Value {
    let manifest = &folder.manifest;
    json!({
        "name": folder.name(),
        "digest": manifest.digest,
        "counts": manifest.counts,
        "first_date": manifest.first_date,
        "last_date": manifest.last_date,
    })
}

fn row_of(folder: &Folder) -> Vec<String> {
    let manifest = &folder.manifest;
    vec![
        folder.name(),
        manifest.counts.problems.to_string(),
        manifest.counts.examples_only.to_string(),
        manifest.counts.tests.to_string(),
        or_dash(manifest.first_date),
        or_dash(manifest.last_date),
        format!("{:.12}", manifest.digest),
    ]
}
