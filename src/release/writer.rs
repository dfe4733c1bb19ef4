//! Writes a release's files into an empty folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::Folder;
use super::manifest::{LEFT_OUT, MANIFEST, Manifest, PROBLEMS, QUESTIONS, WITHDRAWN_TESTS};
use crate::catalog::{LeftOut, WithdrawnTest};
use crate::io::files;
use crate::problem::{Problem, Question};

pub struct Writer<'a> {
    folder: &'a Path,
    /// Each file's SHA-256, by name.
    files: BTreeMap<String, String>,
}

impl<'a> Writer<'a> {
    pub fn new(folder: &'a Path) -> Result<Self> {
        fs::create_dir_all(folder.join("tests"))?;
        Ok(Self {
            folder,
            files: BTreeMap::new(),
        })
    }

    /// Makes a compressed file of what `fill` writes.
    pub fn file(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let path = self.folder.join(name);
        let mut encoder = zstd::Encoder::new(File::create(&path)?, files::ZSTD_LEVEL)?;
        encoder.include_checksum(true)?;
        files::fill_buffered(encoder, |out| fill(out))?.finish()?;
        self.files.insert(name.to_owned(), files::sha256(&path)?);
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        fs::rename(self.folder.join(from), self.folder.join(to))?;
        if let Some(sha256) = self.files.remove(from) {
            self.files.insert(to.to_owned(), sha256);
        }
        Ok(())
    }

    /// Shares a file of an earlier release by a hard link, and says whether it could. A damaged file is not shared.
    pub fn link_from(&mut self, earlier: &Folder, name: &str) -> bool {
        let Some(sha256) = earlier.manifest.files.get(name) else {
            return false;
        };
        if earlier.check(name).is_err()
            || fs::hard_link(earlier.path.join(name), self.folder.join(name)).is_err()
        {
            return false;
        }
        self.files.insert(name.to_owned(), sha256.clone());
        true
    }

    fn rows(&mut self, name: &str, rows: &[impl Serialize]) -> Result<()> {
        self.file(name, |out| {
            rows.iter().try_for_each(|row| files::json_line(out, row))
        })
    }

    pub fn withdrawn_tests(&mut self, tests: &[WithdrawnTest]) -> Result<()> {
        if tests.is_empty() {
            return Ok(());
        }
        self.rows(WITHDRAWN_TESTS, tests)
    }

    /// Writes the remaining files, once all tests are written. Gives the names of all files, the manifest first.
    pub fn finish(
        mut self,
        problems: &[Problem],
        questions: &[Question],
        left_out: &[LeftOut],
    ) -> Result<Vec<String>> {
        self.rows(PROBLEMS, problems)?;
        self.rows(QUESTIONS, questions)?;
        self.rows(LEFT_OUT, left_out)?;
        let manifest = Manifest {
            files: self.files,
            ..Manifest::of(problems, questions, left_out.len())
        };
        files::write_json(&self.folder.join(MANIFEST), &manifest)?;
        Ok([MANIFEST.to_owned()]
            .into_iter()
            .chain(manifest.files.into_keys())
            .collect())
    }
}
