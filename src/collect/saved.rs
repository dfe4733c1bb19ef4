//! Reads pages that the operator saved in a browser, as files or inside a HAR file.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use base64::Engine;
use serde_json::Value;
use tracing::{info, warn};

use super::site::{self, Document};
use super::{ContestFilter, Report, gate};
use crate::io::{files, input};
use crate::problem::Platform;
use crate::store::{Page, Store, StoreError};
use crate::text::{counted, regex, some_of};

/// What a browser saves beside a page.
const ASSETS: &[&str] = &[
    "css", "js", "png", "jpg", "jpeg", "gif", "svg", "ico", "webp", "woff", "woff2", "ttf",
    "download",
];

/// Reads one file, or every file under a folder.
pub fn from_path(store: &Store, path: &Path, wanted: &ContestFilter) -> Result<Report> {
    let is_asset = |file: &Path| {
        file.extension()
            .is_some_and(|end| ASSETS.iter().any(|asset| end.eq_ignore_ascii_case(asset)))
            || file
                .strip_prefix(path)
                .is_ok_and(|inside| inside.to_string_lossy().contains("_files/"))
    };
    let files = files::under(path)?
        .into_iter()
        .filter(|file| !is_asset(file));
    let report = from_documents(
        store,
        files.map(|file| (file.display().to_string(), input::read_text(&file))),
        wanted,
    )?;
    if report.sites.is_empty() && report.unreadable.is_empty() {
        bail!(
            "{} holds no problem page or listing of the chosen platforms",
            path.display()
        );
    }
    Ok(report)
}

/// Reads documents, each given with its name.
pub fn from_documents(
    store: &Store,
    documents: impl Iterator<Item = (String, Result<String>)>,
    wanted: &ContestFilter,
) -> Result<Report> {
    wanted.by_platform()?;
    let mut reader = Reader {
        store,
        wanted,
        report: Report::default(),
        pages: Vec::new(),
    };
    let mut passed_over = Vec::new();
    for (name, text) in documents {
        match text.and_then(|text| reader.file(&name, &text).context(name.clone())) {
            Ok(true) => {}
            Ok(false) => passed_over.push(name),
            Err(error) => reader.unreadable(error)?,
        }
    }
    if !passed_over.is_empty() {
        let (count, names) = (counted(passed_over.len(), "file"), some_of(&passed_over));
        info!("passed over {count} with no problem or listing of the chosen platforms: {names}");
    }
    reader.keep_pages()
}

struct Reader<'a> {
    store: &'a Store,
    wanted: &'a ContestFilter,
    report: Report,
    /// Pages wait until every listing is read, because listings date them.
    pages: Vec<(Platform, Page)>,
}

impl Reader<'_> {
    fn unreadable(&mut self, error: anyhow::Error) -> Result<()> {
        if error.is::<StoreError>() {
            return Err(error);
        }
        warn!("{error:#}");
        self.report.unreadable.push(format!("{error:#}"));
        Ok(())
    }

    /// Says whether the file held anything of use.
    fn file(&mut self, name: &str, text: &str) -> Result<bool> {
        let json = text
            .trim_start()
            .starts_with('{')
            .then(|| serde_json::from_str::<Value>(text));
        let Some(entries) = json
            .transpose()
            .ok()
            .flatten()
            .and_then(|mut json| json.pointer_mut("/log/entries").map(Value::take))
        else {
            if name.ends_with(".har") || name.ends_with(".json") {
                serde_json::from_str::<serde::de::IgnoredAny>(text)
                    .context("it is not valid JSON")?;
            }
            if let Some(check) = gate::bot_check(text) {
                bail!("it is a bot check ({check}), not the page behind it");
            }
            let saved_from = regex!(r"<!-- saved from url=\([0-9]+\)(\S+) -->").captures(text);
            let url = saved_from.as_ref().map_or(name, |found| &found[1]);
            return self.document(&Document {
                url,
                request: "",
                body: text,
            });
        };
        let mut useful = false;
        for entry in entries
            .as_array()
            .into_iter()
            .flatten()
            .filter(|entry| entry["response"]["status"] == 200)
        {
            let field = |pointer| {
                entry
                    .pointer(pointer)
                    .and_then(Value::as_str)
                    .unwrap_or_default()
            };
            let mut body = field("/response/content/text").to_owned();
            if field("/response/content/encoding") == "base64" {
                let bytes = base64::prelude::BASE64_STANDARD
                    .decode(&body)
                    .unwrap_or_default();
                body = String::from_utf8(bytes).unwrap_or_default();
            }
            let url = field("/request/url");
            match self.document(&Document {
                url,
                request: field("/request/postData/text"),
                body: &body,
            }) {
                Ok(found) => useful |= found,
                Err(error) => self.unreadable(error.context(format!("{name}: {url}")))?,
            }
        }
        Ok(useful)
    }

    fn document(&mut self, document: &Document) -> Result<bool> {
        if !document.body.trim_start().starts_with(['<', '{']) {
            return Ok(false);
        }
        for platform in
            Platform::all().filter(|platform| self.wanted.selection.has_platform(*platform))
        {
            if let Some(facts) = site::of(platform).read_saved(document)? {
                self.store
                    .put_listing(platform, &facts.contests, &facts.entries, None)?;
                self.report.sites.entry(platform).or_default();
                self.pages
                    .extend(facts.pages.into_iter().map(|page| (platform, page)));
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn keep_pages(mut self) -> Result<Report> {
        let mut contests = BTreeSet::new();
        for (platform, page) in self.pages {
            if !self.wanted.covers_problem(self.store, &page.id)? {
                continue;
            }
            let tally = self.report.sites.entry(platform).or_default();
            match self.store.appearances(&page.id)?.into_iter().next() {
                Some((contest, _)) => {
                    tally.contests += usize::from(contests.insert((platform, contest.id)))
                }
                None if self.store.imported(&page.id)?.is_some() => {}
                None => {
                    let error = anyhow!(
                        "{}: it is kept, but has no date until its contest's listing is added",
                        page.url
                    );
                    warn!("{platform} {}: {error}", page.id);
                    self.report.unreadable.push(error.to_string());
                }
            }
            tally.keep(self.store, platform, page)?;
        }
        Ok(self.report)
    }
}
