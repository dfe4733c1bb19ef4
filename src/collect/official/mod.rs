//! Attaches tests that a contest's organisers published, from a folder, a zip file or JSON Lines.
//!
//! A folder or a zip file is opened as `TestFiles` (`files.rs`), and its paths are matched into pairs of input and
//! output (`pairs.rs`). The `Adder` then stores each folder's pairs (`folders.rs`), or each row of JSON Lines
//! (`rows.rs`), once they have the form that their problem needs (`check.rs`). A bad test is counted as a failure in
//! [`Added`], and the others go on.

mod check;
mod files;
mod folders;
mod pairs;
mod rows;

use std::path::Path;

use anyhow::{Result, ensure};

use crate::catalog::{Catalog, Names};
use crate::problem::ProblemId;
use crate::store::Added;
use files::TestFiles;

/// `problem` names the problem for all of the tests. Without it, their paths or rows do.
pub fn add(catalog: &Catalog, path: &Path, problem: Option<&str>) -> Result<Added> {
    let names = Names::new(&catalog.store)?;
    let problem = problem.map(|id| names.id(id)).transpose()?;
    let mut adder = Adder {
        catalog,
        names,
        problem,
        added: Added::default(),
    };

    let is_zip = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    if path.is_dir() {
        adder.add_folders(TestFiles::of_folder(path)?, path)?;
    } else if is_zip {
        adder.add_folders(TestFiles::of_zip(path)?, path)?;
    } else {
        adder.add_rows(path)?;
    }

    let added = adder.added;
    ensure!(
        added.added + added.known > 0,
        "{}: no test could be added",
        path.display()
    );
    Ok(added)
}

/// Stores tests and counts them.
struct Adder<'a> {
    catalog: &'a Catalog,
    names: Names<'a>,
    /// The problem that the operator named for all of the tests.
    problem: Option<ProblemId>,
    added: Added,
}
