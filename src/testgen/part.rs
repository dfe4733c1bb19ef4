//! One machine's share of a build, as a folder that another machine's store can take in.
//!
//! [`write()`] puts a [`Row`] for each problem of a shard into one file, and describes it in a [`Part`]. The part names
//! each problem's basis, the digest of all that its build started from. [`merge`] works out the same digests for its own
//! store, and takes in the rows only if they all match.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::basis::basis;
use super::scope::Scope;
use crate::catalog::Catalog;
use crate::io::files;
use crate::io::input::{self, Records};
use crate::io::progress::{Observer, Step};
use crate::judge::Judge;
use crate::language::Language;
use crate::problem::{Build, Case, Origin, ProblemId, Selection, Shard};
use crate::sandbox::Limits;
use crate::store::Store;
use crate::text::{changed_fields, some_of};

const FORMAT: u32 = 1;
/// The name of the file that describes a part.
pub const PART: &str = "part.json";
const BUILDS: &str = "builds.jsonl.zst";

/// `part.json`. It is written last, so a folder that has it is complete.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Part {
    format: u32,
    shard: Shard,
    settings: Settings,
    /// For each problem, a digest of all that decided its tests.
    problems: BTreeMap<ProblemId, String>,
    /// Of `builds.jsonl.zst`.
    sha256: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    pub selection: Selection,
    pub limits: Limits,
    pub interpreter: String,
    /// A digest of the files in each folder of C++ headers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub include_folders: Vec<String>,
}

/// A line of `builds.jsonl.zst`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Row {
    id: ProblemId,
    build: Build,
    tests: Vec<Case>,
}

/// Writes out what the store holds for the shard. A problem whose build failed is left as a gap.
pub(super) fn write(
    catalog: &Catalog,
    judge: &Judge,
    selection: &Selection,
    shard: Shard,
    folder: &Path,
) -> Result<()> {
    let settings = Settings {
        selection: selection.clone(),
        limits: judge.settings().limits,
        interpreter: judge.runtime_names(&[Language::DEFAULT])?,
        include_folders: judge.include_digests()?,
    };
    let builds_file = folder.join(BUILDS);
    let mut problems = BTreeMap::new();
    files::replace_compressed(&builds_file, |writer| {
        for (id, basis) in bases(catalog, &settings, Some(shard))? {
            if let Some(row) = current_row(&catalog.store, &id, &basis)? {
                files::json_line(writer, &row)?;
                problems.insert(id, basis);
            }
        }
        Ok(())
    })?;
    let part = Part {
        format: FORMAT,
        shard,
        settings,
        problems,
        sha256: files::sha256(&builds_file)?,
    };
    files::write_json(&folder.join(PART), &part)
}

/// `None` unless the store has a build of the problem with this basis.
fn current_row(store: &Store, id: &ProblemId, basis: &str) -> Result<Option<Row>> {
    match store.build(id)? {
        Some(stored) if stored.basis == basis => Ok(Some(Row {
            id: id.clone(),
            build: stored.build,
            tests: store.tests_of_origin(id, Origin::Generated)?,
        })),
        _ => Ok(None),
    }
}

/// The basis of each problem that a build with these settings would take.
fn bases(
    catalog: &Catalog,
    settings: &Settings,
    shard: Option<Shard>,
) -> Result<BTreeMap<ProblemId, String>> {
    let scope = Scope {
        selection: settings.selection.clone(),
        shard,
        ..Scope::default()
    };
    let mut bases = BTreeMap::new();
    for problem in scope.problems(catalog) {
        let problem = problem?;
        if problem.is_gradable() {
            let solutions = catalog.store.solutions(&problem.id)?;
            let basis = basis(&problem, &solutions, settings.limits);
            bases.insert(problem.id, basis);
        }
    }
    Ok(bases)
}

/// A part, with the folder that it was read from.
struct PartFolder<'a> {
    path: &'a Path,
    part: Part,
}

/// Stores nothing unless the parts are exactly what one build of this store would give. Returns how many problems got
/// tests, and how many tests they got.
pub fn merge(catalog: &Catalog, folders: &[PathBuf], observer: Observer) -> Result<(usize, usize)> {
    let mut parts = Vec::new();
    for path in folders {
        let part = input::read_versioned::<Part>(&path.join(PART), FORMAT)?;
        parts.push(PartFolder { path, part });
    }
    check_parts(catalog, &parts)?;

    let mut problem_count = 0;
    let mut test_count = 0;
    let mut progress = Step::start(observer, "merging", None);
    for PartFolder { path, part } in &parts {
        for record in Records::open(&path.join(BUILDS))? {
            let record = record?;
            let Row { id, build, tests } = record.parse()?;
            let basis = part
                .problems
                .get(&id)
                .with_context(|| format!("{}: {PART} lacks {id}", record.place))?;
            if !tests.is_empty() {
                problem_count += 1;
                test_count += tests.len();
            }
            catalog.store.put_build(&id, basis, &build, tests)?;
            progress.advance();
        }
    }
    Ok((problem_count, test_count))
}

/// Fails unless the parts are all the shards of one build, and that build started from what this store holds.
fn check_parts(catalog: &Catalog, folders: &[PartFolder]) -> Result<()> {
    let mut shards = Vec::new();
    for folder in folders {
        shards.push((folder.path.display(), folder.part.shard));
    }
    Shard::check_whole(&shards)?;

    let first = folders.first().context("there are no parts")?;
    let mut unbuilt = bases(catalog, &first.part.settings, None)?;
    for folder in folders {
        folder.check_same_settings(first)?;
        folder.check_undamaged()?;
        folder.tick_off_problems(&mut unbuilt)?;
    }
    let unbuilt: Vec<&ProblemId> = unbuilt.keys().collect();
    ensure!(
        unbuilt.is_empty(),
        "no part has built {}",
        some_of(&unbuilt)
    );
    Ok(())
}

impl PartFolder<'_> {
    fn check_same_settings(&self, first: &Self) -> Result<()> {
        let changes = changed_fields(&first.part.settings, &self.part.settings);
        ensure!(
            changes.is_empty(),
            "{} and {} have other settings ({})",
            first.path.display(),
            self.path.display(),
            changes.join("; ")
        );
        Ok(())
    }

    fn check_undamaged(&self) -> Result<()> {
        let file = self.path.join(BUILDS);
        let is_whole = files::sha256(&file).is_ok_and(|found| found == self.part.sha256);
        ensure!(
            is_whole,
            "{} is damaged: its SHA-256 is not the one in {PART}",
            file.display()
        );
        Ok(())
    }

    /// Removes the part's problems from `unbuilt`. Fails if one is not there, or is there with another basis.
    fn tick_off_problems(&self, unbuilt: &mut BTreeMap<ProblemId, String>) -> Result<()> {
        let mut mismatched = Vec::new();
        for (id, basis) in &self.part.problems {
            if unbuilt.remove(id).as_ref() != Some(basis) {
                mismatched.push(id);
            }
        }
        ensure!(
            mismatched.is_empty(),
            "{} was built from other statements, tests or solutions than this store has for {}",
            self.path.display(),
            some_of(&mismatched)
        );
        Ok(())
    }
}
