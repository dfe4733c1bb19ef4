//! Keeps what the compiler made of reference solutions, so that each is compiled once across builds.

use std::fs;
use std::path::{Path, PathBuf};

use crate::io::files;
use crate::text::digest;

/// The place of one program in the cache.
pub struct CachedProgram {
    executable: PathBuf,
    error: PathBuf,
}

impl CachedProgram {
    /// `fingerprint` stands for the compiler, its flags and the include folders.
    pub fn of(cache_folder: &Path, fingerprint: &str, source: &str) -> Self {
        let key = digest([fingerprint, source]);
        let executable = cache_folder.join("programs").join(&key[..40]);
        Self {
            error: executable.with_extension("error"),
            executable,
        }
    }

    /// The executable, or else what the compiler said.
    pub fn read(&self) -> Option<Result<Vec<u8>, String>> {
        match fs::read(&self.executable) {
            Ok(executable) => Some(Ok(executable)),
            Err(_) => fs::read_to_string(&self.error).ok().map(Err),
        }
    }

    /// A cache that cannot be written costs only time, so errors are dropped.
    pub fn write(&self, compiled: &Result<Vec<u8>, String>) {
        let (path, content) = match compiled {
            Ok(executable) => (&self.executable, executable.as_slice()),
            Err(error) => (&self.error, error.as_bytes()),
        };
        drop(files::write(path, content));
    }
}
