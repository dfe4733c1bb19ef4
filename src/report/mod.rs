//! The leaderboard: one HTML file that needs nothing else.
//!
//! [`write()`] loads results and tests them for contamination. `data` turns both into JSON, which goes into `page.html`
//! together with the style sheet and the scripts. The page holds each item's score and works out the means and ranks
//! itself, so that its reader can move the window of dates. `app.js` is where the scripts start.

mod data;
mod evidence;
mod items;
mod releases;
mod script;

use std::path::{Path, PathBuf};

use anyhow::Result;

use self::evidence::KnownTests;
use self::items::ItemLister;
use crate::config::Home;
use crate::io::files;
use crate::score::contamination::{self, Threshold};
use crate::score::{Loader, Options, by_category};
use crate::text::{regex, to_json};

/// What to put on the page, and where to write it.
pub struct Request<'a> {
    /// Runs, published files, or folders of them.
    pub paths: &'a [PathBuf],
    /// When this is not empty, only these models are shown.
    pub models: &'a [String],
    /// Include our runs' programs and failing tests, which reveals parts of hidden tests.
    pub details: bool,
    /// The HTML file to write.
    pub out: &'a Path,
    pub options: Options,
}

/// Loads results and writes their leaderboard.
pub fn write(home: &Home, request: &Request) -> Result<()> {
    let loader = Loader::open(home, &request.options)?;
    let all = loader.load(request.paths, request.models)?;
    let selection = &request.options.selection;
    let findings = contamination::test_all(&all, selection, Threshold::default(), None)?;

    let in_home = releases::in_home(home, &all);
    let named = loader
        .release()
        .filter(|release| releases::was_graded_on(release, &all));
    let graded_on: Vec<_> = in_home.iter().chain(named).collect();
    let tests = KnownTests::of_releases(&graded_on);
    let lister = ItemLister::new(&all, selection, loader.release(), tests);
    lister.warn_of_missing_links();
    let builder = data::Builder {
        selection,
        lister,
        findings: &findings,
        details: request.details,
    };
    let categories: Vec<_> = by_category(&all)
        .filter_map(|rivals| builder.category(rivals))
        .collect();
    files::write(request.out, page(&to_json(&categories)).as_bytes())
}

/// Fills the three slots of `page.html`, each of which is marked by a comment.
fn page(json: &str) -> String {
    // With no `<` in the data, no name or program can end the script element.
    let data = json.replace('<', "\\u003c");
    let script = script::bundle();
    let content_of = |slot: &regex::Captures| match &slot[1] {
        "style" => include_str!("page/style.css"),
        "data" => &data,
        _ => &script,
    };
    regex!(r"/\* (style|data|script) \*/")
        .replace_all(include_str!("page/page.html"), content_of)
        .into_owned()
}
