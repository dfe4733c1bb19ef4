//! Brings problems into the store: from the sites, from saved pages, or again from kept replies.

mod atcoder;
mod client;
mod codeforces;
mod crawl;
mod gate;
mod leetcode;
mod limits;
mod mirror;
pub mod official;
mod request;
mod saved;
mod site;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use tracing::{info, warn};

pub use crawl::{FetchOptions, from_sites};
pub use leetcode::displayed_number;

pub use request::{Input, Request, collect};
pub use saved::{from_documents, from_path};

use crate::io::progress::{Observer, Step};
use crate::problem::{Content, Contest, Platform, ProblemId, Selection};
use crate::store::{Failure, Page, Store};
use crate::text::{UsageError, counted, regex};

/// Which contests to take.
#[derive(Clone, Default)]
pub struct ContestFilter {
    pub selection: Selection,
    /// When not empty, only these, whatever the sources' filters say.
    pub contests: Vec<String>,
}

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

#[derive(Default, Serialize)]
pub struct Report {
    pub sites: BTreeMap<Platform, SiteReport>,
    /// Saved files that could not be read, each with its cause.
    pub unreadable: Vec<String>,
}

impl Report {
    /// Whether something failed and nothing worked.
    pub fn is_fruitless(&self) -> bool {
        self.failures() > 0
            && self
                .sites
                .values()
                .all(|tally| tally.stored + tally.unchanged + tally.contests == 0)
    }

    pub fn failures(&self) -> usize {
        self.unreadable.len()
            + self
                .sites
                .values()
                .map(|tally| tally.failures.len())
                .sum::<usize>()
    }
}

impl ContestFilter {
    /// The named contests, each under the platform that its id points to.
    fn by_platform(&self) -> Result<BTreeMap<Platform, Vec<String>>> {
        let mut named: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for contest in &self.contests {
            let owns = |platform: &Platform| site::of(*platform).could_own(contest);
            let mut owners = Platform::all()
                .filter(|platform| self.selection.has_platform(*platform))
                .filter(owns);
            let Some(owner) = owners.next() else {
                bail!(UsageError(format!(
                    "--contest {contest} is not the id of a contest on the chosen platforms"
                )));
            };
            let ids = named.entry(owner).or_default();
            if !ids.contains(contest) {
                ids.push(contest.clone());
            }
        }
        if let Some(idle) = self
            .selection
            .platforms
            .iter()
            .find(|p| !named.is_empty() && !named.contains_key(p))
        {
            bail!(UsageError(format!(
                "--platform {idle} cannot apply: no --contest names one of its contests"
            )));
        }
        Ok(named)
    }

    /// For a page that is here already: whether the contests that held it, earliest first, are wanted.
    fn covers(&self, contests: &[Contest]) -> bool {
        let named = |contest: &Contest| {
            self.contests
                .iter()
                .any(|id| id.eq_ignore_ascii_case(&contest.id))
        };
        (self.contests.is_empty() || contests.iter().any(named))
            && contests
                .first()
                .is_none_or(|contest| self.selection.has_date(contest.start))
    }

    fn covers_problem(&self, store: &Store, id: &ProblemId) -> Result<bool> {
        Ok(self.covers(
            &store
                .appearances(id)?
                .into_iter()
                .map(|(contest, _)| contest)
                .collect::<Vec<_>>(),
        ))
    }
}

impl SiteReport {
    fn fail(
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

    /// Parses a page and keeps it, whether or not it parses.
    fn keep(&mut self, store: &Store, platform: Platform, mut page: Page) -> Result<()> {
        page.body = without_identity(&page.body);
        let parsed = parse_one(platform, &page.body, Some(page.id.as_str()))
            .with_context(|| page.url.clone());
        let changed = store.put_page(platform, &page, parsed.as_ref().ok())?;
        match parsed {
            Ok(_) if changed => self.stored += 1,
            Ok(_) => self.unchanged += 1,
            Err(error) => {
                self.unparsed += 1;
                self.fail(store, platform, page.id.as_str(), &error)?;
            }
        }
        Ok(())
    }
}

/// Normalises a saved page or reply. Most hold one problem; a contest's print page holds several.
pub fn parse(platform: Platform, body: &str) -> Result<Vec<Content>> {
    site::of(platform)
        .split(body)
        .iter()
        .map(|page| parse_one(platform, page, None))
        .collect()
}

fn parse_one(platform: Platform, body: &str, id: Option<&str>) -> Result<Content> {
    if let Some(check) = gate::bot_check(body) {
        bail!("it is a bot check ({check}), not a problem");
    }
    let content = site::of(platform).parse(body, id)?;
    ensure!(
        id.is_none() || !content.title.is_empty(),
        "the page has no title"
    );
    Ok(content)
}

/// Parses the kept replies again, with no network.
pub fn reparse(store: &Store, wanted: &ContestFilter, observer: Observer) -> Result<Report> {
    wanted.by_platform()?;
    let mut report = Report::default();
    for platform in Platform::all().filter(|platform| wanted.selection.has_platform(*platform)) {
        let ids = store.page_ids(platform)?;
        let mut progress = Step::start(observer, platform, Some(ids.len()));
        for id in &ids {
            if wanted.covers_problem(store, id)?
                && let Some(page) = store.page(id)?
            {
                report
                    .sites
                    .entry(platform)
                    .or_default()
                    .keep(store, platform, page)?;
            }
            progress.advance();
        }
    }
    Ok(report)
}

/// Parses every kept page again, once, if an older version of the program read them.
pub fn update_parsed_pages(store: &Store) -> Result<()> {
    if !store.needs_reparse()? {
        return Ok(());
    }
    let mut changed = 0;
    for platform in Platform::all() {
        for id in store.page_ids(platform)? {
            // A page that does not parse has its failure on record already.
            if let Some(page) = store.page(&id)?
                && let Ok(content) = parse_one(platform, &page.body, Some(id.as_str()))
            {
                changed += usize::from(store.put_page(platform, &page, Some(&content))?);
            }
        }
    }
    info!(
        "parsed the kept pages again after an upgrade: {} changed",
        counted(changed, "problem")
    );
    Ok(store.mark_reparsed()?)
}

/// Removes the tokens and the user's name that a page saved while logged in carries.
fn without_identity(page: &str) -> String {
    let values = regex!(
        r#"(?ix) ( (?:var\s+(?:csrfToken|userScreenName|handle)\s*= | data-csrf= | csrf[-_]token["']\s+(?:value|content)=) \s* ["'] ) [^"']*"#
    );
    let menus = regex!(
        r#"(?s)<nav\b.*?</nav>|<div class="lang-chooser">.*?/logout"|<div class="[^"]*personal-sidebar.*?</ul>"#
    );
    let page = values.replace_all(page, "$1");
    // A statement may hold anything, so only what comes before it is cut.
    let start = ["id=\"task-statement\"", "class=\"problemindexholder\""]
        .iter()
        .find_map(|mark| page.find(mark));
    let (chrome, rest) = page.split_at(start.unwrap_or(0));
    menus.replace_all(chrome, "").into_owned() + rest
}
