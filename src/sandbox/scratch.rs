//! The supervisor's view of a jail's scratch folder, which is the only place where a program can write.
//!
//! Under namespaces it is a small file system of the jail's own. Under Landlock it is a temporary folder of the host's,
//! whose size nothing but the supervisor limits.

use std::fs::{self, File, FileTimes, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;

/// Empty files take no space, so their number has a limit of its own.
pub const MOST_FILES: usize = 1024;
/// How much of the host's free space may go while a program is using a folder there, beyond what the folder may hold.
const MOST_UNSEEN_MB: u64 = 1024;
const OWNER_ONLY: u32 = 0o700;

pub struct Scratch {
    folder: File,
    on_host: Option<TempDir>,
}

/// No program can set a file's time, so any other time on the folder will show that a program has changed it.
pub fn mark_as_new(folder: &File) -> io::Result<()> {
    folder.set_times(FileTimes::new().set_modified(UNIX_EPOCH))
}

/// Removes a folder of the host's, even if a program has made folders in it that their owner may not enter.
pub fn remove(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY))?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove(&entry.path())?;
        }
    }
    fs::remove_dir_all(folder)
}

impl Scratch {
    pub fn on_host() -> Result<Self> {
        let made = tempfile::Builder::new()
            .prefix("contestbench-")
            .permissions(Permissions::from_mode(OWNER_ONLY))
            .tempdir()
            .context("cannot make a scratch folder: set TMPDIR to a folder that can be written")?;
        let folder = File::open(made.path())?;
        mark_as_new(&folder)?;
        Ok(Self {
            folder,
            on_host: Some(made),
        })
    }

    /// Opens the folder that a jail has mounted, through its keeper's root.
    pub fn in_jail(keeper: u32) -> Result<Self> {
        let path = format!("/proc/{keeper}/root{}", super::root::SCRATCH);
        let scratch = Self {
            folder: File::open(&path).context(path)?,
            on_host: None,
        };
        ensure!(scratch.is_new()?, "the jail's scratch folder is not new");
        Ok(scratch)
    }

    pub fn host_path(&self) -> Option<&Path> {
        self.on_host.as_ref().map(TempDir::path)
    }

    /// Whether no program has put anything in it.
    pub fn is_new(&self) -> io::Result<bool> {
        Ok(self.folder.metadata()?.mtime() == 0)
    }

    /// Whether a folder of the host's holds more than a jail's own could.
    ///
    /// A file that is deleted while it is open cannot be seen. So the host's free space is followed too, from
    /// `first_free`, which the caller keeps for one run. Another process may have taken that space, so its loss is an
    /// error and no verdict.
    pub fn is_overfull(&self, output_mb: u64, first_free: &mut Option<u64>) -> Result<bool> {
        let Some(path) = self.host_path() else {
            return Ok(false);
        };
        if self.is_new()? {
            return Ok(false);
        }
        let mut bytes = 0;
        for (entry, count) in WalkDir::new(path).min_depth(1).into_iter().zip(1..) {
            bytes += entry
                .and_then(|entry| entry.metadata())
                .map_or(0, |file| file.len());
            if count > MOST_FILES || bytes > (output_mb + 1) << 20 {
                return Ok(true);
            }
        }
        let space = rustix::fs::fstatvfs(&self.folder)?;
        let free = space.f_bavail * space.f_frsize;
        let lost = first_free.get_or_insert(free).saturating_sub(free);
        ensure!(
            lost >> 20 <= output_mb + MOST_UNSEEN_MB,
            "the disk of {} filled up while the program was writing temporary files",
            path.display()
        );
        Ok(false)
    }
}
