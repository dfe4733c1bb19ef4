use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use tracing::info;

use super::output::{self, or_dash, say};
use super::terminal::show_progress;
use super::{Done, flags};
use crate::config::Home;
use crate::problem::Scenario;
use crate::release::{self, Created, Folder, Format, Release};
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
        after_help = "Example:\n  contestbench release export v2..v3 --format livecodebench --out new.jsonl"
    )]
    Export {
        /// latest, v3, v2..v3, a folder, an archive or a LiveCodeBench file
        #[arg(value_name = "R")]
        release: String,
        /// What to write
        #[arg(long, value_name = "F")]
        format: Format,
        /// Whose items to take [default: generation; for an archive, every scenario]
        #[arg(long, value_name = "S", ignore_case = true)]
        scenario: Option<Scenario>,
        /// Where to write it
        #[arg(long, value_name = "PATH")]
        out: PathBuf,
        #[command(flatten)]
        selection: flags::Graded,
    },
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        match self {
            Self::Create(problems) => print_created(
                &release::create(home, &problems.selection()?, &show_progress)?
                    .context(NOTHING_TO_RELEASE)?,
            )?,
            Self::List { json } => return list(home, json),
            Self::Verify { release } => {
                let folder = Folder::find(home, &release)?;
                folder.verify(&show_progress)?;
                say!(
                    "{} is whole: {}, digest {}",
                    folder.name(),
                    counted(folder.manifest.files.len(), "file"),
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
                    return output::json(&diff).map(|()| Done::Fully);
                }
                let lists = [
                    ("added", &diff.added),
                    ("withdrawn", &diff.withdrawn),
                    ("corrected", &diff.corrected),
                ];
                for (what, change) in lists
                    .iter()
                    .flat_map(|(what, changes)| changes.iter().map(move |change| (what, change)))
                {
                    say!("{what} {}: {}", change.id, change.why);
                }
                let counts = lists
                    .map(|(what, changes)| format!("{} {what}", changes.len()))
                    .join(", ");
                say!(
                    "problems: {counts}; derived items: {} added, {} withdrawn, {} corrected",
                    diff.items_added,
                    diff.items_withdrawn,
                    diff.items_corrected
                );
            }
            Self::Export {
                release,
                format,
                scenario,
                out,
                selection,
            } => {
                let selection = selection.selection(scenario.unwrap_or_default())?;
                let rows = release::export(
                    &Release::open(home, &release)?,
                    &selection,
                    scenario,
                    format,
                    &out,
                    &show_progress,
                )?;
                info!("wrote {} to {}", counted(rows, "row"), out.display());
            }
        }
        Ok(Done::Fully)
    }
}

pub fn print_created(
    Created {
        name,
        is_new,
        counts,
        ..
    }: &Created,
) -> Result<()> {
    let what = if *is_new {
        format!("released {name}")
    } else {
        format!("nothing has changed since {name}")
    };
    let (problems, tests) = (
        counted(counts.problems, "problem"),
        counted(counts.tests, "test"),
    );
    say!(
        "{what}: {problems} ({} with examples only), {tests}, {}, {} left out",
        counts.examples_only,
        counted(counts.execution + counts.output_prediction, "derived item"),
        counts.left_out
    );
    Ok(())
}

fn list(home: &Home, json: bool) -> Result<Done> {
    let listing = release::list(home)?;
    let folders = listing.folders;
    if json {
        let row = |folder: &Folder| {
            let held = &folder.manifest;
            json!({ "name": folder.name(), "digest": held.digest, "counts": held.counts, "first_date": held.first_date, "last_date": held.last_date })
        };
        output::json(&folders.iter().map(row).collect::<Vec<_>>())?;
    } else if folders.is_empty() && listing.damaged == 0 {
        info!("{} has no releases", home.path().display());
    } else {
        let row = |folder: &Folder| {
            let (held, counts) = (&folder.manifest, &folder.manifest.counts);
            let numbers = [counts.problems, counts.examples_only, counts.tests]
                .map(|count| count.to_string());
            [
                &[folder.name()][..],
                &numbers,
                &[
                    or_dash(held.first_date),
                    or_dash(held.last_date),
                    held.digest.chars().take(12).collect(),
                ],
            ]
            .concat()
        };
        output::table(
            &[
                "release",
                "problems",
                "examples only",
                "tests",
                "from",
                "to",
                "digest",
            ],
            &folders.iter().map(row).collect::<Vec<_>>(),
        )?;
    }
    Ok(Done::with_failures(listing.damaged))
}
