//! `collect`: brings problems into the store. `refresh` shares its flags and its output.

use std::path::PathBuf;

use anyhow::Result;

use super::output::{self, say};
use super::terminal::show_progress;
use super::{Done, flags};
use crate::collect::{self, ContestFilter, FetchOptions, Input, Report, Request};
use crate::config::{Home, RATES};
use crate::problem::Platform;
use crate::text::counted;

/// How many pages to save are listed. This is about two months of Codeforces rounds.
const ADDRESSES_SHOWN: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench collect --platform atcoder --since 2025-01-01
  contestbench collect --contest abc321 --contest 2051
  contestbench collect --from saved-pages/")]
pub struct Args {
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    collecting: Collecting,
}

#[derive(clap::Args)]
pub struct Collecting {
    /// Only this contest, whatever the sources' filters say; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    contest: Vec<String>,
    /// Requests a second to each site [default: 0.5]
    #[arg(long, value_name = "PER_SECOND", value_parser = rate)]
    rate: Option<f64>,
    /// Go on although this platform's robots.txt bars the collector; may be repeated
    #[arg(long, value_name = "P", value_delimiter = ',', ignore_case = true)]
    ignore_robots: Vec<Platform>,
    /// Read pages saved from a browser, or a HAR file, and fetch nothing
    #[arg(long, value_name = "PATH", conflicts_with_all = ["rate", "ignore_robots"])]
    from: Option<PathBuf>,
    /// Parse the kept replies again, and fetch nothing
    #[arg(long, conflicts_with_all = ["rate", "ignore_robots", "from"])]
    reparse: bool,
    #[command(flatten)]
    window: flags::Window,
}

fn rate(text: &str) -> Result<f64> {
    let rate = text.parse()?;
    anyhow::ensure!(
        RATES.contains(&rate),
        "it must be from {} to {}",
        RATES.start(),
        RATES.end()
    );
    Ok(rate)
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let report = collect::collect(home, &self.collecting.request(false)?, &show_progress)?;
        if self.json {
            output::json(&report)?;
        } else {
            print(&report)?;
        }
        anyhow::ensure!(!report.is_fruitless(), "nothing could be collected");
        Ok(Done::with_failures(report.failures()))
    }
}

impl Collecting {
    /// With `extras`, the sites are also asked for solutions and official tests.
    pub fn request(&self, extras: bool) -> Result<Request> {
        let from = match &self.from {
            Some(path) => Input::SavedPages(path.clone()),
            None if self.reparse => Input::Store,
            None => Input::Sites(FetchOptions {
                rate: self.rate,
                ignore_robots: self.ignore_robots.clone(),
                extras,
            }),
        };
        let contests = self
            .contest
            .iter()
            .map(|id| id.trim().to_lowercase())
            .collect();
        Ok(Request {
            from,
            filter: ContestFilter {
                selection: self.window.selection()?,
                contests,
            },
        })
    }
}

pub fn print(report: &Report) -> Result<()> {
    for (platform, site) in &report.sites {
        say!(
            "{platform}: {}, {} new or changed, {} unchanged, {} failed, {}",
            counted(site.contests, "contest"),
            counted(site.stored, "problem"),
            site.unchanged,
            site.failures.len(),
            counted(site.requests, "request")
        );
        if site.solutions + site.tests > 0 {
            say!(
                "{platform}: {} and {}",
                counted(site.solutions, "new solution"),
                counted(site.tests, "official test")
            );
        }
    }
    print_pages_to_save(report)
}

pub fn print_pages_to_save(report: &Report) -> Result<()> {
    for (platform, site) in &report.sites {
        let pages = &site.pages_to_save;
        if pages.is_empty() {
            continue;
        }
        say!(
            "{platform} refused its problem pages, and its listings are kept. Save {} from a browser into a folder, and run `contestbench collect --from FOLDER`:",
            counted(pages.len(), "page")
        );
        for address in pages.iter().take(ADDRESSES_SHOWN) {
            say!("  {address}");
        }
        if pages.len() > ADDRESSES_SHOWN {
            say!("  and older ones, which --json and `status --problems` list");
        }
    }
    Ok(())
}
