//! Fetches what the store lacks: the sites side by side, each on a thread and a rate limit of its own.

use anyhow::{Result, anyhow, bail};
use chrono::Utc;
use reqwest::StatusCode;
use tracing::info;

use super::client::{Client, Stop, refusal};
use super::mirror::Mirror;
use super::site::{self, Extras, Listing, Site};
use super::{ContestFilter, Report, SiteReport};
use crate::config::{Home, Source, Sources};
use crate::io::progress::{Observer, Step};
use crate::problem::{Contest, ContestEntry, Flag, Origin, Platform, Selection};
use crate::store::{Kind, Page, Store, StoreError};
use crate::text::{UsageError, counted, some_of};

/// The flags that override a source's settings.
#[derive(Clone, Default)]
pub struct FetchOptions {
    pub rate: Option<f64>,
    pub ignore_robots: Vec<Platform>,
    /// Also look for each problem's solutions and official tests.
    pub extras: bool,
}

impl FetchOptions {
    pub(super) fn client(&self, platform: Platform, source: &Source) -> Result<Client> {
        let mut source = source.clone();
        source.rate = self.rate.unwrap_or(source.rate);
        source.ignore_robots |= self.ignore_robots.contains(&platform);
        Client::new(platform, source)
    }
}

pub fn from_sites(
    home: &Home,
    sources: &Sources,
    wanted: &ContestFilter,
    options: &FetchOptions,
    observer: Observer,
) -> Result<Report> {
    let named = wanted.by_platform()?;
    let chosen = |platform: &Platform| match (named.is_empty(), &wanted.selection.platforms[..]) {
        (false, _) => named.contains_key(platform),
        (true, []) => sources.of(*platform).enabled,
        (true, platforms) => platforms.contains(platform),
    };
    let platforms: Vec<_> = Platform::all().filter(chosen).collect();
    if platforms.is_empty() {
        bail!(UsageError(
            "every source has `enabled = false`: name one with --platform".to_owned()
        ));
    }
    Store::open_for(home, Kind::Real)?;
    let crawl = |platform: Platform| {
        let source = sources.of(platform);
        let mut crawl = Crawl {
            platform,
            site: site::of(platform),
            client: options.client(platform, source)?,
            store: Store::open(home)?,
            tally: SiteReport::default(),
            was_page_refused: false,
        };
        let contests = crawl.run(source, &wanted.selection, named.get(&platform), observer);
        match contests.and_then(|ids| {
            if options.extras {
                crawl.extras(source, options, &ids, observer)
            } else {
                Ok(())
            }
        }) {
            Ok(()) => crawl.store.clear_failure(platform, "site")?,
            Err(error) if error.is::<StoreError>() => return Err(error),
            Err(error) => {
                crawl
                    .tally
                    .fail(&crawl.store, platform, "site", &error.context("stopped"))?
            }
        }
        Ok((
            platform,
            SiteReport {
                requests: crawl.client.requests,
                ..crawl.tally
            },
        ))
    };
    let sites = std::thread::scope(|scope| {
        let threads: Vec<_> = platforms
            .iter()
            .map(|platform| scope.spawn(|| crawl(*platform)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().map_err(|_| anyhow!("a collector crashed"))?)
            .collect::<Result<_>>()
    })?;
    Ok(Report {
        sites,
        unreadable: Vec::new(),
    })
}

struct Crawl {
    platform: Platform,
    site: &'static dyn Site,
    client: Client,
    store: Store,
    tally: SiteReport,
    /// The site has refused a problem's page that a person could save from a browser.
    was_page_refused: bool,
}

impl Crawl {
    /// Gives the ids of the contests that it went through.
    fn run(
        &mut self,
        source: &Source,
        selection: &Selection,
        named: Option<&Vec<String>>,
        observer: Observer,
    ) -> Result<Vec<String>> {
        let since = selection
            .since
            .or(named.is_none().then_some(source.contests.since));
        let window = Selection {
            since,
            ..selection.clone()
        };
        let listing = self
            .site
            .list(&mut self.client, since.filter(|_| named.is_none()))?;
        // All of it is kept: ratings arrive days after a round, and pages saved later need the dates.
        self.store
            .put_listing(self.platform, &listing.contests, &listing.entries, None)?;
        let ids = named.cloned().unwrap_or_else(|| {
            let taken = |c: &&Contest| {
                source.contests.takes(c) && window.has_date(c.start) && c.is_over(Utc::now())
            };
            let mut contests: Vec<_> = listing.contests.iter().filter(taken).collect();
            // Fresh problems matter most, should the site stop us.
            contests.sort_by_key(|contest| (std::cmp::Reverse(contest.start), &contest.id));
            contests.dedup_by_key(|contest| &contest.id);
            contests
                .into_iter()
                .map(|contest| contest.id.clone())
                .collect()
        });
        info!("{}: {}", self.platform, counted(ids.len(), "contest"));
        let outcome = self.contests(&ids, &listing, &window, named.is_some(), observer);
        if self.was_page_refused {
            self.list_pages_to_save(&ids, &listing)?;
        }
        outcome?;

        let empty = &self.tally.contests_without_problems;
        if !empty.is_empty() && named.is_none() {
            info!(
                "{}: no problems are listed yet for {}: {}",
                self.platform,
                counted(empty.len(), "contest"),
                some_of(empty)
            );
        }
        Ok(ids)
    }

    fn contests(
        &mut self,
        ids: &[String],
        listing: &Listing,
        window: &Selection,
        are_named: bool,
        observer: Observer,
    ) -> Result<()> {
        let mut progress = Step::start(observer, self.platform, Some(ids.len()));
        for id in ids {
            let subject = format!("contest {id}");
            match self.entries(id, listing, window) {
                Ok(Some(entries)) if entries.is_empty() => {
                    self.tally.contests_without_problems.push(id.clone());
                    if are_named {
                        self.fail(&subject, anyhow!("the site lists no problems for it"))?;
                    }
                }
                Ok(entries) => {
                    self.tally.contests += 1;
                    self.store.clear_failure(self.platform, &subject)?;
                    for entry in entries.into_iter().flatten() {
                        self.problem(&entry)?;
                    }
                }
                Err(error) => self.fail(&subject, error)?,
            }
            progress.advance();
        }
        Ok(())
    }

    /// Makes no request. It also covers the contests that the run never reached, where the listing has their problems.
    fn list_pages_to_save(&mut self, ids: &[String], listing: &Listing) -> Result<()> {
        for id in ids {
            let entries = self.store.entries(id)?;
            if listing.entries.iter().any(|entry| entry.contest == *id) {
                self.store
                    .put_listing(self.platform, &[], &entries, Some(id))?;
            } else if entries.is_empty()
                && !listing.entries.is_empty()
                && !self.tally.contests_without_problems.contains(id)
            {
                self.tally.contests_without_problems.push(id.clone());
            }
            for entry in entries {
                let address = format!("{}{}", self.platform.site(), entry.path);
                if !self.store.is_collected(&entry.problem)? {
                    self.tally.pages_to_save.push(address);
                }
            }
        }
        Ok(())
    }

    /// Comes after every statement, because a statement matters more should the site stop us.
    fn extras(
        &mut self,
        source: &Source,
        options: &FetchOptions,
        contests: &[String],
        observer: Observer,
    ) -> Result<()> {
        let from_site = source.solutions && (source.use_cookie || !self.site.needs_login());
        if from_site && source.use_cookie {
            self.client.log_in()?;
        }
        let mut mirror = Mirror::of(self.platform, source, options)?;
        let entries = contests
            .iter()
            .map(|id| self.store.entries(id))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        let mut progress = Step::start(
            observer,
            format_args!("{} extras", self.platform),
            Some(entries.len()),
        );
        for entry in entries.iter().inspect(|_| progress.advance()) {
            if self
                .store
                .collected(&entry.problem)?
                .is_none_or(|(_, content)| {
                    !content
                        .flags
                        .iter()
                        .all(|flag| *flag == Flag::SeveralAnswers)
                })
            {
                continue;
            }
            if from_site {
                self.seek(entry, "solutions", |crawl| {
                    crawl.site.extras(&mut crawl.client, entry)
                })?;
            }
            if let Some(mirror) = &mut mirror {
                self.seek(entry, "mirrored tests", |_| {
                    Ok(Extras {
                        tests: mirror.tests(entry)?,
                        solutions: Vec::new(),
                    })
                })?;
            }
        }
        Ok(())
    }

    fn seek(
        &mut self,
        entry: &ContestEntry,
        what: &str,
        fetch: impl FnOnce(&mut Self) -> Result<Extras>,
    ) -> Result<()> {
        let (id, subject) = (&entry.problem, format!("{what} for {}", entry.problem));
        if !self.store.is_worth_seeking(id, what)? {
            return Ok(());
        }
        let extras = match fetch(self) {
            Err(error) if refusal(&error) != Some(StatusCode::NOT_FOUND) => {
                return self.fail(&subject, error);
            }
            extras => extras.unwrap_or_default(),
        };
        let found = extras.solutions.len() + extras.tests.len() > 0;
        self.tally.solutions += self.store.add_solutions(id, &extras.solutions)?;
        self.tally.tests += self.store.add_tests(id, Origin::Official, extras.tests)?;
        self.store.clear_failure(self.platform, &subject)?;
        Ok(self.store.put_sought(id, what, found)?)
    }

    /// The contest's problems, or `None` if the store has them all.
    fn entries(
        &mut self,
        id: &str,
        listing: &Listing,
        window: &Selection,
    ) -> Result<Option<Vec<ContestEntry>>> {
        let mut entries: Vec<_> = listing
            .entries
            .iter()
            .filter(|entry| entry.contest == id)
            .cloned()
            .collect();
        if entries.is_empty() && self.store.has_all_of(self.platform, id)? {
            self.tally.unchanged += self.store.count_entries(self.platform, id)?;
            return Ok(None);
        }
        let mut contest = listing
            .contests
            .iter()
            .find(|contest| contest.id == id)
            .cloned();
        if entries.is_empty() {
            let facts = self.site.contest(&mut self.client, id)?;
            (entries, contest) = (facts.entries, contest.or(facts.contests.into_iter().next()));
        }
        let Some(contest) = contest else {
            bail!("the site lists no such contest")
        };
        if !contest.is_over(Utc::now()) {
            bail!("it is not over yet");
        }
        if !window.has_date(contest.start) {
            bail!(
                "it was held on {}, outside --since and --until",
                contest.start.date_naive()
            );
        }
        let mut lenders: Vec<_> = entries
            .iter()
            .filter_map(|entry| entry.borrowed_from.as_ref())
            .collect();
        lenders.sort();
        lenders.dedup();
        lenders
            .into_iter()
            .try_for_each(|lender| self.date_lender(lender))?;
        self.store.put_listing(
            self.platform,
            &[contest],
            &entries,
            Some(id).filter(|_| !entries.is_empty()),
        )?;
        Ok(Some(entries))
    }

    /// Records the listing of a contest that problems were borrowed from, since it dates them.
    fn date_lender(&mut self, id: &str) -> Result<()> {
        if self.store.count_entries(self.platform, id)? > 0 {
            return Ok(());
        }
        match self.site.contest(&mut self.client, id) {
            Ok(facts) => {
                Ok(self
                    .store
                    .put_listing(self.platform, &facts.contests, &facts.entries, None)?)
            }
            // An id only hints at its contest.
            Err(error) if refusal(&error) == Some(StatusCode::NOT_FOUND) => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn problem(&mut self, entry: &ContestEntry) -> Result<()> {
        if self.store.is_collected(&entry.problem)? {
            self.tally.unchanged += 1;
            return Ok(());
        }
        let request = self.site.request(entry);
        let url = match request.body {
            Some(_) => format!("{} for {}", self.client.url(&request), entry.path),
            None => self.client.url(&request),
        };
        match self.client.fetch(&request) {
            Ok(body) => self.tally.keep(
                &self.store,
                self.platform,
                Page {
                    id: entry.problem.clone(),
                    url,
                    body,
                },
            ),
            Err(error) => {
                let is_refusal =
                    error.is::<Stop>() || refusal(&error) == Some(StatusCode::FORBIDDEN);
                // LeetCode's statement comes by a POST, which has no address to open in a browser.
                self.was_page_refused |= is_refusal && request.body.is_none();
                self.fail(entry.problem.as_str(), error)
            }
        }
    }

    /// Records one item's failure, unless it is of a kind that ends the site's run.
    fn fail(&mut self, subject: &str, error: anyhow::Error) -> Result<()> {
        if error.is::<Stop>() || error.is::<StoreError>() {
            return Err(error);
        }
        self.tally.fail(&self.store, self.platform, subject, &error)
    }
}
