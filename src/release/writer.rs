//! Writes a release's files into an empty folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::manifest::{LEFT_OUT, MANIFEST, Manifest, PROBLEMS, QUESTIONS, WITHDRAWN_TESTS};
use crate::catalog::{LeftOut, WithdrawnTest};
use crate::io::files;
use crate::problem::{Problem, Question};

pub struct Writer<'a> {
    pub folder: &'a Path,
    /// Each file's SHA-256, by name.
    pub files: BTreeMap<String, String>,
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
        let mut encoder = zstd::Encoder::new(File::create(&path)?, 3)?;
        encoder.include_checksum(true)?;
        let mut out = BufWriter::new(encoder);
        fill(&mut out)?;
        out.into_inner()
            .map_err(std::io::IntoInnerError::into_error)?
            .finish()?;
        self.files.insert(name.to_owned(), files::sha256(&path)?);
        Ok(())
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

    /// Comes after the tests. Gives the names of all files, the manifest first.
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
