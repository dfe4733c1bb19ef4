//! `solutions`: adds, lists and removes reference solutions and their sources.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::Value;
use tracing::info;

use super::Done;
use super::output::{self, say};
use crate::config::Home;
use crate::problem::{Author, Platform, ProblemId};
use crate::solutions::{self, Options};
use crate::store::Added;
use crate::text::{counted, regex};

/// The fields of the JSON output that the tables show.
const SOLUTION_COLUMNS: &[&str] = &[
    "digest", "language", "author", "verified", "wrong", "origin", "link", "path", "licence",
    "rejected",
];
const SOURCE_COLUMNS: &[&str] = &[
    "address",
    "follow",
    "licence",
    "republished",
    "solutions",
    "problems",
    "commit",
    "failure",
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add programs that are said to be right. Each counts once it passes its problem's known tests
    #[command(after_help = "Examples:
  contestbench solutions add https://github.com/kamyu104/LeetCode-Solutions --follow
  contestbench solutions add solutions/ --author person")]
    Add {
        /// A git URL, a folder of .py and .cpp files in any usual layout, or JSON Lines of question_id and code_list
        #[arg(value_name = "PATH_OR_URL")]
        path: PathBuf,
        /// Match its paths only to this platform's problems
        #[arg(long, value_name = "P", ignore_case = true)]
        platform: Option<Platform>,
        /// Its licence, or `none` [default: from its licence file]
        #[arg(long, alias = "license", value_name = "SPDX", value_parser = licence_identifier)]
        licence: Option<String>,
        /// Take what is new in it at every `refresh`
        #[arg(long)]
        follow: bool,
        /// Who wrote them [default: unknown]
        #[arg(long)]
        author: Option<Author>,
    },
    /// One problem's solutions
    List {
        /// The problem's id
        id: ProblemId,
        /// Print JSON, with the code
        #[arg(long)]
        json: bool,
    },
    /// Remove a solution that is wrong. The next `tests build` does without it
    #[command(after_help = "Example:\n  contestbench solutions remove abc321_d 5f0c2a91d3b7")]
    Remove {
        /// The problem's id
        id: ProblemId,
        /// As `solutions list` prints it
        digest: String,
    },
    /// The repositories and folders that were added
    Sources {
        /// Print JSON, with the files that were passed over
        #[arg(long)]
        json: bool,
    },
    /// Remove a repository or folder, with its solutions
    #[command(
        after_help = "Example:\n  contestbench solutions drop https://github.com/kamyu104/LeetCode-Solutions"
    )]
    Drop {
        /// As `solutions sources` prints it
        #[arg(value_name = "PATH_OR_URL")]
        source: String,
        /// Only stop following it
        #[arg(long)]
        keep_solutions: bool,
    },
}

fn licence_identifier(text: &str) -> Result<String> {
    ensure!(
        regex!(r"^[A-Za-z0-9][A-Za-z0-9.+-]*$").is_match(text),
        "write one SPDX identifier, such as MIT or CC-BY-4.0, or `none`"
    );
    Ok(text.to_owned())
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        match self {
            Self::Add {
                path,
                platform,
                licence,
                follow,
                author,
            } => {
                let options = Options {
                    platform,
                    licence,
                    author,
                    follow,
                };
                let added = solutions::add_to_home(home, &path, &options)?;
                return print(&added, "solution");
            }
            Self::List { id, json } => list(home, &id, json)?,
            Self::Remove { id, digest } => {
                let removed = solutions::remove(home, &id, &digest)?;
                say!("removed a solution of {id}, from {}", removed.origin);
            }
            Self::Sources { json } => list_sources(home, json)?,
            Self::Drop {
                source,
                keep_solutions: true,
            } => {
                let address = solutions::unfollow(home, &source)?;
                say!("{address} is no longer followed, and its solutions stay");
            }
            Self::Drop {
                source,
                keep_solutions: false,
            } => {
                let dropped = solutions::drop_source(home, &source)?;
                say!(
                    "dropped {} with {}",
                    dropped.address,
                    counted(dropped.solutions, "solution")
                );
            }
        }
        Ok(Done::Fully)
    }
}

fn list(home: &Home, id: &ProblemId, json: bool) -> Result<()> {
    let solutions = solutions::list(home, id)?;
    if json {
        return output::json(&solutions);
    }
    print_fields(SOLUTION_COLUMNS, &solutions)
}

fn list_sources(home: &Home, json: bool) -> Result<()> {
    let sources = solutions::list_sources(home)?;
    if json {
        return output::json(&sources);
    }
    if sources.is_empty() {
        info!("no repository or folder has been added; see `solutions add --help`");
        return Ok(());
    }
    print_fields(SOURCE_COLUMNS, &sources)
}

/// Prints a table of the named fields, spelled as they are in JSON.
fn print_fields(names: &[&str], records: &[impl Serialize]) -> Result<()> {
    let mut rows = Vec::new();
    for record in records {
        let fields = serde_json::to_value(record)?;
        rows.push(names.iter().map(|name| cell(&fields[name])).collect());
    }
    output::table(names, &rows)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Prints how many solutions or tests were added. `noun` says which.
pub fn print(added: &Added, noun: &str) -> Result<Done> {
    say!(
        "{} added for {}, {} known already, {} failed",
        counted(added.added, noun),
        counted(added.problems.len(), "problem"),
        added.known,
        added.failures.len()
    );
    Ok(Done::with_failures(added.failures.len()))
}
