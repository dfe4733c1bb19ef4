//! Reads and stores the pairs of files in each folder. A folder's path names its problem.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tracing::warn;

use super::Adder;
use super::check::checked;
use super::files::TestFiles;
use super::pairs::{self, Pair, Pairs};
use crate::collect::test_list::{self, ListedTest};
use crate::language::Function;
use crate::problem::{Case, Origin, ProblemId};
use crate::text::{Setting, counted};

impl Adder<'_> {
    /// `root` is the folder or zip file that the operator gave.
    pub(super) fn add_folders(&mut self, mut files: TestFiles, root: &Path) -> Result<()> {
        let paths = files.paths();
        let folders = pairs::by_folder(&paths);
        ensure!(
            !folders.is_empty(),
            "{} holds no tests: expected in/ and out/, or N.in with N.out or N.ans",
            root.display()
        );
        for (folder, pairs) in folders {
            let outcome = self.add_folder(&mut files, &paths, folder, &pairs);
            self.added.note(outcome)?;
        }
        Ok(())
    }

    fn add_folder(
        &mut self,
        files: &mut TestFiles,
        paths: &[PathBuf],
        folder: &Path,
        pairs: &Pairs,
    ) -> Result<()> {
        let id = self.problem_of_folder(folder)?;
        let function = self.catalog.problem(&id)?.content.function;
        let list = read_list(files, paths, folder)?;
        if list.len() > pairs.len() {
            warn!(
                "{}: list.txt names {}, and {} are there",
                folder.display(),
                counted(list.len(), "test"),
                pairs.len()
            );
        }

        // Each test is read only when the store asks for it, because together they may not fit in memory.
        let mut given = 0;
        let cases = pairs::in_natural_order(pairs)
            .into_iter()
            .filter_map(|(name, pair)| {
                let listed = list.iter().find(|listed| listed.name == *name);
                match read_pair(files, folder, pair, listed, function.as_ref()) {
                    Ok(case) => {
                        given += 1;
                        Some(case)
                    }
                    Err(error) => {
                        self.added.fail(format!("{error:#}"));
                        None
                    }
                }
            });
        let new = self.catalog.store.add_tests(&id, Origin::Official, cases)?;
        self.added.count(&id, new, given);
        Ok(())
    }

    fn problem_of_folder(&self, folder: &Path) -> Result<ProblemId> {
        if let Some(id) = &self.problem {
            return Ok(id.clone());
        }
        let id = self.names.of_path(&std::path::absolute(folder)?)?;
        id.with_context(|| {
            format!(
                "{} is not named after a problem of the store: pass {}",
                folder.display(),
                Setting("problem")
            )
        })
    }
}

/// The tests that the folder's `list.txt` names. There are none if that file is not among `paths`.
fn read_list(files: &mut TestFiles, paths: &[PathBuf], folder: &Path) -> Result<Vec<ListedTest>> {
    let path = folder.join("list.txt");
    if !paths.contains(&path) {
        return Ok(Vec::new());
    }
    let list = files.read(&path)?;
    test_list::parse(&list.text).with_context(|| path.display().to_string())
}

fn read_pair(
    files: &mut TestFiles,
    folder: &Path,
    pair: &Pair,
    listed: Option<&ListedTest>,
    function: Option<&Function>,
) -> Result<Case> {
    let Some(input_path) = &pair.input else {
        bail!(
            "{} has no input file",
            pair.output.as_deref().unwrap_or(folder).display()
        );
    };
    let Some(output_path) = &pair.output else {
        bail!("{} has no output file", input_path.display());
    };
    let input = files.read(input_path)?;
    let output = files.read(output_path)?;
    if let Some(listed) = listed {
        ensure!(
            input.bytes == listed.input_bytes && output.bytes == listed.output_bytes,
            "{}: its size or its output's is not the one in list.txt",
            input_path.display()
        );
    }
    let case = Case {
        input: input.text,
        output: output.text,
    };
    checked(case, function).with_context(|| input_path.display().to_string())
}
