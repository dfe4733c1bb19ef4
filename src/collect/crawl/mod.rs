//! Fetches what the store lacks from the sites. Each site has a thread and a rate limit of its own.
//!
//! A [`Crawl`] is one site's run. It first fetches listings and statements (`statements.rs`), and then, if
//! [`FetchOptions`] asks for them, solutions and official tests (`extras.rs`). Everything is stored as it arrives and
//! counted in a [`SiteReport`]. When one contest or problem fails, that is recorded and the run goes on. A [`Stop`]
//! ends that site's run, and a failure of the store fails the whole collection.

mod extras;
mod statements;

use anyhow::{Result, anyhow, bail};

use super::client::{Client, Stop};
use super::filter::NamedContests;
use super::site::{self, Site};
use super::{ContestFilter, Report, SiteReport};
use crate::config::{Home, Source, Sources};
use crate::io::progress::Observer;
use crate::problem::{Platform, Selection};
use crate::store::{Kind, Store, StoreError};
use crate::text::{Setting, UsageError};

/// The subject under which the store records a failure that ended a site's run.
const WHOLE_SITE: &str = "site";

/// Settings for one run, which override those of the sources.
#[derive(Clone, Default)]
pub struct FetchOptions {
    /// Requests a second.
    pub rate: Option<f64>,
    /// The sites whose robots.txt the operator has chosen to disregard.
    pub ignore_robots: Vec<Platform>,
    /// Also look for each problem's solutions and official tests.
    pub extras: bool,
}

impl FetchOptions {
    pub(super) fn client(&self, platform: Platform, source: &Source) -> Result<Client> {
        let mut source = source.clone();
        if let Some(rate) = self.rate {
            source.rate = rate;
        }
        if self.ignore_robots.contains(&platform) {
            source.ignore_robots = true;
        }
        Client::new(platform, source)
    }
}

/// Collects from every chosen site at once, and creates the store if there is none.
pub fn from_sites(
    home: &Home,
    sources: &Sources,
    filter: &ContestFilter,
    options: &FetchOptions,
    observer: Observer,
) -> Result<Report> {
    let named = filter.by_platform()?;
    let platforms = chosen_platforms(sources, &filter.selection, &named)?;
    Store::open_for(home, Kind::Real)?;

    let crawl_site = |platform: Platform| {
        let source = sources.of(platform);
        let crawl = Crawl {
            platform,
            site: site::of(platform),
            source,
            options,
            observer,
            client: options.client(platform, source)?,
            store: Store::open(home)?,
            report: SiteReport::default(),
            was_page_refused: false,
        };
        crawl.run(&filter.selection, named.get(&platform).map(Vec::as_slice))
    };
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for platform in &platforms {
            threads.push(scope.spawn(|| crawl_site(*platform)));
        }
        let mut report = Report::default();
        for (platform, thread) in platforms.iter().zip(threads) {
            let outcome = thread.join().map_err(|_| anyhow!("a collector crashed"))?;
            report.sites.insert(*platform, outcome?);
        }
        Ok(report)
    })
}

/// The platforms of the named contests, or else the selected platforms, or else those that are enabled.
fn chosen_platforms(
    sources: &Sources,
    selection: &Selection,
    named: &NamedContests,
) -> Result<Vec<Platform>> {
    let is_chosen = |platform: &Platform| {
        if !named.is_empty() {
            named.contains_key(platform)
        } else if !selection.platforms.is_empty() {
            selection.platforms.contains(platform)
        } else {
            sources.of(*platform).enabled
        }
    };
    let platforms: Vec<Platform> = Platform::all().filter(is_chosen).collect();
    if platforms.is_empty() {
        bail!(UsageError(format!(
            "every source has `enabled = false`: name one with {}",
            Setting("platform")
        )));
    }
    Ok(platforms)
}

/// One site's run.
struct Crawl<'a> {
    platform: Platform,
    site: &'static dyn Site,
    source: &'a Source,
    options: &'a FetchOptions,
    observer: Observer<'a>,
    client: Client,
    store: Store,
    report: SiteReport,
    /// The site has refused a problem's page that a person could save from a browser.
    was_page_refused: bool,
}

impl Crawl<'_> {
    /// `named` holds the ids of the contests that the operator named, if any. Only a failure of the store is an error.
    fn run(mut self, selection: &Selection, named: Option<&[String]>) -> Result<SiteReport> {
        match self.fetch_everything(selection, named) {
            Ok(()) => self.store.clear_failure(self.platform, WHOLE_SITE)?,
            Err(error) if error.is::<StoreError>() => return Err(error),
            Err(error) => {
                let error = error.context("stopped");
                self.report
                    .record_failure(&self.store, self.platform, WHOLE_SITE, &error)?;
            }
        }
        self.report.requests = self.client.requests;
        Ok(self.report)
    }

    /// Every statement comes before any extras, because statements matter more if the site stops us.
    fn fetch_everything(&mut self, selection: &Selection, named: Option<&[String]>) -> Result<()> {
        let contest_ids = self.fetch_statements(selection, named)?;
        if self.options.extras {
            self.fetch_extras(&contest_ids)?;
        }
        Ok(())
    }

    /// Records the failure of one contest or problem. An error that must end the site's run is passed on instead.
    fn record_failure(&mut self, subject: &str, error: anyhow::Error) -> Result<()> {
        if error.is::<Stop>() || error.is::<StoreError>() {
            return Err(error);
        }
        self.report
            .record_failure(&self.store, self.platform, subject, &error)
    }
}
