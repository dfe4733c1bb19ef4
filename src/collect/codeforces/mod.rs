//! Codeforces: two API calls list every contest and problem, and each problem has a page.

mod api;
mod page;
pub mod submission;

use anyhow::{Context, Result};
use chrono::NaiveDate;

use super::client::{Body, Client, Request};
use super::site::{Document, Extras, Listing, Site};
use crate::problem::{Content, ContestEntry, Platform};
use crate::statement::html::{self, css};
use crate::store::Page;
use crate::text::regex;

/// How many of a contest's latest submissions are searched for accepted ones.
const SUBMISSIONS_LISTED: usize = 1000;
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
        let parts = |page: scraper::Html| {
            page.select(css!(".problem-statement"))
                .map(|part| part.html())
                .collect()
        };
        html::parse(body)
            .map(parts)
            .ok()
            .filter(|parts: &Vec<_>| parts.len() > 1)
            .unwrap_or_else(|| vec![body.to_owned()])
    }

    fn parse(&self, body: &str, id: Option<&str>) -> Result<Content> {
        let page = html::parse(body)?;
        if let (Some((_, index)), Some((shown, _))) =
            (id.and_then(|id| id.split_once('_')), page::heading(&page))
        {
            anyhow::ensure!(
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
        let token = regex!(r#"(?i)(?:data-csrf=|X-Csrf-Token" content=)['"]([0-9a-f]+)"#);
        let token = client.read(&self.request(entry), |page| {
            Ok(token.captures(page).context("the page has no CSRF token")?[1].to_owned())
        })?;
        for (id, language) in accepted.into_iter().take(SUBMISSIONS_READ) {
            let request = Request {
                path: "/data/submitSource".to_owned(),
                body: Some(Body::Form(format!("submissionId={id}&csrf_token={token}"))),
            };
            let read = |body: &str| {
                submission::Submission::read(&serde_json::from_str(body).ok()?)
                    .filter(|found| found.problem == entry.problem.as_str())
            };
            let found = client.read(&request, |body| {
                read(body).context(
                    "the reply is not this problem's submission; the cookie may have expired",
                )
            })?;
            extras.publish(
                language,
                &found.source,
                "accepted submission",
                Platform::Codeforces,
                &format!("/contest/{}/submission/{id}", entry.contest),
            );
            extras.tests.extend(found.tests);
        }
        Ok(extras)
    }

    fn read_saved(&self, document: &Document) -> Result<Option<Listing>> {
        let mut facts = Listing::default();
        if !document.body.contains("problem-statement")
            || !document.body.trim_start().starts_with('<')
        {
            // A browser wraps a JSON reply in a page when it saves one.
            let wrapped = || {
                html::parse(document.body)
                    .ok()?
                    .select(css!("body > pre"))
                    .next()
                    .map(html::raw_text)
            };
            let json = if document.body.contains("<pre") {
                wrapped()
            } else {
                None
            };
            let json = json.as_deref().unwrap_or(document.body);
            facts.contests = api::contests(json).unwrap_or_default();
            facts.entries = api::entries(json).unwrap_or_default();
            return Ok(
                Some(facts).filter(|facts| !facts.contests.is_empty() || !facts.entries.is_empty())
            );
        }
        for body in self.split(document.body) {
            let page = html::parse(&body)?;
            let Some((index, _)) = page::heading(&page) else {
                return Ok(None);
            };
            let address =
                regex!(r"(?:contest|gym|problemset/problem)/([0-9]+)(?:/problem|/[A-Z0-9]+\b)");
            let menu = regex!(
                r#"href="(?:https://[a-z0-9.]*codeforces\.com)?/(?:contest|gym)/([0-9]+)["/]"#
            );
            let contest = address.captures(document.url).or_else(|| menu.captures(document.body)).context(
                "the page does not say which contest it is from: save it whole, or as contest/ID/problem/INDEX.html",
            )?;
            let rating = page::rating(&page);
            let entry = api::entry(&contest[1], &index, rating);
            facts.pages.push(Page {
                id: entry.problem.clone(),
                url: document.url.to_owned(),
                body,
            });
            facts.entries.push(entry);
        }
        Ok(Some(facts))
    }
}
