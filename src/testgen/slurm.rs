//! Prepares a build of tests for Slurm.
//!
//! Machines cannot safely write to one store, so each part gets a copy of it, with the tests of its own problems only.
//! The builds in the copies of an earlier submission are taken into the store first, so no problem is built twice.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Scope;
use super::part::{self, STORE_COPY};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::io::files::{self, Busy};
use crate::problem::{Origin, Shard};
use crate::sandbox::Limits;
use crate::store::Store;

/// The folders of one submission.
pub struct Prepared {
    pub logs: PathBuf,
    /// It has a folder for each part, named by its number, with a [`STORE_COPY`] in it.
    pub parts: PathBuf,
}

/// Held by whoever builds a part in this folder, or is about to remove it.
pub(super) fn lock_part(folder: &Path) -> Result<File> {
    let busy = Busy(format!(
        "a part is still being built in {}",
        folder.display()
    ));
    files::try_lock(&folder.join(".lock"), busy)
}

/// No program is run here, so this host needs no sandbox.
pub fn prepare(home: &Home, scope: &Scope, limits: Limits, count: u32) -> Result<Prepared> {
    let catalog = Catalog::open(home)?;
    let logs = std::path::absolute(home.parts_for_slurm())?;
    let parts = logs.join("parts");
    let bases = part::bases(&catalog, scope, limits)?;

    let earlier_folders = Vec::from_iter(fs::read_dir(&parts).into_iter().flatten().flatten());
    let mut locks = Vec::new();
    for folder in &earlier_folders {
        locks.push(lock_part(&folder.path())?);
        let copy = folder.path().join(STORE_COPY);
        if !copy.exists() {
            continue;
        }
        let earlier = Store::open(&home.with_store(copy))?;
        let shard: Shard = format!("{}/{}", folder.file_name().display(), earlier_folders.len())
            .parse()
            .ok()
            .with_context(|| format!("{} is not a part", folder.path().display()))?;
        for (id, basis) in bases.iter().filter(|(id, _)| shard.has(id)) {
            let is_built = catalog
                .store
                .build(id)?
                .is_some_and(|own| own.basis == *basis);
            if let Some(built) = earlier
                .build(id)?
                .filter(|built| built.basis == *basis && !is_built)
            {
                let tests = earlier.tests_of_origin(id, Origin::Generated)?;
                catalog.store.put_build(id, basis, &built.build, tests)?;
            }
        }
    }
    drop(locks);
    if !earlier_folders.is_empty() {
        fs::remove_dir_all(&parts).with_context(|| format!("cannot remove {}", parts.display()))?;
    }

    let mut copies = Vec::new();
    for part in 1..=count {
        let folder = parts.join(part.to_string());
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let shard = Shard { part, of: count };
        let own = Vec::from_iter(bases.keys().filter(|id| shard.has(id)));
        copies.push((folder.join(STORE_COPY), own));
    }
    catalog.store.copy_with_tests_of(&copies)?;
    Ok(Prepared { logs, parts })
}
