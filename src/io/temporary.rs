//! Temporary files and folders. They are removed when they are dropped, and are listed so that a signal can remove them too.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tempfile::TempDir;

/// Another thread may add a file to a folder while that is being removed.
const TRIES_TO_REMOVE: usize = 5;

static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Keeps a temporary path on the list for as long as it lives.
pub struct Listing(PathBuf);

impl Listing {
    pub fn of(path: &Path) -> Self {
        PATHS.lock().insert(path.to_owned());
        Self(path.to_owned())
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        PATHS.lock().remove(&self.0);
    }
}

pub struct TemporaryFolder {
    folder: TempDir,
    _listing: Listing,
}

impl TemporaryFolder {
    pub fn new() -> Result<Self> {
        Self::inside(&std::env::temp_dir()).context("cannot make a temporary folder (TMPDIR)")
    }

    pub fn inside(parent: &Path) -> std::io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix(".draft")
            .tempdir_in(parent)?;
        Ok(Self {
            _listing: Listing::of(folder.path()),
            folder,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes them all, and calls `end`, which must end the process. Until then, no other thread can finish with one.
pub fn remove_all_and_end(end: impl FnOnce()) {
    let paths = PATHS.lock();
    for path in paths.iter() {
        for _ in 0..TRIES_TO_REMOVE {
            if path.exists() {
                drop(fs::remove_dir_all(path).or_else(|_| fs::remove_file(path)));
            }
        }
    }
    end();
}
