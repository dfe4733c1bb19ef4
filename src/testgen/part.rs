//! One machine's share of `tests build`, as a folder that another machine's store can take in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::build::{Scope, bases};
use crate::catalog::Catalog;
use crate::io::files;
use crate::io::input::{self, Records};
use crate::io::progress::{Observer, Step};
use crate::problem::{Build, Case, Origin, ProblemId, Selection, Shard};
use crate::sandbox::Limits;
use crate::text::{changed_fields, some_of};

const FORMAT: u32 = 1;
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
pub fn write(catalog: &Catalog, shard: Shard, settings: Settings, out: &Path) -> Result<()> {
    let scope = Scope {
        selection: settings.selection.clone(),
        shard: Some(shard),
        ..Scope::default()
    };
    let (store, mut problems) = (&catalog.store, BTreeMap::new());
    files::replace_compressed(&out.join(BUILDS), |rows| {
        for (id, basis) in bases(catalog, &scope, settings.limits)? {
            if let Some(crate::store::StoredBuild { build, .. }) =
                store.build(&id)?.filter(|stored| stored.basis == basis)
            {
                let tests = store.tests_of_origin(&id, Origin::Generated)?;
                files::json_line(
                    rows,
                    &Row {
                        id: id.clone(),
                        build,
                        tests,
                    },
                )?;
                problems.insert(id, basis);
            }
        }
        Ok(())
    })?;
    let sha256 = files::sha256(&out.join(BUILDS))?;
    files::write_json(
        &out.join(PART),
        &Part {
            format: FORMAT,
            shard,
            settings,
            problems,
            sha256,
        },
    )
}

/// Stores nothing unless the parts are exactly what one build of this store would give. Counts the problems and tests.
pub fn merge(catalog: &Catalog, folders: &[PathBuf], observer: Observer) -> Result<(usize, usize)> {
    let read = |folder: &PathBuf| input::read_versioned::<Part>(&folder.join(PART), FORMAT);
    let parts = folders.iter().map(read).collect::<Result<Vec<_>>>()?;
    let named = || folders.iter().zip(&parts);
    Shard::check_whole(
        &named()
            .map(|(folder, part)| (folder.display(), part.shard))
            .collect::<Vec<_>>(),
    )?;
    let settings = &parts.first().context("there are no parts")?.settings;
    let scope = Scope {
        selection: settings.selection.clone(),
        ..Scope::default()
    };
    let mut wanted = bases(catalog, &scope, settings.limits)?;
    for (folder, part) in named() {
        let (changes, file) = (
            changed_fields(settings, &part.settings),
            folder.join(BUILDS),
        );
        if !changes.is_empty() {
            bail!(
                "{} and {} have other settings ({})",
                folders[0].display(),
                folder.display(),
                changes.join("; ")
            );
        }
        let is_whole = files::sha256(&file).is_ok_and(|found| found == part.sha256);
        ensure!(
            is_whole,
            "{} is damaged: its SHA-256 is not the one in {PART}",
            file.display()
        );
        let is_foreign =
            |(id, basis): &(&ProblemId, &String)| wanted.remove(*id).as_ref() != Some(basis);
        let foreign: Vec<_> = part
            .problems
            .iter()
            .filter(is_foreign)
            .map(|(id, _)| id)
            .collect();
        ensure!(
            foreign.is_empty(),
            "{} was built from other statements, tests or solutions than this store has for {}",
            folder.display(),
            some_of(&foreign)
        );
    }
    ensure!(
        wanted.is_empty(),
        "no part has built {}",
        some_of(&wanted.keys().collect::<Vec<_>>())
    );

    let (mut problems, mut count, mut progress) = (0, 0, Step::start(observer, "merging", None));
    for (folder, part) in named() {
        for record in Records::open(&folder.join(BUILDS))? {
            let record = record?;
            let Row { id, build, tests } = record.parse()?;
            let basis = part
                .problems
                .get(&id)
                .with_context(|| format!("{}: {PART} lacks {id}", record.place))?;
            (problems, count) = (
                problems + usize::from(!tests.is_empty()),
                count + tests.len(),
            );
            catalog.store.put_build(&id, basis, &build, tests)?;
            progress.advance();
        }
    }
    Ok((problems, count))
}
