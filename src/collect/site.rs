//! [`Site`] is what a platform's folder provides: which requests to make, and how to read the replies.
//!
//! A site gives contests and their problems as a [`Listing`], a problem's page as [`Content`], and solutions and tests
//! as [`Extras`]. It never touches the store.

use anyhow::Result;
use chrono::NaiveDate;

use super::atcoder::Atcoder;
use super::client::{Client, Request};
use super::codeforces::Codeforces;
use super::leetcode::Leetcode;
use crate::language::Language;
use crate::problem::{Author, Case, Content, Contest, ContestEntry, Platform, Solution};
use crate::store::Page;

/// What a listing or a saved document tells.
#[derive(Default)]
pub struct Listing {
    pub contests: Vec<Contest>,
    pub entries: Vec<ContestEntry>,
    pub pages: Vec<Page>,
}

impl Listing {
    pub fn is_empty(&self) -> bool {
        self.contests.is_empty() && self.entries.is_empty() && self.pages.is_empty()
    }

    pub fn contest(&self, id: &str) -> Option<&Contest> {
        self.contests.iter().find(|contest| contest.id == id)
    }

    pub fn entries_of(&self, contest_id: &str) -> impl Iterator<Item = &ContestEntry> {
        self.entries
            .iter()
            .filter(move |entry| entry.contest == contest_id)
    }
}

/// What a site has for a problem beyond its page.
#[derive(Default)]
pub struct Extras {
    pub solutions: Vec<Solution>,
    pub tests: Vec<Case>,
}

impl Extras {
    /// Adds code that a person published at `path` on the site.
    pub fn add_solution(
        &mut self,
        language: Language,
        code: &str,
        origin: &str,
        platform: Platform,
        path: &str,
    ) {
        // Code that is copied from a web page may be indented with no-break spaces.
        let code = code.replace("\r\n", "\n").replace('\u{a0}', " ");
        self.solutions.push(Solution {
            language,
            code,
            origin: origin.to_owned(),
            link: Some(format!("{}{path}", platform.site())),
            author: Author::Person,
            wrong: false,
            provenance: None,
        });
    }
}

/// The heading of a problem's page, such as `A. Short Sort`.
#[derive(Default)]
pub struct Heading {
    /// The problem's position in its contest. It is empty if the heading gives none.
    pub label: String,
    pub title: String,
}

/// A page or reply that the operator saved.
pub struct Document<'a> {
    /// Its address if that is known, else its file name.
    pub url: &'a str,
    /// The body of the request that fetched it, or nothing.
    pub request: &'a str,
    pub body: &'a str,
}

/// The requests and parsers of one platform.
pub trait Site: Sync {
    /// Whether a contest id has this site's shape.
    fn could_own(&self, contest: &str) -> bool;

    /// The contests from `since` on, and perhaps more. Entries may come with them, and are then complete.
    /// With no `since`, only contests that the operator named are wanted.
    fn list(&self, client: &mut Client, since: Option<NaiveDate>) -> Result<Listing>;

    /// The entries of a contest for which `list` gave none, and the contest itself if its page dates it.
    fn contest(&self, client: &mut Client, id: &str) -> Result<Listing>;

    /// The request for a problem's page.
    fn request(&self, entry: &ContestEntry) -> Request;

    /// Cuts a page that holds several problems into one page for each.
    fn split(&self, body: &str) -> Vec<String> {
        vec![body.to_owned()]
    }

    /// Normalises one problem's page. Given an id, it must be that problem's page.
    fn parse(&self, body: &str, id: Option<&str>) -> Result<Content>;

    /// Solutions and tests that the site has for a problem, beyond its page.
    fn extras(&self, client: &mut Client, entry: &ContestEntry) -> Result<Extras>;

    /// Whether `extras` needs the operator's cookie.
    fn needs_login(&self) -> bool {
        false
    }

    /// What a saved document tells, or `None` if it is not one of this site's that matter here.
    fn read_saved(&self, document: &Document) -> Result<Option<Listing>>;
}

pub fn of(platform: Platform) -> &'static dyn Site {
    match platform {
        Platform::Leetcode => &Leetcode,
        Platform::Atcoder => &Atcoder,
        Platform::Codeforces => &Codeforces,
    }
}
