//! Writing files so that a crash leaves the old content or the new, and hashing them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use sha2::{Digest, Sha256};

/// Fills a temporary file beside `path`, then renames it into place.
pub fn replace<T>(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    let write = || {
        // A rename would put a plain file in the place of a device or a pipe.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            let mut out = BufWriter::new(File::options().write(true).open(path)?);
            let value = fill(&mut out)?;
            out.flush()?;
            return Ok(value);
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let draft = tempfile::Builder::new()
            .prefix(".draft")
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        let mut out = BufWriter::new(draft);
        let value = fill(&mut out)?;
        let draft = out.into_inner().map_err(io::IntoInnerError::into_error)?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        anyhow::Ok(value)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Like [`replace`], with gzip or zstd if the name ends in `.gz` or `.zst`.
pub fn replace_compressed(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    fn buffered<W: Write>(out: W, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<W> {
        let mut out = BufWriter::new(out);
        fill(&mut out)?;
        Ok(out.into_inner().map_err(io::IntoInnerError::into_error)?)
    }
    replace(path, |out| {
        match path.extension().and_then(|end| end.to_str()) {
            Some("gz") => Ok(buffered(
                flate2::write::GzEncoder::new(out, Default::default()),
                fill,
            )?
            .finish()
            .map(drop)?),
            Some("zst") => Ok(buffered(zstd::Encoder::new(out, 3)?, fill)?
                .finish()
                .map(drop)?),
            _ => fill(out),
        }
    })
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, |out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        Ok(out.write_all(b"\n")?)
    })
}

pub fn write_json_lines<T: Serialize>(
    path: &Path,
    rows: impl IntoIterator<Item = T>,
) -> Result<()> {
    replace(path, |out| {
        rows.into_iter().try_for_each(|row| json_line(out, &row))
    })
}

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

fn open_lock(path: &Path) -> Result<File> {
    let open = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::options().create(true).append(true).open(path)
    };
    open().with_context(|| format!("cannot write {}", path.display()))
}

/// Holds the lock until the file is dropped or the process dies.
pub fn wait_for_lock(path: &Path) -> Result<File> {
    let file = open_lock(path)?;
    file.lock()
        .with_context(|| format!("cannot lock {}", path.display()))?;
    Ok(file)
}

/// Like [`wait_for_lock`], but `None` at once if another process holds it.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let file = open_lock(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(error)) => {
            Err(error).with_context(|| format!("cannot lock {}", path.display()))
        }
    }
}

/// The file itself, or every file under the folder in name order. Hidden names and linked folders are passed over.
pub fn under(path: &Path) -> Result<Vec<std::path::PathBuf>> {
    let context = || format!("cannot read {}", path.display());
    if !fs::metadata(path).with_context(context)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut entries = fs::read_dir(path)
        .and_then(Iterator::collect::<io::Result<Vec<_>>>)
        .with_context(context)?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut found = Vec::new();
    for entry in entries {
        let path = entry.path();
        if !(entry.file_name().as_encoded_bytes().starts_with(b".")
            || path.is_symlink() && path.is_dir())
        {
            found.extend(under(&path)?);
        }
    }
    Ok(found)
}
