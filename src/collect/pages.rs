//! Turns a problem's page into [`Content`] with its site's parser, and removes its user's identity before it is kept.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{gate, site};
use crate::io::input;
use crate::problem::{Content, Platform};
use crate::text::regex;

/// Where a statement starts on AtCoder's pages and on Codeforces'.
const STATEMENT_MARKS: [&str; 2] = ["id=\"task-statement\"", "class=\"problemindexholder\""];

/// Parses a saved page or reply, and stores nothing. Most hold one problem; a contest's print page holds several.
pub fn parse_file(platform: Platform, file: &Path) -> Result<Vec<Content>> {
    let body = input::read_text(file)?;
    let mut problems = Vec::new();
    for page in site::of(platform).split(&body) {
        let content =
            parse_one(platform, &page, None).with_context(|| file.display().to_string())?;
        problems.push(content);
    }
    Ok(problems)
}

/// Given an id, the page must be that problem's whole page. Without one, a bare statement will do.
pub fn parse_one(platform: Platform, body: &str, id: Option<&str>) -> Result<Content> {
    if let Some(check) = gate::bot_check(body) {
        bail!("it is a bot check ({check}), not a problem");
    }
    let content = site::of(platform).parse(body, id)?;
    if id.is_some() {
        ensure!(!content.title.is_empty(), "the page has no title");
    }
    Ok(content)
}

/// Removes the tokens and the user's name that a page saved while logged in carries.
pub fn without_identity(page: &str) -> String {
    // The group is everything up to the opening quote of a secret value, and is all that is kept.
    let secret_values = regex!(
        r#"(?ix)
        (
            (?: var \s+ (?:csrfToken|userScreenName|handle) \s* =
              | data-csrf=
              | csrf[-_]token["'] \s+ (?:value|content)=
            )
            \s* ["']
        )
        [^"']*"#
    );
    // These show the user's name: AtCoder's navigation bar, and Codeforces' header and sidebar.
    let menus = regex!(
        r#"(?s)<nav\b.*?</nav>|<div class="lang-chooser">.*?/logout"|<div class="[^"]*personal-sidebar.*?</ul>"#
    );
    let page = secret_values.replace_all(page, "$1");
    // A statement may hold anything, so menus are cut only from what comes before it.
    let statement_start = STATEMENT_MARKS.iter().find_map(|mark| page.find(mark));
    let (before_statement, rest) = page.split_at(statement_start.unwrap_or(0));
    menus.replace_all(before_statement, "").into_owned() + rest
}
