//! Prepares a build of tests for Slurm.
//!
//! Machines cannot safely write to one store, so each part gets a copy of it, with the tests of its own problems only.
//! The builds in the copies of an earlier submission are taken into the store first, so no problem is built twice.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::Utc;

use super::Scope;
use super::part::{self, STORE_COPY};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::io::files::{self, Busy};
use crate::problem::{Origin, Shard};
use crate::sandbox::Limits;
use crate::store::{Store, StoredBuild};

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
    take_in_earlier_submissions(home, &catalog, &logs, limits)?;

    // The jobs of an earlier submission may still be waiting, and must not find this one's copies.
    fs::create_dir_all(&logs).with_context(|| format!("cannot make {}", logs.display()))?;
    let parts = logs.join(Utc::now().format("%Y-%m-%dT%H.%M.%S%.6f").to_string());
    let bases = part::bases(&catalog, scope, limits)?;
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

/// Stores each build in their copies that the store lacks and could use, and then removes them.
fn take_in_earlier_submissions(
    home: &Home,
    catalog: &Catalog,
    logs: &Path,
    limits: Limits,
) -> Result<()> {
    let bases = part::bases(catalog, &Scope::default(), limits)?;
    for submission in folders_in(logs) {
        let mut locks = Vec::new();
        for folder in folders_in(&submission) {
            locks.push(lock_part(&folder)?);
            let copy = folder.join(STORE_COPY);
            if !copy.exists() {
                continue;
            }
            let earlier = Store::open(&home.with_store(copy))?;
            for (id, basis) in &bases {
                let is_current = |built: &StoredBuild| built.basis == *basis;
                if let Some(built) = earlier.build(id)?.filter(is_current)
                    && catalog.store.build(id)?.filter(is_current).is_none()
                {
                    let tests = earlier.tests_of_origin(id, Origin::Generated)?;
                    catalog.store.put_build(id, basis, &built.build, tests)?;
                }
            }
        }
        // A network file system cannot remove a folder while a file in it is open.
        drop(locks);
        fs::remove_dir_all(&submission)
            .with_context(|| format!("cannot remove {}", submission.display()))?;
    }
    Ok(())
}

fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .collect()
}
