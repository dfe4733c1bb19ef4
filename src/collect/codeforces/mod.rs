//! Codeforces: two API calls list every contest and problem, and each problem has a page.
//!
//! This file makes the requests. `api.rs`, `page.rs` and `submission.rs` parse the replies.

mod api;
mod page;
pub mod submission;

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;

use super::client::{Body, Client, Request};
use super::site::{Document, Extras, Listing, Site};
use crate::problem::{Content, ContestEntry, Platform};
use crate::statement::html::{self, css};
use crate::store::Page;
use crate::text::regex;
use submission::Submission;

/// How many of a contest's latest submissions are searched for accepted ones.
const SUBMISSIONS_LISTED: usize = 1000;
/// Each submission costs a request, so only this many of a problem's are read.
const SUBMISSIONS_READ: usize = 3;

pub struct Codeforces;

impl Site for Codeforces {
    fn could_own(&self, contest: &str) -> bool {
        contest.parse::<u32>().is_ok()
    }

    fn list(&self, client: &mut Client, _: Option<NaiveDate>) -> Result<Listing> {
        let contests = client.read(&Request::get("/api/contest.list?lang=en"), api::contests)?;
        let entries = client.read(
            &Request::get("/api/problemset.problems?lang=en"),
            api::entries,
        )?;
        Ok(Listing {
            contests,
            entries,
            pages: Vec::new(),
        })
    }

    /// The only other way to a contest's problems is its whole ranklist, or a page that robots.txt bars.
    fn contest(&self, _: &mut Client, _: &str) -> Result<Listing> {
        Ok(Listing::default())
    }

    fn request(&self, entry: &ContestEntry) -> Request {
        Request::get(format!("{}?locale=en", entry.path))
    }

    fn split(&self, body: &str) -> Vec<String> {
        let mut parts = Vec::new();
        if let Ok(page) = html::parse(body) {
            for statement in page.select(css!(".problem-statement")) {
                parts.push(statement.html());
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
        if let Some((_, index)) = id.and_then(|id| id.split_once('_'))
            && let Some(heading) = page::heading(&page)
        {
            let shown = heading.label;
            ensure!(
                shown.is_empty() || shown.eq_ignore_ascii_case(index),
                "it shows problem {shown}, not {index}"
            );
        }
        page::parse(&page)
    }

    fn needs_login(&self) -> bool {
        true
    }

    fn extras(&self, client: &mut Client, entry: &ContestEntry) -> Result<Extras> {
        let listing = Request::get(format!(
            "/api/contest.status?contestId={}&from=1&count={SUBMISSIONS_LISTED}",
            entry.contest
        ));
        let accepted = client.read(&listing, |body| api::accepted(body, &entry.label))?;
        let mut extras = Extras::default();
        if accepted.is_empty() {
            return Ok(extras);
        }
        let token = client.read(&self.request(entry), csrf_token)?;
        for accepted in accepted.into_iter().take(SUBMISSIONS_READ) {
            let submission = fetch_submission(client, entry, accepted.id, &token)?;
            let path = format!("/contest/{}/submission/{}", entry.contest, accepted.id);
            extras.add_solution(
                accepted.language,
                &submission.source,
                "accepted submission",
                Platform::Codeforces,
                &path,
            );
            extras.tests.extend(submission.tests);
        }
        Ok(extras)
    }

    fn read_saved(&self, document: &Document) -> Result<Option<Listing>> {
        let is_problem_page = document.body.contains("problem-statement")
            && document.body.trim_start().starts_with('<');
        if !is_problem_page {
            return Ok(read_saved_api_reply(document.body));
        }
        let mut listing = Listing::default();
        for body in self.split(document.body) {
            let page = html::parse(&body)?;
            let Some(heading) = page::heading(&page) else {
                return Ok(None);
            };
            let contest = contest_of_saved_page(document)?;
            let entry = api::entry(&contest, &heading.label, page::rating(&page));
            listing.pages.push(Page {
                id: entry.problem.clone(),
                url: document.url.to_owned(),
                body,
            });
            listing.entries.push(entry);
        }
        Ok(Some(listing))
    }
}

/// The token that every page carries, and that a POST must repeat.
fn csrf_token(page: &str) -> Result<String> {
    let token = regex!(r#"(?i)(?:data-csrf=|X-Csrf-Token" content=)['"]([0-9a-f]+)"#);
    let found = token.captures(page).context("the page has no CSRF token")?;
    Ok(found[1].to_owned())
}

fn fetch_submission(
    client: &mut Client,
    entry: &ContestEntry,
    id: u64,
    token: &str,
) -> Result<Submission> {
    let request = Request {
        path: "/data/submitSource".to_owned(),
        body: Some(Body::Form(format!("submissionId={id}&csrf_token={token}"))),
    };
    client.read(&request, |body| {
        if let Ok(reply) = serde_json::from_str(body)
            && let Some(submission) = Submission::read(&reply)
            && submission.problem == entry.problem.as_str()
        {
            return Ok(submission);
        }
        bail!("the reply is not this problem's submission; the cookie may have expired")
    })
}

/// The contests or the problems in a saved reply of the API, if it is one.
fn read_saved_api_reply(body: &str) -> Option<Listing> {
    let unwrapped = json_inside_page(body);
    let json = unwrapped.as_deref().unwrap_or(body);
    let listing = Listing {
        contests: api::contests(json).unwrap_or_default(),
        entries: api::entries(json).unwrap_or_default(),
        pages: Vec::new(),
    };
    if listing.is_empty() {
        None
    } else {
        Some(listing)
    }
}

/// A browser wraps a JSON reply in a page when it saves one.
fn json_inside_page(body: &str) -> Option<String> {
    if !body.contains("<pre") {
        return None;
    }
    let page = html::parse(body).ok()?;
    page.select(css!("body > pre")).next().map(html::raw_text)
}

/// The contest's id, from the page's address or else from the first link to a contest, which is in its menu.
fn contest_of_saved_page(document: &Document) -> Result<String> {
    // As in `contest/1873/problem/A` or `problemset/problem/1873/A`.
    let in_address =
        regex!(r"(?:contest|gym|problemset/problem)/([0-9]+)(?:/problem|/[A-Z0-9]+\b)");
    let in_link =
        regex!(r#"href="(?:https://[a-z0-9.]*codeforces\.com)?/(?:contest|gym)/([0-9]+)["/]"#);
    let found = in_address
        .captures(document.url)
        .or_else(|| in_link.captures(document.body));
    let found = found.context(
        "the page does not say which contest it is from: save it whole, or as contest/ID/problem/INDEX.html",
    )?;
    Ok(found[1].to_owned())
}
