//! The leaderboard: one HTML file that needs nothing else.
//!
//! [`write()`] loads results and tests them for contamination. `data` turns both into JSON, which goes into the template
//! `page/page.html` together with the heading, the style sheets and the script. The page holds each item's score and works
//! out the means and ranks itself, so that its reader can move the window of dates. `page/app.js` is where it starts.

mod data;
mod evidence;
mod heading;
mod items;
mod releases;
mod samples;
mod script;

use std::path::{Path, PathBuf};

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::json;

use self::evidence::KnownTests;
pub use self::heading::About;
use self::heading::Heading;
use self::items::ItemLister;
use crate::config::Home;
use crate::io::files;
use crate::score::contamination::{self, Threshold};
use crate::score::{Loader, Options, by_category};
use crate::text::to_json;

/// A later sheet overrides an earlier one.
const STYLE_SHEETS: &[&str] = &[
    include_str!("page/style/base.css"),
    include_str!("page/style/layout.css"),
    include_str!("page/style/controls.css"),
    include_str!("page/style/tables.css"),
    include_str!("page/style/charts.css"),
    include_str!("page/style/dialog.css"),
    include_str!("page/style/small-screens.css"),
];

/// What to put on the page, and where to write it.
pub struct Request<'a> {
    /// Runs, published files, or folders of them.
    pub paths: &'a [PathBuf],
    /// When this is not empty, only these models are shown.
    pub models: &'a [String],
    /// Include our runs' programs and failing tests, which reveals parts of hidden tests.
    pub details: bool,
    pub about: About,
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
    let heading = Heading::new(&request.about, &all, &graded_on);
    let page = fill_template(&heading, &to_json(&categories))?;
    files::write(request.out, page.as_bytes())
}

fn fill_template(heading: &Heading, data: &str) -> Result<String> {
    let values = json!({
        "heading": heading,
        "style": STYLE_SHEETS.join("\n"),
        // With no `<` in the data, no name or program can end the script element.
        "data": data.replace('<', "\\u003c"),
        "script": script::bundle(),
    });
    let mut jinja = Environment::new();
    jinja.set_undefined_behavior(UndefinedBehavior::Strict);
    // A template whose name ends in `.html` escapes each value that is not marked as safe.
    let template = include_str!("page/page.html");
    Ok(jinja.render_named_str("page.html", template, Serde(&values))?)
}
