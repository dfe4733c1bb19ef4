//! Parses a task's list of editorials, and one editorial. No saved page shows their markup, so little is assumed of it.

use scraper::Html;

use crate::language::Language;
use crate::statement::html::{css, raw_text};
use crate::text::regex;

/// Each editorial costs a request, so only a task's first few are read.
const ARTICLES_READ: usize = 3;

/// The paths of the first few editorials that are on the site itself.
pub fn articles(page: &Html) -> Vec<String> {
    let article = regex!(r"^(?:https://atcoder\.jp)?(/contests/[A-Za-z0-9_-]+/editorial/[0-9]+)");
    let mut paths = Vec::new();
    for link in page.select(css!("a[href]")) {
        if let Some(found) = link.attr("href").and_then(|href| article.captures(href)) {
            paths.push(found[1].to_owned());
        }
    }
    paths.dedup();
    paths.truncate(ARTICLES_READ);
    paths
}

pub struct Program {
    pub language: Language,
    pub code: String,
}

/// The blocks of code that look like whole programs.
pub fn programs(page: &Html) -> Vec<Program> {
    let mut programs = Vec::new();
    for code in page.select(css!("pre")).map(raw_text) {
        let language = Language::of_reference(&code);
        if language.is_script(&code) {
            programs.push(Program { language, code });
        }
    }
    programs
}
