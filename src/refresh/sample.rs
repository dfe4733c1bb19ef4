//! The offline sample: original problems in the three sites' markup, which take the same path as real ones.

use anyhow::{Context, Result, ensure};

use crate::catalog::Catalog;
use crate::collect::{self, ContestFilter, Report, official};
use crate::config::Home;
use crate::io::files;
use crate::io::temporary::TemporaryFolder;
use crate::problem::Author;
use crate::solutions::{self, Options};
use crate::store::{Kind, Store};

static FILES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/datasets/sample");

/// The file of example answers, which is left in the home.
pub const ANSWERS: &str = "example-answers.jsonl";

/// Puts the sample's pages, official tests and solutions into the home's store.
pub fn collect(home: &Home) -> Result<Report> {
    let store = Store::open_for(home, Kind::Sample)?;
    // The tests and the solutions are added by the code that reads the operator's files, so they must be on disk.
    let folder = TemporaryFolder::new()?;
    FILES.extract(folder.path())?;
    let mut documents = Vec::new();
    for page in FILES
        .get_dir("pages")
        .context("the sample has no pages")?
        .files()
    {
        let text = String::from_utf8_lossy(page.contents()).into_owned();
        documents.push((page.path().display().to_string(), Ok(text)));
    }
    let report = collect::from_documents(&store, documents.into_iter(), &ContestFilter::default())?;
    store.mark_reparsed()?;
    let catalog = Catalog::open(home)?;
    let tests = official::add(&catalog, &folder.path().join("tests.jsonl"), None)?;
    let options = Options {
        author: Some(Author::Model),
        ..Options::default()
    };
    let solutions = solutions::add(
        home,
        &catalog,
        &folder.path().join("solutions.jsonl"),
        &options,
    )?;
    ensure!(
        tests.failures.is_empty() && solutions.failures.is_empty(),
        "the sample is damaged"
    );
    let answers = FILES
        .get_file(ANSWERS)
        .context("the sample has no answers")?;
    files::write(&home.path().join(ANSWERS), answers.contents())?;
    Ok(report)
}
