//! A run as one compressed tar file, which is how it is handed to someone else.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::folder::{CONTENT_FILES, RESULTS, Run, SUMMARY};
use super::marks::Mark;
use super::sent_prompts::SENT_PROMPTS;
use crate::config::Home;
use crate::io::temporary::TemporaryFolder;
use crate::io::{files, input, tar_file};
use crate::scenario::repair::Feedback;

/// A bundle that unpacks to more is refused before it can fill the disk. Ten samples of a thousand problems, each with
/// 128,000 tokens, take about 5 GiB.
const MOST_BYTES: u64 = 8 << 30;

/// A run's folder, which lasts as long as this does if it was unpacked from a bundle.
pub enum RunFolder {
    InPlace(PathBuf),
    Unpacked(TemporaryFolder),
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
pub fn write_bundle(home: &Home, folder: &Path, out: &Path, with_hidden_tests: bool) -> Result<()> {
    let mut run = Run::open(folder)?;
    if with_hidden_tests {
        return pack(folder, out);
    }
    run.withhold_hidden_tests();
    // A prompt for a repair shows the test that failed.
    let feedback = run
        .summary
        .identity
        .asking
        .as_ref()
        .and_then(|asking| asking.feedback);
    let public = TemporaryFolder::new()?;
    for name in CONTENT_FILES {
        let path = public.path().join(name);
        match name {
            RESULTS => files::write_json_lines(&path, &run.results)?,
            SUMMARY => files::write_json(&path, &run.summary)?,
            SENT_PROMPTS if feedback == Some(Feedback::All) => {}
            _ => symlink(std::path::absolute(folder.join(name))?, path)?,
        }
    }
    pack(public.path(), out)?;
    if home.verified().is_dir() {
        Mark::of(home, folder)?.pass_on(&Mark::of(home, public.path())?)?;
    }
    Ok(())
}

fn pack(folder: &Path, out: &Path) -> Result<()> {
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
fn unpack(path: &Path) -> Result<TemporaryFolder> {
    let folder = TemporaryFolder::new()?;
    let too_large = format!("it unpacks to over {} GiB", MOST_BYTES >> 30);
    let bytes = input::decompress(File::open(path)?)?;
    tar_file::each_entry(bytes, MOST_BYTES, &too_large, |entry| {
        let Some(name) = name_in_run(&entry.path) else {
            return Ok(());
        };
        ensure!(entry.kind.is_file(), "its {name} is not a plain file");
        let target = folder.path().join(name);
        ensure!(
            !target.exists(),
            "it has two of {name}, and so more than one run"
        );
        let size = io::copy(entry.content, &mut File::create(&target)?).context(name)?;
        ensure!(size == entry.size, "its {name} is cut short");
        Ok(())
    })?;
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
    let draft = TemporaryFolder::inside(parent).with_context(context)?;
    let inner = draft.path().join("run");
    fs::create_dir(&inner).with_context(context)?;
    for name in CONTENT_FILES {
        if from.join(name).exists() {
            fs::copy(from.join(name), inner.join(name)).with_context(context)?;
        }
    }
    fs::rename(inner, target).with_context(context)
}
