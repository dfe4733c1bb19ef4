//! Finds a release on disk, reads it, and proves that it is whole.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use tracing::warn;

use super::archive;
use super::manifest::{
    FORMAT, LEFT_OUT, MANIFEST, Manifest, PROBLEMS, QUESTIONS, WITHDRAWN_TESTS, is_file_name,
    tests_file,
};
use crate::catalog::{LeftOut, WithdrawnTest};
use crate::config::Home;
use crate::io::files;
use crate::io::input::{self, Records};
use crate::io::progress::{Observer, Step};
use crate::io::temporary::TemporaryFolder;
use crate::problem::{Problem, ProblemId, Question, Test};
use crate::text::{Setting, digest, regex};

/// A release of our own on disk. Each file is checked against the manifest before it is trusted.
pub struct Folder {
    pub path: PathBuf,
    pub manifest: Manifest,
    archive: Option<Unpacked>,
}

struct Unpacked {
    file: PathBuf,
    /// Holds the release's files, and is removed when this is dropped.
    _folder: TemporaryFolder,
}

/// The releases of a home.
#[derive(Default)]
pub struct Listing {
    /// Oldest first.
    pub folders: Vec<Folder>,
    /// How many could not be opened. Each has been logged.
    pub damaged: usize,
}

pub fn list(home: &Home) -> Result<Listing> {
    let mut listing = Listing::default();
    for version in versions(home)? {
        match Folder::of_version(home, version) {
            Ok(folder) => listing.folders.push(folder),
            Err(error) => {
                warn!("{error:#}");
                listing.damaged += 1;
            }
        }
    }
    Ok(listing)
}

/// The numbers of the home's releases, oldest first.
pub fn versions(home: &Home) -> Result<Vec<u32>> {
    let entries = match home.releases().read_dir() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot read {}", home.releases().display()))?,
    };
    let mut numbers: Vec<_> = entries
        .flatten()
        .filter_map(|entry| version_number(entry.file_name().to_str()?))
        .collect();
    numbers.sort_unstable();
    Ok(numbers)
}

fn version_number(name: &str) -> Option<u32> {
    regex!(r"^v(0|[1-9][0-9]*)$").captures(name)?[1]
        .parse()
        .ok()
}

impl Folder {
    pub(super) fn is_version(name: &str) -> bool {
        name == "latest" || version_number(name).is_some()
    }

    /// `name` is `latest`, a version, or a path.
    pub fn find(home: &Home, name: &str) -> Result<Self> {
        if !Self::is_version(name) {
            return Self::open(Path::new(name));
        }
        let held = versions(home)?;
        let place = home.releases();
        match (held.last(), version_number(name)) {
            (_, Some(wanted)) if held.contains(&wanted) => Self::of_version(home, wanted),
            (Some(latest), None) => Self::of_version(home, *latest),
            _ if Path::new(name).is_dir() => Self::open(Path::new(name)),
            (Some(latest), _) => bail!(
                "{} has no release {name}: the latest is v{latest}",
                place.display()
            ),
            (None, _) => bail!(
                "{} has no release: run `release create`, or name another {}",
                place.display(),
                Setting("home")
            ),
        }
    }

    pub fn of_version(home: &Home, version: u32) -> Result<Self> {
        Self::open(&home.releases().join(format!("v{version}")))
    }

    pub(super) fn open(path: &Path) -> Result<Self> {
        if archive::is_archive(path) {
            let folder = archive::unpack(path)
                .with_context(|| format!("cannot unpack {}", path.display()))?;
            let opened = Self::open(folder.path()).with_context(|| path.display().to_string())?;
            return Ok(Self {
                archive: Some(Unpacked {
                    file: path.to_owned(),
                    _folder: folder,
                }),
                ..opened
            });
        }
        let file = path.join(MANIFEST);
        ensure!(
            file.exists(),
            "{} is not a release: it has no {MANIFEST}",
            path.display()
        );
        let manifest: Manifest = input::read_versioned(&file, FORMAT)?;
        if let Some(name) = manifest.files.keys().find(|name| !is_file_name(name)) {
            bail!(
                "{} is damaged: {name:?} is not the name of a release's file",
                file.display()
            );
        }
        Ok(Self {
            path: path.to_owned(),
            manifest,
            archive: None,
        })
    }

