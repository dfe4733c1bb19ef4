//! A run as one compressed tar file, which is how it is handed to someone else.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::folder::{CONTENT_FILES, Run};
use crate::io::{files, input};

/// A bundle that unpacks to more is refused before it can fill the disk. Ten samples of a thousand problems, each with
/// 128,000 tokens, take about 5 GiB.
const MOST_BYTES: u64 = 8 << 30;

/// A run's folder, which lasts as long as this does if it was unpacked from a bundle.
pub enum RunFolder {
    InPlace(PathBuf),
    Unpacked(TempDir),
}

impl RunFolder {
    /// Takes a run's folder or a bundle.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.is_file() {
            return Ok(Self::InPlace(path.to_owned()));
        }
        let unpacked =
            unpack(path).with_context(|| format!("{} is not a run's bundle", path.display()))?;
        Ok(Self::Unpacked(unpacked))
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::InPlace(path) => path,
            Self::Unpacked(folder) => folder.path(),
        }
    }
}

/// Whether the file is named like a bundle.
pub fn is_bundle_name(path: &Path) -> bool {
    let name = files::name_of(path).to_lowercase();
    [".tar", ".tar.zst", ".tar.gz", ".tgz"]
        .iter()
        .any(|end| name.ends_with(end))
}

/// Packs the run in `folder`. The same run always gives the same bytes.
pub fn write_bundle(folder: &Path, out: &Path) -> Result<()> {
    Run::open(folder)?;
    files::replace_compressed(out, |out| {
        let mut tar = tar::Builder::new(out);
        tar.mode(tar::HeaderMode::Deterministic);
        for name in CONTENT_FILES {
            if folder.join(name).exists() {
                tar.append_path_with_name(folder.join(name), name)?;
            }
        }
        Ok(tar.finish()?)
    })
}

/// Only plain files with a run's own names are written. All else is passed over, so nothing in a bundle can land outside
/// the folder, name a path of this machine, or claim to be verified.
fn unpack(path: &Path) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("bundle").tempdir()?;
    let bytes = input::decompress(File::open(path)?)?.take(MOST_BYTES);
    let mut room = MOST_BYTES;
    for entry in tar::Archive::new(bytes).entries()? {
        // The reader's own message quotes whatever bytes it took for a header.
        let mut entry = entry.ok().context("it is not a whole tar file")?;
        let Some(name) = name_in_run(&entry.path()?) else {
            continue;
        };
        ensure!(
            entry.header().entry_type().is_file(),
            "its {name} is not a plain file"
        );
        ensure!(
            entry.size() <= room,
            "it unpacks to over {} GiB",
            MOST_BYTES >> 30
        );
        room -= entry.size();
        let target = folder.path().join(name);
        ensure!(
            !target.exists(),
            "it has two of {name}, and so more than one run"
        );
        let size = io::copy(&mut entry, &mut File::create(&target)?).context(name)?;
        ensure!(size == entry.size(), "its {name} is cut short");
    }
    ensure!(
        Run::is_at(folder.path()) && Run::is_finished(folder.path()),
        "it holds no finished run"
    );
    Ok(folder)
}

/// A folder that someone packed with `tar` has its own path in front of each file's name. The parts of a run that Slurm
/// made are runs too, and are passed over.
fn name_in_run(path: &Path) -> Option<&'static str> {
    if path
        .components()
        .any(|part| part == Component::Normal(super::slurm::FOLDER.as_ref()))
    {
        return None;
    }
    CONTENT_FILES.into_iter().find(|name| path.ends_with(name))
}

/// Copies a run into a new folder, which appears whole or not at all.
pub fn copy_run(from: &Path, to: &Path) -> Result<()> {
    let context = || format!("cannot write {}", to.display());
    let target = std::path::absolute(to)?;
    let parent = target.parent().with_context(context)?;
    fs::create_dir_all(parent).with_context(context)?;
    let draft = tempfile::Builder::new()
        .prefix(".draft")
        .tempdir_in(parent)
        .with_context(context)?;
    let inner = draft.path().join("run");
    fs::create_dir(&inner).with_context(context)?;
    for name in CONTENT_FILES {
        if from.join(name).exists() {
            fs::copy(from.join(name), inner.join(name)).with_context(context)?;
        }
    }
    fs::rename(inner, target).with_context(context)
}
