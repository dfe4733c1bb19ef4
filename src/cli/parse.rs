use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Done, output, show};
use crate::collect;
use crate::io::input;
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
        let problems = collect::parse(self.platform, &input::read_text(&self.file)?)
            .context(self.file.display().to_string())?;
        match &problems[..] {
            [only] if self.json => output::json(only)?,
            several if self.json => output::json(&several)?,
            all => all
                .iter()
                .try_for_each(|content| show::print(content, Vec::new()))?,
        }
        Ok(Done::Fully)
    }
}
