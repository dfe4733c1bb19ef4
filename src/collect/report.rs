//! What a collection did: a [`Report`] holds a [`SiteReport`] for each platform.
//!
//! Pages and failures go to the store through the site's report, so that each is counted as it is stored.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Serialize;
use tracing::warn;

use super::pages::{parse_one, without_identity};
use crate::problem::Platform;
use crate::store::{Failure, Page, Store};

/// What one site gave.
#[derive(Default, Serialize)]
pub struct SiteReport {
    pub contests: usize,
    /// Problems that are new or changed.
    pub stored: usize,
    /// Problems that the store had already.
    pub unchanged: usize,
    /// Pages that arrived and did not parse. They are among the failures.
    pub unparsed: usize,
    /// New solutions and official tests.
    pub solutions: usize,
    pub tests: usize,
    pub requests: usize,
    pub failures: Vec<Failure>,
    /// The finished contests for which the site lists no problems yet.
    pub contests_without_problems: Vec<String>,
    /// When the site refuses problem pages, the addresses of those that are lacking, newest first.
    pub pages_to_save: Vec<String>,
}

/// What all of the sites or saved files gave.
#[derive(Default, Serialize)]
pub struct Report {
    pub sites: BTreeMap<Platform, SiteReport>,
    /// Saved files that could not be read, each with its cause.
    pub unreadable: Vec<String>,
}

impl Report {
    /// Whether something failed and nothing worked.
    pub fn is_fruitless(&self) -> bool {
        self.failures() > 0 && !self.sites.values().any(SiteReport::has_successes)
    }

    /// How many contests, problems, sites and saved files failed.
    pub fn failures(&self) -> usize {
        let on_sites: usize = self.sites.values().map(|site| site.failures.len()).sum();
        on_sites + self.unreadable.len()
    }
}

impl SiteReport {
    fn has_successes(&self) -> bool {
        self.stored > 0 || self.unchanged > 0 || self.contests > 0
    }

    /// Logs a failure, and keeps it in the store and in this report.
    pub(super) fn record_failure(
        &mut self,
        store: &Store,
        platform: Platform,
        subject: &str,
        error: &anyhow::Error,
    ) -> Result<()> {
        let failure = Failure {
            platform,
            subject: subject.to_owned(),
            cause: format!("{error:#}"),
        };
        warn!("{failure}");
        store.put_failure(&failure)?;
        self.failures.push(failure);
        Ok(())
    }

    /// Parses a page and stores it. One that does not parse is stored too, so that a later parser can read it.
    pub(super) fn store_page(
        &mut self,
        store: &Store,
        platform: Platform,
        mut page: Page,
    ) -> Result<()> {
        page.body = without_identity(&page.body);
        let parsed = parse_one(platform, &page.body, Some(page.id.as_str()))
            .with_context(|| page.url.clone());
        let has_changed = store.put_page(platform, &page, parsed.as_ref().ok())?;
        match parsed {
            Ok(_) if has_changed => self.stored += 1,
            Ok(_) => self.unchanged += 1,
            Err(error) => {
                self.unparsed += 1;
                self.record_failure(store, platform, page.id.as_str(), &error)?;
            }
        }
        Ok(())
    }
}
