use std::path::PathBuf;

use anyhow::Result;

use super::{Done, solutions};
use crate::catalog::Catalog;
use crate::home::Home;
use crate::sources::Sources;
use crate::store::Store;
use crate::testgen::official;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Attach official tests
    #[command(
        after_help = "Examples:\n  contestbench tests add ABC170/\n  contestbench tests add data.zip --problem 1873_A"
    )]
    Add {
        /// A folder or zip with in/ and out/, or N.in with N.out or N.ans; or JSON Lines of question_id, input and output
        path: PathBuf,
        /// The problem that they belong to [default: from the folders' names]
        #[arg(long, value_name = "ID")]
        problem: Option<String>,
    },
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        let (store, sources) = (Store::open(home)?, Sources::load(home)?);
        let catalog = Catalog::new(&store, &sources)?;
        match self {
            Self::Add { path, problem } => {
                solutions::print(&official::add(&catalog, &path, problem.as_deref())?, "test")
            }
        }
    }
}
