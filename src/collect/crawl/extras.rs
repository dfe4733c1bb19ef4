//! The second part of a [`Crawl`]: solutions from the site, and official tests from the site or its [`Mirror`].
//!
//! The store records each search and whether it found anything, and says whether one is worth making again.

use anyhow::Result;

use super::Crawl;
use crate::collect::client::is_not_found;
use crate::collect::mirror::Mirror;
use crate::collect::site::Extras;
use crate::io::progress::Step;
use crate::problem::{Flag, Origin, ProblemId};

/// The names under which the store records the two kinds of search.
const SOLUTIONS: &str = "solutions";
const MIRRORED_TESTS: &str = "mirrored tests";

impl Crawl<'_> {
    pub(super) fn fetch_extras(&mut self, contest_ids: &[String]) -> Result<()> {
        let asks_site =
            self.source.solutions && (self.source.use_cookie || !self.site.needs_login());
        if asks_site && self.source.use_cookie {
            self.client.log_in()?;
        }
        let mut mirror = Mirror::of(self.platform, self.source, self.options)?;

        let mut entries = Vec::new();
        for id in contest_ids {
            entries.extend(self.store.entries(id)?);
        }
        let step_name = format!("{} extras", self.platform);
        let mut progress = Step::start(self.observer, step_name, Some(entries.len()));
        for entry in &entries {
            progress.advance();
            if !self.may_be_graded(&entry.problem)? {
                continue;
            }
            if asks_site && self.store.is_worth_seeking(&entry.problem, SOLUTIONS)? {
                let outcome = self.site.extras(&mut self.client, entry);
                self.record_search(&entry.problem, SOLUTIONS, outcome)?;
            }
            if let Some(mirror) = &mut mirror
                && self
                    .store
                    .is_worth_seeking(&entry.problem, MIRRORED_TESTS)?
            {
                let outcome = mirror.tests(entry).map(|tests| Extras {
                    tests,
                    solutions: Vec::new(),
                });
                self.record_search(&entry.problem, MIRRORED_TESTS, outcome)?;
            }
        }
        Ok(())
    }

    /// Whether the problem is collected and has no flag that rules it out. Several answers only call for a checker.
    fn may_be_graded(&self, id: &ProblemId) -> Result<bool> {
        let Some((_, content)) = self.store.collected(id)? else {
            return Ok(false);
        };
        Ok(content
            .flags
            .iter()
            .all(|flag| *flag == Flag::SeveralAnswers))
    }

    /// Stores what a search found, or its failure. A page that does not exist means that there is nothing to find.
    fn record_search(
        &mut self,
        id: &ProblemId,
        search: &str,
        outcome: Result<Extras>,
    ) -> Result<()> {
        let subject = format!("{search} for {id}");
        let extras = match outcome {
            Ok(extras) => extras,
            Err(error) if is_not_found(&error) => Extras::default(),
            Err(error) => return self.record_failure(&subject, error),
        };
        let found_any = !extras.solutions.is_empty() || !extras.tests.is_empty();
        self.report.solutions += self.store.add_solutions(id, &extras.solutions)?;
        self.report.tests += self.store.add_tests(id, Origin::Official, extras.tests)?;
        self.store.clear_failure(self.platform, &subject)?;
        self.store.put_sought(id, search, found_any)?;
        Ok(())
    }
}
