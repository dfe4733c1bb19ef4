use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use tracing::info;

use super::Done;
use super::output::{self, say};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::problem::{Author, Platform, ProblemId};
use crate::solutions::{self, Options};
use crate::store::{Added, Kind, Store};
use crate::text::{counted, regex};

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
        // A source can be followed before anything is collected, so that the first `refresh` already uses it.
        let starts_following = matches!(self, Self::Add { follow: true, .. });
        let store = if starts_following && !home.store().exists() {
            Store::open_for(home, Kind::Real)?
        } else {
            Store::open(home)?
        };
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

                let catalog = Catalog::open(home)?;
                return print(
                    &solutions::add(home, &catalog, &path, &options)?,
                    "solution",
                );
            }
            Self::List { id, json } => list(&store, &id, json)?,
            Self::Remove { id, digest } => {
                let mut named = store.solutions(&id)?;
                named
                    .retain(|solution| digest.len() >= 8 && solution.digest().starts_with(&digest));
                let [solution] = &named[..] else {
                    bail!("{id} has no solution {digest}: see `solutions list {id}`")
                };
                store.remove_solution(&id, solution)?;
                say!("removed a solution of {id}, from {}", solution.origin);
            }
            Self::Sources { json } => list_sources(&store, json)?,
            Self::Drop {
                source,
                keep_solutions,
            } => {
                let mut repository = solutions::named_source(&store, &source)?;
                if keep_solutions {
                    repository.follow = false;
                    repository.failure = None;
                    store.put_repository(&repository)?;
                    say!(
                        "{} is no longer followed, and its solutions stay",
                        repository.address
                    );
                } else {
                    let count = solutions::drop_source(home, &store, &repository)?;
                    say!(
                        "dropped {} with {}",
                        repository.address,
                        counted(count, "solution")
                    );
                }
            }
        }
        Ok(Done::Fully)
    }
}

fn list(store: &Store, id: &ProblemId, json: bool) -> Result<()> {
    let solutions = store.solutions(id)?;
    ensure!(!solutions.is_empty(), "the store has no solution for {id}");
    let build = store
        .build(id)?
        .map(|stored| stored.build)
        .unwrap_or_default();

    let mut rows = Vec::new();
    for solution in &solutions {
        let digest = solution.digest();
        let provenance = solution.provenance.as_ref();
        let rejection = build.rejection_of(solution);
        rows.push(json!({
            "digest": digest[..12],
            "language": solution.language,
            "author": solution.author,
            "verified": build.verified.contains(&digest),
            "wrong": solution.wrong,
            "origin": solution.origin,
            "link": solution.link,
            "repository": provenance.map(|place| &place.repository.address),
            "commit": provenance.map(|place| &place.commit),
            "path": provenance.map(|place| &place.path),
            "licence": provenance.map(|place| &place.repository.licence),
            "rejected": rejection.map(|rejection| &rejection.cause),
            "code": solution.code,
        }));
    }
    if json {
        return output::json(&rows);
    }
    print_fields(
        &[
            "digest", "language", "author", "verified", "wrong", "origin", "link", "path",
            "licence", "rejected",
        ],
        &rows,
    )
}

fn list_sources(store: &Store, json: bool) -> Result<()> {
    let mut rows = Vec::new();
    for repository in store.repositories()? {
        let (solutions, problems) = store.count_repository_files(&repository.address)?;
        rows.push(json!({
            "address": repository.address,
            "follow": repository.follow,
            "platform": repository.platform,
            "licence": repository.licence,
            "republished": repository.may_be_republished(),
            "solutions": solutions,
            "problems": problems,
            "commit": repository.commit,
            "failure": repository.failure,
            "passed_over": repository.passed_over,
        }));
    }
    if json {
        return output::json(&rows);
    }
    if rows.is_empty() {
        info!("no repository or folder has been added; see `solutions add --help`");
        return Ok(());
    }
    print_fields(
        &[
            "address",
            "follow",
            "licence",
            "republished",
            "solutions",
            "problems",
            "commit",
            "failure",
        ],
        &rows,
    )
}

/// A table of the named fields of JSON rows.
fn print_fields(names: &[&str], rows: &[Value]) -> Result<()> {
    let cell = |value: &Value| match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let cells: Vec<Vec<String>> = rows
        .iter()
        .map(|row| names.iter().map(|name| cell(&row[name])).collect())
        .collect();
    output::table(names, &cells)
}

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
