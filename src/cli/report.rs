//! The `report` command. It writes the leaderboard page.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use tracing::info;

use super::Done;
use super::results::ResultFlags;
use crate::config::Home;
use crate::report::{self, About, Request};
use crate::text::WebLink;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  contestbench report datasets/runs performances_generation_v6.json --out leaderboard.html\n  contestbench report datasets/runs --title 'Fresh problems' --data-url https://example.org/releases --out index.html"
)]
pub struct Args {
    /// Runs, *_eval_all.json and performances_*.json files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The HTML file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Only this model; may be repeated
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
    /// Include our runs' programs and failing tests. Publishing the page then publishes parts of hidden tests
    #[arg(long)]
    details: bool,
    /// The page's title
    #[arg(long, value_name = "TEXT", default_value = "contestbench leaderboard", value_parser = NonEmptyStringValueParser::new())]
    title: String,
    /// A link to your releases and runs
    #[arg(long, value_name = "URL")]
    data_url: Option<WebLink>,
    /// A link to what readers should cite
    #[arg(long, value_name = "URL")]
    citation_url: Option<WebLink>,
    /// A link to where readers can submit a model
    #[arg(long, value_name = "URL")]
    submit_url: Option<WebLink>,
    #[command(flatten)]
    results: ResultFlags,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let request = Request {
            paths: &self.paths,
            models: &self.model,
            details: self.details,
            about: About {
                title: self.title,
                data: self.data_url,
                citation: self.citation_url,
                submit: self.submit_url,
            },
            out: &self.out,
            options: self.results.options()?,
        };
        report::write(home, &request)?;
        info!("wrote {}", self.out.display());
        Ok(Done::Fully)
    }
}
