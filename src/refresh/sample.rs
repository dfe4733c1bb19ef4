//! The offline sample: original problems in the three sites' markup, which take the same path as real ones.

use anyhow::{Context, Result, ensure};

use crate::catalog::Catalog;
use crate::collect::{self, ContestFilter, Report, official};
use crate::config::Home;
use crate::io::files;
use crate::problem::Author;
use crate::solutions::{self, Options};
use crate::store::Store;

static FILES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/datasets/sample");

/// The file of example answers, which is left in the home.
pub const ANSWERS: &str = "example-answers.jsonl";

pub fn collect(home: &Home, store: &Store) -> Result<Report> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder (TMPDIR)")?;
    FILES.extract(folder.path())?;
    let pages = FILES
        .get_dir("pages")
        .context("the sample has no pages")?
        .files();
    let documents = pages.map(|page| {
        (
            page.path().display().to_string(),
            Ok(String::from_utf8_lossy(page.contents()).into_owned()),
        )
    });
    let report = collect::from_documents(store, documents, &ContestFilter::default())?;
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
