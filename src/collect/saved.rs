//! Reads pages that the operator saved in a browser, as files or inside a HAR file (a browser's log of its requests).
//!
//! The [`Reader`] offers each [`Document`] to every chosen site until one recognises it. Listings are stored at once.
//! Problem pages are stored at the end, because the listings give them their dates.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::IgnoredAny;
use serde_json::Value;
use tracing::{info, warn};

use super::site::{self, Document};
use super::{ContestFilter, Report, gate};
use crate::io::{files, input};
use crate::problem::Platform;
use crate::store::{Page, Store, StoreError};
use crate::text::{counted, regex, some_of};

/// The extensions of the files that a browser saves beside a page.
const ASSET_EXTENSIONS: &[&str] = &[
    "css", "js", "png", "jpg", "jpeg", "gif", "svg", "ico", "webp", "woff", "woff2", "ttf",
    "download",
];

/// Reads one file, or every file under a folder.
pub fn from_path(store: &Store, path: &Path, filter: &ContestFilter) -> Result<Report> {
    let mut files = files::under(path)?;
    files.retain(|file| !is_asset(file, path));
    let documents = files
        .iter()
        .map(|file| (file.display().to_string(), input::read_text(file)));
    let report = from_documents(store, documents, filter)?;
    if report.sites.is_empty() && report.unreadable.is_empty() {
        bail!(
            "{} holds no problem page or listing of the chosen platforms",
            path.display()
        );
    }
    Ok(report)
}

/// Whether a file under `root` is only part of a saved page. A browser puts those in a folder called `NAME_files`.
fn is_asset(file: &Path, root: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    if ASSET_EXTENSIONS
        .iter()
        .any(|asset| extension.eq_ignore_ascii_case(asset))
    {
        return true;
    }
    file.strip_prefix(root)
        .is_ok_and(|inside| inside.to_string_lossy().contains("_files/"))
}

/// Reads documents, each given as its name and its text.
pub fn from_documents(
    store: &Store,
    documents: impl Iterator<Item = (String, Result<String>)>,
    filter: &ContestFilter,
) -> Result<Report> {
    filter.validate()?;
    let mut reader = Reader {
        store,
        filter,
        report: Report::default(),
        pending_pages: Vec::new(),
    };
    let mut passed_over = Vec::new();
    for (name, text) in documents {
        match text.and_then(|text| reader.read_file(&name, &text).context(name.clone())) {
            Ok(true) => {}
            Ok(false) => passed_over.push(name),
            Err(error) => reader.record_unreadable(error)?,
        }
    }
    if !passed_over.is_empty() {
        info!(
            "passed over {} with no problem or listing of the chosen platforms: {}",
            counted(passed_over.len(), "file"),
            some_of(&passed_over)
        );
    }
    reader.store_pages()
}

struct Reader<'a> {
    store: &'a Store,
    filter: &'a ContestFilter,
    report: Report,
    pending_pages: Vec<PendingPage>,
}

/// A page that waits until every listing has been read.
struct PendingPage {
    platform: Platform,
    page: Page,
}

impl Reader<'_> {
    /// A failure of the store is no fault of the document, and is passed on instead.
    fn record_unreadable(&mut self, error: anyhow::Error) -> Result<()> {
        if error.is::<StoreError>() {
            return Err(error);
        }
        warn!("{error:#}");
        self.report.unreadable.push(format!("{error:#}"));
        Ok(())
    }

    /// Says whether the file held anything of use.
    fn read_file(&mut self, name: &str, text: &str) -> Result<bool> {
        if let Some(entries) = har_entries(text) {
            return self.read_har(name, &entries);
        }
        if name.ends_with(".har") || name.ends_with(".json") {
            serde_json::from_str::<IgnoredAny>(text).context("it is not valid JSON")?;
        }
        if let Some(check) = gate::bot_check(text) {
            bail!("it is a bot check ({check}), not the page behind it");
        }
        // Some browsers note a page's address in a comment when they save it.
        let saved_from = regex!(r"<!-- saved from url=\([0-9]+\)(\S+) -->").captures(text);
        let url = match &saved_from {
            Some(found) => &found[1],
            None => name,
        };
        self.read_document(&Document {
            url,
            request: "",
            body: text,
        })
    }

    /// Says whether any of the successful requests gave something of use.
    fn read_har(&mut self, name: &str, entries: &[Value]) -> Result<bool> {
        let mut is_useful = false;
        for entry in entries {
            if entry["response"]["status"] != 200 {
                continue;
            }
            let url = text_at(entry, "/request/url");
            let document = Document {
                url,
                request: text_at(entry, "/request/postData/text"),
                body: &response_body(entry),
            };
            match self.read_document(&document) {
                Ok(true) => is_useful = true,
                Ok(false) => {}
                Err(error) => self.record_unreadable(error.context(format!("{name}: {url}")))?,
            }
        }
        Ok(is_useful)
    }

    /// Says whether a site recognised the document.
    fn read_document(&mut self, document: &Document) -> Result<bool> {
        let is_html_or_json = document.body.trim_start().starts_with(['<', '{']);
        if !is_html_or_json {
            return Ok(false);
        }
        for platform in self.filter.platforms() {
            let Some(listing) = site::of(platform).read_saved(document)? else {
                continue;
            };
            self.store
                .put_listing(platform, &listing.contests, &listing.entries, None)?;
            // The site appears in the report even if it gave only listings.
            self.report.sites.entry(platform).or_default();
            for page in listing.pages {
                self.pending_pages.push(PendingPage { platform, page });
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn store_pages(mut self) -> Result<Report> {
        let mut counted_contests = BTreeSet::new();
        for PendingPage { platform, page } in self.pending_pages {
            if !self.filter.covers_problem(self.store, &page.id)? {
                continue;
            }
            let site_report = self.report.sites.entry(platform).or_default();
            let first_appearance = self.store.appearances(&page.id)?.into_iter().next();
            if let Some((contest, _)) = first_appearance {
                if counted_contests.insert((platform, contest.id)) {
                    site_report.contests += 1;
                }
            } else if self.store.imported(&page.id)?.is_none() {
                let message = format!(
                    "{}: it is kept, but has no date until its contest's listing is added",
                    page.url
                );
                warn!("{platform} {}: {message}", page.id);
                self.report.unreadable.push(message);
            }
            site_report.store_page(self.store, platform, page)?;
        }
        Ok(self.report)
    }
}

/// The requests that a HAR file logs, or `None` if the text is not one.
fn har_entries(text: &str) -> Option<Vec<Value>> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut har: Value = serde_json::from_str(text).ok()?;
    match har.pointer_mut("/log/entries")?.take() {
        Value::Array(entries) => Some(entries),
        _ => Some(Vec::new()),
    }
}

/// The body of a HAR entry's response. It is empty if it is not text.
fn response_body(entry: &Value) -> String {
    let body = text_at(entry, "/response/content/text");
    if text_at(entry, "/response/content/encoding") != "base64" {
        return body.to_owned();
    }
    let bytes = BASE64_STANDARD.decode(body).unwrap_or_default();
    String::from_utf8(bytes).unwrap_or_default()
}

/// The string at a JSON pointer, or an empty one.
fn text_at<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value
        .pointer(pointer)
        .and_then(Value::as_str)
        .unwrap_or_default()
}
