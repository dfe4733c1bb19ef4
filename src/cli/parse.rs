//! `parse`: shows what the collector reads from one saved page, without storing it.

use std::path::PathBuf;

use anyhow::Result;

use super::{Done, output, show};
use crate::collect;
use crate::problem::Platform;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  contestbench parse abc321_d.html --platform atcoder --json")]
pub struct Args {
    /// A problem page, or LeetCode's reply for a question
    file: PathBuf,
    /// The site that it is from
    #[arg(long, value_name = "P", ignore_case = true)]
    platform: Platform,
    /// Print JSON: one object, or a list for a page that holds several problems
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<Done> {
        let problems = collect::parse_file(self.platform, &self.file)?;
        if !self.json {
            for content in &problems {
                let facts_from_store = Vec::new();
                show::print(content, facts_from_store)?;
            }
        } else if let [only] = &problems[..] {
            output::json(only)?;
        } else {
            output::json(&problems)?;
        }
        Ok(Done::Fully)
    }
}
