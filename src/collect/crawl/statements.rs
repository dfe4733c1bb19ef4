//! The first part of a [`Crawl`]: the site's listing, each contest's problems, and each problem's page.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, ensure};
use chrono::Utc;
use reqwest::StatusCode;
use tracing::info;

use super::Crawl;
use crate::collect::client::{Stop, is_not_found, refusal};
use crate::collect::site::Listing;
use crate::io::progress::Step;
use crate::problem::{Contest, ContestEntry, Selection};
use crate::store::Page;
use crate::text::{Setting, counted, some_of};

/// The contests that a run goes through.
struct Plan {
    /// In the order in which they are fetched.
    contest_ids: Vec<String>,
    /// Whether the operator named them, as opposed to our choosing them from the listing.
    are_named: bool,
    /// The dates between which a contest must have been held.
    window: Selection,
    listing: Listing,
}

/// What is known of one contest's problems.
enum ContestProblems {
    /// The store has them all, so the site was not asked.
    AllCollected,
    NoneListed,
    Listed(Vec<ContestEntry>),
}

impl Crawl<'_> {
    /// Returns the ids of the contests that it went through.
    pub(super) fn fetch_statements(
        &mut self,
        selection: &Selection,
        named: Option<&[String]>,
    ) -> Result<Vec<String>> {
        let plan = self.plan(selection, named)?;
        info!(
            "{}: {}",
            self.platform,
            counted(plan.contest_ids.len(), "contest")
        );

        // The pages to save are listed even when the site has stopped us, since that is when they are needed.
        let outcome = self.fetch_contests(&plan);
        if self.was_page_refused {
            self.list_pages_to_save(&plan)?;
        }
        outcome?;

        let without_problems = &self.report.contests_without_problems;
        if !without_problems.is_empty() && !plan.are_named {
            info!(
                "{}: no problems are listed yet for {}: {}",
                self.platform,
                counted(without_problems.len(), "contest"),
                some_of(without_problems)
            );
        }
        Ok(plan.contest_ids)
    }

    /// Fetches and stores the site's listing, and chooses the contests.
    fn plan(&mut self, selection: &Selection, named: Option<&[String]>) -> Result<Plan> {
        let mut window = selection.clone();
        let listing = if named.is_some() {
            self.site.list(&mut self.client, None)?
        } else {
            window.since = selection.since.or(Some(self.source.contests.since));
            self.site.list(&mut self.client, window.since)?
        };
        // All of it is kept: ratings arrive days after a round, and pages saved later need the dates.
        self.store
            .put_listing(self.platform, &listing.contests, &listing.entries, None)?;

        let contest_ids = match named {
            Some(ids) => ids.to_vec(),
            None => self.choose_contests(&listing, &window),
        };
        Ok(Plan {
            contest_ids,
            are_named: named.is_some(),
            window,
            listing,
        })
    }

    /// The ids of the finished contests that the source's filters and the window admit.
    fn choose_contests(&self, listing: &Listing, window: &Selection) -> Vec<String> {
        let is_admitted = |contest: &&Contest| {
            self.source.contests.takes(contest)
                && window.has_date(contest.start)
                && contest.is_over(Utc::now())
        };
        let mut contests: Vec<&Contest> = listing.contests.iter().filter(is_admitted).collect();
        // The newest come first, because fresh problems matter most if the site stops us.
        contests.sort_by_key(|contest| (Reverse(contest.start), &contest.id));
        contests.dedup_by_key(|contest| &contest.id);
        contests.iter().map(|contest| contest.id.clone()).collect()
    }

    fn fetch_contests(&mut self, plan: &Plan) -> Result<()> {
        let mut progress = Step::start(self.observer, self.platform, Some(plan.contest_ids.len()));
        for id in &plan.contest_ids {
            self.fetch_contest(id, plan)?;
            progress.advance();
        }
        Ok(())
    }

    fn fetch_contest(&mut self, id: &str, plan: &Plan) -> Result<()> {
        let subject = format!("contest {id}");
        let entries = match self.find_problems(id, plan) {
            Ok(ContestProblems::Listed(entries)) => entries,
            Ok(ContestProblems::AllCollected) => Vec::new(),
            Ok(ContestProblems::NoneListed) => {
                self.report.contests_without_problems.push(id.to_owned());
                if plan.are_named {
                    self.record_failure(&subject, anyhow!("the site lists no problems for it"))?;
                }
                return Ok(());
            }
            Err(error) => return self.record_failure(&subject, error),
        };
        self.report.contests += 1;
        self.store.clear_failure(self.platform, &subject)?;
        for entry in &entries {
            self.fetch_problem(entry)?;
        }
        Ok(())
    }

    /// Takes a contest's problems from the listing, or else asks the site for them, and stores them with its dates.
    fn find_problems(&mut self, id: &str, plan: &Plan) -> Result<ContestProblems> {
        let mut entries: Vec<ContestEntry> = plan.listing.entries_of(id).cloned().collect();
        let mut contest = plan.listing.contest(id).cloned();
        if entries.is_empty() {
            if self.store.has_all_of(self.platform, id)? {
                self.report.unchanged += self.store.count_entries(self.platform, id)?;
                return Ok(ContestProblems::AllCollected);
            }
            let own_listing = self.site.contest(&mut self.client, id)?;
            entries = own_listing.entries;
            if contest.is_none() {
                contest = own_listing.contests.into_iter().next();
            }
        }

        let contest = contest.context("the site lists no such contest")?;
        ensure!(contest.is_over(Utc::now()), "it is not over yet");
        ensure!(
            plan.window.has_date(contest.start),
            "it was held on {}, outside {} and {}",
            contest.start.date_naive(),
            Setting("since"),
            Setting("until")
        );

        let lenders: BTreeSet<&String> = entries
            .iter()
            .filter_map(|entry| entry.borrowed_from.as_ref())
            .collect();
        for lender in lenders {
            self.fetch_lender(lender)?;
        }
        if entries.is_empty() {
            self.store
                .put_listing(self.platform, &[contest], &[], None)?;
            return Ok(ContestProblems::NoneListed);
        }
        self.store
            .put_listing(self.platform, &[contest], &entries, Some(id))?;
        Ok(ContestProblems::Listed(entries))
    }

    /// Stores the listing of a contest that problems were borrowed from, since it dates them.
    fn fetch_lender(&mut self, id: &str) -> Result<()> {
        if self.store.count_entries(self.platform, id)? > 0 {
            return Ok(());
        }
        let listing = match self.site.contest(&mut self.client, id) {
            Ok(listing) => listing,
            // The lender is guessed from a problem's id, so there may be no such contest.
            Err(error) if is_not_found(&error) => return Ok(()),
            Err(error) => return Err(error),
        };
        self.store
            .put_listing(self.platform, &listing.contests, &listing.entries, None)?;
        Ok(())
    }

    fn fetch_problem(&mut self, entry: &ContestEntry) -> Result<()> {
        if self.store.is_collected(&entry.problem)? {
            self.report.unchanged += 1;
            return Ok(());
        }
        let request = self.site.request(entry);
        let is_post = request.body.is_some();
        let body = match self.client.fetch(&request) {
            Ok(body) => body,
            Err(error) => {
                let is_refusal =
                    error.is::<Stop>() || refusal(&error) == Some(StatusCode::FORBIDDEN);
                // LeetCode's statement comes by a POST, which has no address to open in a browser.
                if is_refusal && !is_post {
                    self.was_page_refused = true;
                }
                return self.record_failure(entry.problem.as_str(), error);
            }
        };

        let mut url = self.client.url(&request);
        if is_post {
            url = format!("{url} for {}", entry.path);
        }
        let page = Page {
            id: entry.problem.clone(),
            url,
            body,
        };
        self.report.store_page(&self.store, self.platform, page)
    }

    /// Reports the addresses of the pages that the store still lacks, and makes no request.
    /// It also covers the contests that the run never reached, where the listing has their problems.
    fn list_pages_to_save(&mut self, plan: &Plan) -> Result<()> {
        let site_lists_problems = !plan.listing.entries.is_empty();
        for id in &plan.contest_ids {
            let entries = self.store.entries(id)?;
            let without_problems = &mut self.report.contests_without_problems;
            if plan.listing.entries_of(id).next().is_some() {
                self.store
                    .put_listing(self.platform, &[], &entries, Some(id))?;
            } else if entries.is_empty() && site_lists_problems && !without_problems.contains(id) {
                without_problems.push(id.clone());
            }
            for entry in entries {
                if !self.store.is_collected(&entry.problem)? {
                    let address = format!("{}{}", self.platform.site(), entry.path);
                    self.report.pages_to_save.push(address);
                }
            }
        }
        Ok(())
    }
}