    pub fn name(&self) -> String {
        self.shown()
            .file_name()
            .unwrap_or(self.shown().as_os_str())
            .to_string_lossy()
            .into_owned()
    }

    /// The path that the operator knows it by.
    fn shown(&self) -> &Path {
        match &self.archive {
            Some(archive) => &archive.file,
            None => &self.path,
        }
    }

    pub(super) fn version(&self) -> Option<u32> {
        version_number(&self.name())
    }

    /// Fails unless the file is as the manifest describes it.
    pub(super) fn check(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        let damaged = |cause: &dyn std::fmt::Display| {
            anyhow!("{} is damaged: {cause}", self.shown().join(name).display())
        };
        let listed = self
            .manifest
            .files
            .get(name)
            .ok_or_else(|| damaged(&"the manifest does not list it"))?;
        let found = files::sha256(&path).map_err(|error| damaged(&error))?;
        ensure!(
            found == *listed,
            damaged(&"its SHA-256 is not the one in the manifest")
        );
        Ok(())
    }

    fn rows<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>> {
        self.check(name)?;
        Records::read_all(&self.path.join(name))
    }

    pub(super) fn problems(&self) -> Result<Vec<Problem>> {
        self.rows(PROBLEMS)
    }

    pub(super) fn questions(&self) -> Result<Vec<Question>> {
        self.rows(QUESTIONS)
    }

    pub(super) fn left_out(&self) -> Result<Vec<LeftOut>> {
        self.rows(LEFT_OUT)
    }

    /// The ids of the problems that it holds or leaves out.
    pub fn known_ids(&self) -> Result<HashSet<ProblemId>> {
        let held = self.problems()?.into_iter().map(|problem| problem.id);
        let left_out = self.left_out()?.into_iter().map(|problem| problem.id);
        Ok(held.chain(left_out).collect())
    }

    /// A release in which no erratum withdraws a test has no such file.
    pub(super) fn withdrawn_tests(&self) -> Result<Vec<WithdrawnTest>> {
        if !self.manifest.files.contains_key(WITHDRAWN_TESTS) {
            return Ok(Vec::new());
        }
        self.rows(WITHDRAWN_TESTS)
    }

    pub(super) fn read_tests(
        &self,
        problem: &Problem,
        each: &mut dyn FnMut(Test) -> Result<()>,
    ) -> Result<()> {
        let path = self.path.join(tests_file(problem));
        let mut count = 0;
        for record in Records::open(&path)? {
            each(record?.parse()?)?;
            count += 1;
        }
        ensure!(
            count == problem.tests.count(),
            "{} is damaged: it holds {count} tests",
            path.display()
        );
        Ok(())
    }

    /// Fails unless the whole release is as it was written. The error has a line for each damaged file.
    pub fn verify(&self, observer: Observer) -> Result<()> {
        let mut progress = Step::start(observer, "verifying", Some(self.manifest.files.len()));
        let mut damage = Vec::new();
        for name in self.manifest.files.keys() {
            if let Err(error) = self.check(name) {
                damage.push(format!("{error:#}"));
            }
            progress.advance();
        }
        ensure!(damage.is_empty(), damage.join("\n"));
        self.check_manifest()
    }

    /// No other file vouches for the manifest, so it is worked out again from the rest.
    fn check_manifest(&self) -> Result<()> {
        let problems = self.problems()?;
        let file = self.path.join(MANIFEST);
        let lines = Records::open(&self.path.join(PROBLEMS))?
            .chain(Records::open(&self.path.join(QUESTIONS))?)
            .map(|record| Ok(record?.into_bytes()));
        let expected = Manifest {
            // The digest is taken of the stored lines, since a later version might write the same records differently.
            digest: digest(lines.collect::<Result<Vec<_>>>()?),
            files: self.manifest.files.clone(),
            ..Manifest::of(&problems, &self.questions()?, self.left_out()?.len())
        };
        ensure!(
            expected == self.manifest,
            "{} is damaged: it does not describe the problems",
            file.display()
        );
        match problems
            .iter()
            .find(|problem| !self.manifest.files.contains_key(&tests_file(problem)))
        {
            Some(problem) => bail!(
                "{} is damaged: it does not list the tests of {}",
                file.display(),
                problem.id
            ),
            None => Ok(()),
        }
    }
}
