//! Writing files so that a crash leaves the old content or the new, and listing, hashing and locking them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use super::temporary::Listing;

/// zstd's own default, which is a good balance of speed and size for text.
pub const ZSTD_LEVEL: i32 = 3;

/// Another process holds the lock on a home or a run.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Busy(pub String);

/// Lets `fill` write a temporary file beside `path`, and then renames that into place.
pub fn replace(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
) -> Result<()> {
    // A rename would put a plain file in the place of a device or a pipe, such as /dev/stdout.
    let is_special = fs::metadata(path).is_ok_and(|found| !found.is_file());
    let written = if is_special {
        write_in_place(path, fill)
    } else {
        write_and_rename(path, fill)
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn write_in_place(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
) -> Result<()> {
    let mut out = BufWriter::new(File::options().write(true).open(path)?);
    fill(&mut out)?;
    out.flush()?;
    Ok(())
}

fn write_and_rename(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
) -> Result<()> {
    // If the path is a symbolic link, the file that it points to is replaced and the link stays.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    // A temporary file is private by default. With this mode the umask decides, as for any new file.
    let draft = tempfile::Builder::new()
        .prefix(".draft")
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    let _listing = Listing::of(draft.path());
    let draft = fill_buffered(draft, |out| fill(out))?;
    draft.as_file().sync_all()?;
    draft.persist(&target)?;
    Ok(())
}

/// Lets `fill` write to `out` through a buffer, and gives `out` back once the buffer is flushed.
pub fn fill_buffered<W: Write>(
    out: W,
    fill: impl FnOnce(&mut BufWriter<W>) -> Result<()>,
) -> Result<W> {
    let mut buffered = BufWriter::new(out);
    fill(&mut buffered)?;
    Ok(buffered
        .into_inner()
        .map_err(io::IntoInnerError::into_error)?)
}

/// Like [`replace`], with gzip or zstd if the name ends in `.gz` or `.zst`.
pub fn replace_compressed(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    replace(path, |file| {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("gz") => {
                let encoder = flate2::write::GzEncoder::new(file, Default::default());
                fill_buffered(encoder, |out| fill(out))?.finish()?;
            }
            Some("zst") => {
                let encoder = zstd::Encoder::new(file, ZSTD_LEVEL)?;
                fill_buffered(encoder, |out| fill(out))?.finish()?;
            }
            _ => fill(file)?,
        }
        Ok(())
    })
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path, |out| Ok(out.write_all(content.as_ref())?))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, |out| json_document(out, value))
}

/// Writes a value as the whole of a JSON file, indented for reading.
pub fn json_document(out: &mut dyn Write, value: &impl Serialize) -> Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    Ok(out.write_all(b"\n")?)
}

pub fn write_json_lines<T: Serialize>(
    path: &Path,
    rows: impl IntoIterator<Item = T>,
) -> Result<()> {
    replace(path, |out| {
        for row in rows {
            json_line(out, &row)?;
        }
        Ok(())
    })
}

/// Writes one line of a JSON Lines file.
pub fn json_line(out: &mut dyn Write, row: &impl Serialize) -> Result<()> {
    serde_json::to_writer(&mut *out, row)?;
    Ok(out.write_all(b"\n")?)
}

/// The file's SHA-256 in hex, as `sha256sum` prints it.
pub fn sha256(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// Whether the file is there, and is not empty.
pub fn has_content(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() > 0)
}

/// The last part of a path, as text.
pub fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn open_lock(path: &Path) -> Result<File> {
    let context = || format!("cannot write {}", path.display());
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).with_context(context)?;
    }
    File::options()
        .create(true)
        .append(true)
        .open(path)
        .with_context(context)
}

/// Waits for the lock on a file. It is held until the returned file is dropped or the process dies.
pub fn wait_for_lock(path: &Path) -> Result<File> {
    let file = open_lock(path)?;
    file.lock()
        .with_context(|| format!("cannot lock {}", path.display()))?;
    Ok(file)
}

/// Like [`wait_for_lock`], but fails at once with `busy` if another process holds the lock.
pub fn try_lock(path: &Path, busy: Busy) -> Result<File> {
    let file = open_lock(path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(fs::TryLockError::WouldBlock) => Err(busy.into()),
        Err(fs::TryLockError::Error(error)) => {
            Err(error).with_context(|| format!("cannot lock {}", path.display()))
        }
    }
}

/// The file itself, or every file under the folder in order of name. Hidden names and linked folders are skipped.
pub fn under(path: &Path) -> Result<Vec<PathBuf>> {
    let is_hidden = |entry: &DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for entry in walk.filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry.with_context(|| format!("cannot read {}", path.display()))?;
        if !entry.path().is_dir() {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}
