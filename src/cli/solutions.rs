use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::Done;
use super::output::{self, say};
use crate::home::Home;
use crate::problem::{Author, Solution};
use crate::store::Store;
use crate::testgen::{Added, solutions};
use crate::util::counted;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add programs that are said to be right. Each counts once it passes its problem's known tests
    #[command(after_help = "Example:\n  contestbench solutions add solutions/ --author person")]
    Add {
        /// A folder of ID.py, ID.cpp or ID/ANY.py files, or JSON Lines of question_id and code_list
        path: PathBuf,
        /// Who wrote them
        #[arg(long, default_value = "unknown")]
        author: Author,
    },
    /// One problem's solutions
    List {
        /// The problem's id
        id: String,
        /// Print JSON, with the code
        #[arg(long)]
        json: bool,
    },
    /// Remove a solution that is wrong. The next `tests build` does without it
    #[command(after_help = "Example:\n  contestbench solutions remove abc321_d 5f0c2a91d3b7")]
    Remove {
        /// The problem's id
        id: String,
        /// As `solutions list` prints it
        digest: String,
    },
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        let store = Store::open(home)?;
        match self {
            Self::Add { path, author } => {
                return print(&solutions::add(&store, &path, author)?, "solution");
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
        }
        Ok(Done::Fully)
    }
}

fn list(store: &Store, id: &str, json: bool) -> Result<()> {
    let (held, verified) = (
        store.solutions(id)?,
        store
            .build(id)?
            .map(|(build, _)| build.verified)
            .unwrap_or_default(),
    );
    ensure!(!held.is_empty(), "the store has no solution for {id}");
    let row = |held: &Solution| {
        json!({
            "digest": held.digest()[..12], "language": held.language, "author": held.author, "verified": verified.contains(&held.digest()),
            "wrong": held.wrong, "origin": held.origin, "link": held.link, "code": held.code,
        })
    };
    let (rows, header): (Vec<_>, _) = (
        held.iter().map(row).collect(),
        [
            "digest", "language", "author", "verified", "wrong", "origin", "link",
        ],
    );
    if json {
        return output::json(&rows);
    }
    let cell = |value: &Value| {
        value
            .as_bool()
            .map(|truth| truth.to_string())
            .unwrap_or_else(|| output::or_dash(value.as_str()))
    };
    output::table(
        &header,
        &rows
            .iter()
            .map(|row| header.map(|name| cell(&row[name])).into())
            .collect::<Vec<_>>(),
    )
}

pub fn print(added: &Added, noun: &str) -> Result<Done> {
    let (new, problems) = (
        counted(added.added, noun),
        counted(added.problems.len(), "problem"),
    );
    say!(
        "{new} added for {problems}, {} known already, {} failed",
        added.known,
        added.failures.len()
    );
    Ok(Done::with_failures(added.failures.len()))
}
