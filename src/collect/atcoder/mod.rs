//! AtCoder has no API: the archive lists contests, each contest lists its tasks, and each task has a page.
//!
//! This file makes the requests. `listing.rs`, `task.rs` and `editorial.rs` parse the pages.

mod editorial;
mod listing;
mod task;

use anyhow::{Context, Result, ensure};
use chrono::NaiveDate;
use scraper::{ElementRef, Html};

use super::client::{Client, Request};
use super::site::{Document, Extras, Listing, Site};
use crate::problem::{Content, ContestEntry, Platform};
use crate::statement::html;
use crate::store::Page;
use crate::text::regex;
use listing::Address;

pub struct Atcoder;

impl Site for Atcoder {
    fn could_own(&self, contest: &str) -> bool {
        // An id without a letter is Codeforces', and a weekly contest is LeetCode's.
        regex!(r"^[A-Za-z0-9_-]*[A-Za-z][A-Za-z0-9_-]*$").is_match(contest)
            && !contest.contains("weekly-contest")
    }

    fn list(&self, client: &mut Client, since: Option<NaiveDate>) -> Result<Listing> {
        let mut listing = Listing::default();
        // A contest's own task list dates it, so a named contest needs no archive.
        let Some(since) = since else {
            return Ok(listing);
        };
        for number in 1.. {
            let request = Request::get(format!("/contests/archive?lang=en&page={number}"));
            let archive = client.read(&request, |body| listing::archive(&html::parse(body)?))?;
            ensure!(
                number > 1 || !archive.contests.is_empty(),
                "{} lists no contests",
                client.url(&request)
            );
            let reaches_back = archive
                .contests
                .last()
                .is_none_or(|oldest| oldest.start.date_naive() < since);
            listing.contests.extend(archive.contests);
            if reaches_back || number >= archive.last_page {
                break;
            }
        }
        Ok(listing)
    }

    fn contest(&self, client: &mut Client, id: &str) -> Result<Listing> {
        let request = Request::get(format!("/contests/{id}/tasks?lang=en"));
        client.read(&request, |body| {
            let entries = listing::tasks(&html::parse(body)?, id)?;
            Ok(Listing {
                contests: listing::contest(body, id).into_iter().collect(),
                entries,
                pages: Vec::new(),
            })
        })
    }

    fn request(&self, entry: &ContestEntry) -> Request {
        Request::get(format!("{}?lang=en", entry.path))
    }

    fn split(&self, body: &str) -> Vec<String> {
        let mut parts = Vec::new();
        if let Ok(page) = html::parse(body) {
            for statement in task::statements(&page) {
                // The element around a statement also holds its title and limits.
                if let Some(whole_task) = statement.parent().and_then(ElementRef::wrap) {
                    parts.push(whole_task.html());
                }
            }
        }
        if parts.len() > 1 {
            parts
        } else {
            vec![body.to_owned()]
        }
    }

    fn parse(&self, body: &str, id: Option<&str>) -> Result<Content> {
        let page = html::parse(body)?;
        if let Some(id) = id
            && let Some(address) = listing::address(&page, "")
            && let Some(shown) = address.task
        {
            ensure!(
                shown.eq_ignore_ascii_case(id),
                "it is the page of {shown}, not of {id}"
            );
        }
        task::parse(&page)
    }

    fn extras(&self, client: &mut Client, entry: &ContestEntry) -> Result<Extras> {
        let index = Request::get(format!("{}/editorial?lang=en", entry.path));
        let paths = client.read(&index, |body| Ok(editorial::articles(&html::parse(body)?)))?;
        let mut extras = Extras::default();
        for path in paths {
            let article = client.read(&Request::get(&path), html::parse)?;
            for program in editorial::programs(&article) {
                extras.add_solution(
                    program.language,
                    &program.code,
                    "editorial",
                    Platform::Atcoder,
                    &path,
                );
            }
        }
        Ok(extras)
    }

    fn read_saved(&self, document: &Document) -> Result<Option<Listing>> {
        if !document.body.contains("atcoder.jp") && !document.body.contains("task-statement") {
            return Ok(None);
        }
        let page = html::parse(document.body)?;
        let statement_count = task::statements(&page).len();
        ensure!(
            statement_count <= 1,
            "a print page does not give its tasks' ids: save each task's own page"
        );
        let is_task_page = statement_count == 1;
        let address = listing::address(&page, document.url);

        let mut listing = if is_task_page {
            read_saved_task(document, &page, address.as_ref())
                .context("the page does not say which task it is")?
        } else {
            Listing::default()
        };
        if let Some(Address { contest, .. }) = address {
            // The archive's path has the shape of a contest's.
            if contest == "archive" {
                listing.contests = listing::archive(&page)?.contests;
            } else {
                listing
                    .contests
                    .extend(listing::contest(document.body, &contest));
                if !is_task_page {
                    listing.entries = listing::tasks(&page, &contest).unwrap_or_default();
                }
            }
        }
        if listing.is_empty() {
            return Ok(None);
        }
        Ok(Some(listing))
    }
}

/// The entry and the page of one task, or `None` if its address does not name the task.
fn read_saved_task(document: &Document, page: &Html, address: Option<&Address>) -> Option<Listing> {
    let address = address?;
    let id = address.task.as_deref()?;
    let heading = task::heading(page).unwrap_or_default();
    Some(Listing {
        contests: Vec::new(),
        entries: vec![listing::entry(&address.contest, id, &heading.label)],
        pages: vec![Page {
            id: id.into(),
            url: document.url.to_owned(),
            body: document.body.to_owned(),
        }],
    })
}
