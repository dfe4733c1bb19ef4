//! A file of JSON Lines that is only ever added to, and that survives a crash in the middle of a line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::text::to_json;

/// Hands over the records one at a time, and gives the numbers of the lines that are damaged. A missing file has none.
pub fn read<T: DeserializeOwned>(path: &Path, mut each: impl FnMut(T)) -> Result<Vec<usize>> {
    let mut damaged = Vec::new();
    if !path.exists() {
        return Ok(damaged);
    }
    let context = || format!("cannot read {}", path.display());
    let lines = BufReader::new(File::open(path).with_context(context)?).split(b'\n');
    for (line, number) in lines.zip(1..) {
        match serde_json::from_slice(&line.with_context(context)?) {
            Ok(record) => each(record),
            Err(_) => damaged.push(number),
        }
    }
    Ok(damaged)
}

/// The file, open for adding to.
pub struct Log {
    file: File,
    path: PathBuf,
}

impl Log {
    pub fn open(path: PathBuf) -> Result<Self> {
        let file = open_on_a_new_line(&path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { file, path })
    }

    /// Waits until what has been added is on the disk.
    pub fn sync(&self) -> Result<()> {
        self.file
            .sync_all()
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn add(&mut self, record: &impl Serialize) -> Result<()> {
        let line = to_json(record) + "\n";
        self.file
            .write_all(line.as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// A crash may have cut the last line short, and the next record must not be joined to it.
fn open_on_a_new_line(path: &Path) -> io::Result<File> {
    let mut file = File::options()
        .create(true)
        .read(true)
        .append(true)
        .open(path)?;
    let length = file.metadata()?.len();
    if length > 0 {
        let mut last = [0];
        file.read_exact_at(&mut last, length - 1)?;
        if last != *b"\n" {
            file.write_all(b"\n")?;
        }
    }
    Ok(file)
}
