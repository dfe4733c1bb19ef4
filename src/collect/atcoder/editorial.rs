//! Parses a task's list of editorials, and one editorial. No saved page shows their markup, so little is assumed of it.

use scraper::Html;

use crate::language::Language;
use crate::statement::html::{css, raw_text};
use crate::text::regex;

const ARTICLES_READ: usize = 3;

/// The paths of the first few editorials that are on the site itself.
pub fn articles(page: &Html) -> Vec<String> {
    let path = regex!(r"^(?:https://atcoder\.jp)?(/contests/[A-Za-z0-9_-]+/editorial/[0-9]+)");
    let mut paths: Vec<_> = page
        .select(css!("a[href]"))
        .filter_map(|link| Some(path.captures(link.attr("href")?)?[1].to_owned()))
        .collect();
    paths.dedup();
    paths.truncate(ARTICLES_READ);
    paths
}

/// The blocks of code that look like whole programs.
pub fn programs(page: &Html) -> Vec<(Language, String)> {
    let mut programs = Vec::new();
    for code in page.select(css!("pre")).map(raw_text) {
        let language = Language::of_source(&code);
        if language.is_script(&code) {
            programs.push((language, code));
        }
    }
    programs
}
