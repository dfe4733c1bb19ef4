//! The folders of headers that the operator adds, such as the AtCoder Library.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::io::files;
use crate::text::digest;

pub struct IncludeFolder {
    pub path: PathBuf,
    /// Depends on the files' names and content, and not on where the folder lies.
    pub digest: String,
}

impl IncludeFolder {
    pub fn read(given: &Path) -> Result<Self> {
        let context = || format!("cannot read the include folder {}", given.display());
        let path = given.canonicalize().with_context(context)?;
        ensure!(
            path.is_dir(),
            "{} is not a folder of headers",
            given.display()
        );

        let mut parts = Vec::new();
        for file in files::under(&path)? {
            parts.push(file.strip_prefix(&path)?.to_string_lossy().into_owned());
            parts.push(files::sha256(&file).with_context(context)?);
        }
        Ok(Self {
            digest: digest(parts),
            path,
        })
    }
}
