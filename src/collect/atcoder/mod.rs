//! AtCoder has no API: the archive lists contests, each contest lists its tasks, and each task has a page.

mod editorial;
mod listing;
mod task;

use anyhow::{Context, Result};
use chrono::NaiveDate;

use super::client::{Client, Request};
use super::site::{Document, Extras, Listing, Site};
use crate::problem::{Content, ContestEntry, Platform};
use crate::statement::html;
use crate::store::Page;
use crate::text::regex;

pub struct Atcoder;

impl Site for Atcoder {
    fn could_own(&self, contest: &str) -> bool {
        regex!(r"^[A-Za-z0-9_-]*[A-Za-z][A-Za-z0-9_-]*$").is_match(contest)
            && !contest.contains("weekly-contest")
    }

    fn list(&self, client: &mut Client, since: Option<NaiveDate>) -> Result<Listing> {
        let mut facts = Listing::default();
        // A contest's own task list dates it, so a named contest needs no archive.
        let Some(since) = since else { return Ok(facts) };
        for number in 1.. {
            let request = Request::get(format!("/contests/archive?lang=en&page={number}"));
            let archive = client.read(&request, |body| listing::archive(&html::parse(body)?))?;
            anyhow::ensure!(
                number > 1 || !archive.contests.is_empty(),
                "{} lists no contests",
                client.url(&request)
            );
            let reaches_back = archive
                .contests
                .last()
                .is_none_or(|oldest| oldest.start.date_naive() < since);
            facts.contests.extend(archive.contests);
            if reaches_back || number >= archive.last_page {
                break;
            }
        }
        Ok(facts)
    }

    fn contest(&self, client: &mut Client, id: &str) -> Result<Listing> {
        client.read(
            &Request::get(format!("/contests/{id}/tasks?lang=en")),
            |body| {
                let entries = listing::tasks(&html::parse(body)?, id)?;
                Ok(Listing {
                    contests: listing::contest(body, id).into_iter().collect(),
                    entries,
                    pages: Vec::new(),
                })
            },
        )
    }

    fn request(&self, entry: &ContestEntry) -> Request {
        Request::get(format!("{}?lang=en", entry.path))
    }

    fn split(&self, body: &str) -> Vec<String> {
        let holders = |page: scraper::Html| -> Vec<String> {
            task::statements(&page)
                .into_iter()
                .filter_map(|statement| {
                    Some(scraper::ElementRef::wrap(statement.parent()?)?.html())
                })
                .collect()
        };
        html::parse(body)
            .map(holders)
            .ok()
            .filter(|parts| parts.len() > 1)
            .unwrap_or_else(|| vec![body.to_owned()])
    }

    fn parse(&self, body: &str, id: Option<&str>) -> Result<Content> {
        let page = html::parse(body)?;
        if let (Some(id), Some((_, Some(shown)))) = (id, listing::address(&page, "")) {
            anyhow::ensure!(
                shown.eq_ignore_ascii_case(id),
                "it is the page of {shown}, not of {id}"
            );
        }
        task::parse(&page)
    }

    fn extras(&self, client: &mut Client, entry: &ContestEntry) -> Result<Extras> {
        let index = Request::get(format!("{}/editorial?lang=en", entry.path));
        let mut extras = Extras::default();
        for path in client.read(&index, |body| Ok(editorial::articles(&html::parse(body)?)))? {
            for (language, code) in client.read(&Request::get(&path), |body| {
                Ok(editorial::programs(&html::parse(body)?))
            })? {
                extras.publish(language, &code, "editorial", Platform::Atcoder, &path);
            }
        }
        Ok(extras)
    }

    fn read_saved(&self, document: &Document) -> Result<Option<Listing>> {
        if !document.body.contains("atcoder.jp") && !document.body.contains("task-statement") {
            return Ok(None);
        }
        let page = html::parse(document.body)?;
        let statements = task::statements(&page).len();
        let address = listing::address(&page, document.url);
        let mut facts = Listing::default();
        if statements > 0 {
            anyhow::ensure!(
                statements == 1,
                "a print page does not give its tasks' ids: save each task's own page"
            );
            let (contest, id) = address
                .clone()
                .and_then(|(c, id)| Some((c, id?)))
                .context("the page does not say which task it is")?;
            facts.entries.push(listing::entry(
                &contest,
                &id,
                &task::heading(&page).unwrap_or_default().0,
            ));
            facts.pages.push(Page {
                id: id.into(),
                url: document.url.to_owned(),
                body: document.body.to_owned(),
            });
        }
        match address {
            Some((contest, _)) if contest == "archive" => {
                facts.contests = listing::archive(&page)?.contests
            }
            Some((contest, _)) => {
                facts
                    .contests
                    .extend(listing::contest(document.body, &contest));
                if statements == 0 {
                    facts.entries = listing::tasks(&page, &contest).unwrap_or_default();
                }
            }
            None => {}
        }
        Ok(Some(facts).filter(|facts| !facts.contests.is_empty() || !facts.entries.is_empty()))
    }
}
