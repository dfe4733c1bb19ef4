//! Freezes the store into the next release. It is built aside and renamed into place, so none is ever half there.

use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::manifest::{LEFT_OUT, MANIFEST, Manifest, PROBLEMS, tests_file};
use super::{Folder, versions};
use crate::catalog::Catalog;
use crate::files;
use crate::home::Home;
use crate::problem::Selection;
use crate::progress::{Progress, warn};
use crate::sources::Sources;
use crate::store::Store;

const DRAFT: &str = ".draft";

pub struct Created {
    pub folder: Folder,
    /// False when the latest release had this content already.
    pub is_new: bool,
}

pub fn create(home: &Home, store: &Store, sources: &Sources, selection: &Selection) -> Result<Created> {
    let _lock = files::wait_for_lock(&home.releases().join(".lock"))?;
    let _snapshot = store.snapshot()?;
    let catalog = Catalog::new(store, sources)?;
    let (mut problems, mut left_out) = (Vec::new(), Vec::new());
    for item in catalog.selected(selection) {
        let item = item?;
        match item.left_out {
            Some(reason) => left_out.push(reason),
            None => problems.extend(item.problem()),
        }
    }
    ensure!(!problems.is_empty(), "the store has no problem to release; `status` shows what it holds and lacks");
    let mut manifest = Manifest::of(&problems, left_out.len());

    let latest = versions(home)?.last().copied();
    let mut previous =
        latest.and_then(|version| Folder::of_version(home, version).inspect_err(|e| warn(format_args!("{e:#}"))).ok());
    if let Some(folder) = previous.take_if(|folder| folder.manifest.digest == manifest.digest && is_whole(folder)) {
        return Ok(Created { folder, is_new: false });
    }

    let draft = home.releases().join(DRAFT);
    let mut build = || {
        // What a killed run left.
        if draft.exists() {
            fs::remove_dir_all(&draft)?;
        }
        fs::create_dir_all(draft.join("tests"))?;
        let progress = Progress::new("releasing", Some(problems.len()));
        for problem in &problems {
            let name = tests_file(problem);
            if let Entry::Vacant(entry) = manifest.files.entry(name.clone()) {
                let sha256 = match previous.as_ref().and_then(|previous| link(previous, &name, &draft)) {
                    Some(sha256) => sha256,
                    None => write_rows(&draft.join(&name), catalog.item(&problem.id)?.read_tests(store))?,
                };
                entry.insert(sha256);
            }
            progress.advance(1);
        }
        manifest.files.insert(PROBLEMS.to_owned(), write_rows(&draft.join(PROBLEMS), problems.iter().map(Ok))?);
        manifest.files.insert(LEFT_OUT.to_owned(), write_rows(&draft.join(LEFT_OUT), left_out.iter().map(Ok))?);
        files::write_json(&draft.join(MANIFEST), &manifest)?;
        // One flush of the file system costs less than one for each of thousands of files.
        rustix::fs::syncfs(File::open(&draft)?)?;
        let version = latest.unwrap_or(0) + 1;
        fs::rename(&draft, home.releases().join(format!("v{version}")))?;
        Folder::of_version(home, version)
    };
    let folder = build().inspect_err(|_| drop(fs::remove_dir_all(&draft)));
    Ok(Created {
        folder: folder.with_context(|| format!("cannot make a release in {}", home.releases().display()))?,
        is_new: true,
    })
}

fn is_whole(folder: &Folder) -> bool {
    let damage = folder.verify();
    damage.iter().for_each(warn);
    damage.is_empty()
}

/// Shares the previous release's file if it is whole, and gives its SHA-256.
fn link(previous: &Folder, name: &str, draft: &Path) -> Option<String> {
    previous.check(name).ok()?;
    fs::hard_link(previous.path.join(name), draft.join(name)).ok()?;
    previous.manifest.files.get(name).cloned()
}

/// Writes compressed JSON Lines, and gives the file's SHA-256.
fn write_rows<T: Serialize>(path: &Path, mut rows: impl Iterator<Item = Result<T>>) -> Result<String> {
    let mut encoder = zstd::Encoder::new(File::create(path)?, 3)?;
    encoder.include_checksum(true)?;
    let mut out = std::io::BufWriter::new(encoder);
    rows.try_for_each(|row| files::json_line(&mut out, &row?))?;
    out.into_inner().map_err(std::io::IntoInnerError::into_error)?.finish()?;
    Ok(files::sha256(path)?)
}
