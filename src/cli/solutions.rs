use std::path::PathBuf;

use anyhow::Result;

use super::Done;
use super::output::say;
use crate::home::Home;
use crate::problem::Author;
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
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        let Self::Add { path, author } = self;
        print(&solutions::add(&Store::open(home)?, &path, author)?, "solution")
    }
}

pub fn print(added: &Added, noun: &str) -> Result<Done> {
    let (new, problems) = (counted(added.added, noun), counted(added.problems.len(), "problem"));
    say!("{new} added for {problems}, {} known already, {} failed", added.known, added.failures.len());
    Ok(Done::with_failures(added.failures.len()))
}
