//! One machine's share of a build, as a folder that another machine's store can take in.
//!
//! [`write()`] puts a [`Row`] for each problem of a shard into one file, and describes it in a [`Part`]. The part names
//! each problem's basis, the digest of all that its build started from. [`merge`] works out the same digests for its own
//! store, and takes in each row whose digest matches.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tracing::warn;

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
/// The name in a part's folder of the copy of the store that it was built in, if it had one.
pub const STORE_COPY: &str = "store-copy.db";
const BUILDS: &str = "builds.jsonl.zst";

/// `part.json`. It is written last, so a folder that has it is complete.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Part {
    format: u32,
    shard: Shard,
    settings: Settings,
    /// The version of each toolchain that its references could run under.
    #[serde(default)]
    toolchains: BTreeMap<String, String>,
    /// One message for each build that ended in an error.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    failures: Vec<String>,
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
    scope: &Scope,
    shard: Shard,
    failures: &[String],
    folder: &Path,
) -> Result<()> {
    let settings = Settings {
        selection: scope.selection.clone(),
        limits: judge.settings().limits,
        interpreter: judge.runtime_names(&[Language::DEFAULT])?,
        include_folders: judge.include_digests()?,
    };
    let builds_file = folder.join(BUILDS);
    let mut problems = BTreeMap::new();
    files::replace_compressed(&builds_file, |writer| {
        for (id, basis) in bases(catalog, scope, settings.limits)? {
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
        toolchains: judge.reference_toolchains(),
        failures: failures.to_vec(),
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

/// The basis of each problem that a build of the scope would take.
pub(super) fn bases(
    catalog: &Catalog,
    scope: &Scope,
    limits: Limits,
) -> Result<BTreeMap<ProblemId, String>> {
    let mut bases = BTreeMap::new();
    for problem in scope.problems(catalog) {
        let problem = problem?;
        if problem.is_gradable() {
            let solutions = catalog.store.solutions(&problem.id)?;
            let added_inputs = catalog.store.added_inputs(&problem.id)?;
            let basis = basis(&problem, &solutions, &added_inputs, limits);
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

/// What a merge has done.
#[derive(Default, Serialize)]
pub struct Merged {
    /// How many problems got tests, and how many tests they got.
    pub problems: usize,
    pub tests: usize,
    /// Problems whose statement, tests or solutions are not those that their part was built from.
    pub changed: Vec<ProblemId>,
    /// Problems that no part holds, because their build failed or they are new.
    pub unbuilt: Vec<ProblemId>,
    /// What the parts say of their failures.
    pub failures: Vec<String>,
}

/// Stores the build of each problem that started from what this store holds. The other problems keep their last build.
/// It stores nothing unless the parts are all those of one build, and are undamaged.
pub fn merge(catalog: &Catalog, folders: &[PathBuf], observer: Observer) -> Result<Merged> {
    let mut parts = Vec::new();
    for path in folders {
        let part = input::read_versioned::<Part>(&path.join(PART), FORMAT)?;
        parts.push(PartFolder { path, part });
    }
    let settings = check_parts(&parts)?;
    let scope = Scope {
        selection: settings.selection.clone(),
        ..Scope::default()
    };
    let mut unbuilt = bases(catalog, &scope, settings.limits)?;

    let mut merged = Merged::default();
    let total = parts.iter().map(|folder| folder.part.problems.len()).sum();
    let mut progress = Step::start(observer, "merging", Some(total));
    for PartFolder { path, part } in &parts {
        merged.failures.extend_from_slice(&part.failures);
        for record in Records::open(&path.join(BUILDS))? {
            let record = record?;
            let Row { id, build, tests } = record.parse()?;
            let basis = part
                .problems
                .get(&id)
                .with_context(|| format!("{}: {PART} lacks {id}", record.place))?;
            progress.advance();
            if unbuilt.remove(&id).as_ref() != Some(basis) {
                merged.changed.push(id);
                continue;
            }
            merged.problems += usize::from(!tests.is_empty());
            merged.tests += tests.len();
            catalog.store.put_build(&id, basis, &build, tests)?;
        }
    }
    ensure!(
        total == 0 || merged.changed.len() < total,
        "nothing was stored: the parts were built from other statements, tests or solutions than this store has for {}",
        some_of(&merged.changed)
    );
    for folder in folders {
        // It only takes up room now, and most parts have none.
        drop(std::fs::remove_file(folder.join(STORE_COPY)));
    }
    merged.unbuilt = unbuilt.into_keys().collect();
    Ok(merged)
}

/// Fails unless the parts are all the shards of one build, whose settings it gives.
fn check_parts<'a>(folders: &'a [PartFolder]) -> Result<&'a Settings> {
    let mut shards = Vec::new();
    for folder in folders {
        shards.push((folder.path.display(), folder.part.shard));
    }
    Shard::check_whole(&shards)?;

    let first = folders.first().context("there are no parts")?;
    for folder in folders {
        folder.check_same_settings(first)?;
        folder.check_undamaged()?;
        let changes = changed_fields(&first.part.toolchains, &folder.part.toolchains);
        if !changes.is_empty() {
            warn!(
                "{} and {} were built with other toolchains, so a reference may count in only one ({})",
                first.path.display(),
                folder.path.display(),
                changes.join("; ")
            );
        }
    }
    Ok(&first.part.settings)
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
}
