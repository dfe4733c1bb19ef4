//! `replies.jsonl`: each reply is on disk as it arrives, and none is ever removed.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tracing::warn;

use super::record::SavedReply;
use crate::problem::ItemId;
use crate::text::{digest, to_json};

pub const REPLIES: &str = "replies.jsonl";

/// Gives each reply to `keep`, and gathers what that makes of it, by id, sample and what was asked.
pub fn read<T>(
    folder: &Path,
    mut keep: impl FnMut(&SavedReply) -> Option<T>,
) -> Result<HashMap<(ItemId, usize, String), T>> {
    let (path, mut found) = (folder.join(REPLIES), HashMap::new());
    let context = || format!("cannot read {}", path.display());
    if path.exists() {
        for (line, number) in BufReader::new(File::open(&path).with_context(context)?)
            .split(b'\n')
            .zip(1..)
        {
            match serde_json::from_slice::<SavedReply>(&line.with_context(context)?) {
                Ok(kept) => found
                    .extend(keep(&kept).map(|value| ((kept.id, kept.sample, kept.asked), value))),
                Err(_) => warn!(
                    "{}, line {number}: the reply is damaged or was cut short, and is not used",
                    path.display()
                ),
            }
        }
    }
    Ok(found)
}

/// Adds the wanted replies of one run to another that lacks them.
pub fn copy(from: &Path, to: &Path, is_wanted: impl Fn(&SavedReply) -> bool) -> Result<()> {
    let held = read(to, |kept| Some(digest([&kept.reply.text])))?;
    let is_new = |kept: &SavedReply| {
        held.get(&(kept.id.clone(), kept.sample, kept.asked.clone()))
            != Some(&digest([&kept.reply.text]))
    };
    let mut new: Vec<_> = read(from, |kept| {
        (is_wanted(kept) && is_new(kept)).then(|| kept.clone())
    })?
    .into_iter()
    .collect();
    new.sort_by(|a, b| a.0.cmp(&b.0));
    if new.is_empty() {
        return Ok(());
    }
    let mut log = Log::open(to)?;
    new.iter().try_for_each(|(_, kept)| log.add(kept))
}

pub struct Log {
    file: File,
    path: PathBuf,
}

impl Log {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(REPLIES);
        let open = || {
            let mut file = File::options()
                .create(true)
                .read(true)
                .append(true)
                .open(&path)?;
            let mut last = [b'\n'];
            file.metadata()?
                .len()
                .checked_sub(1)
                .map_or(Ok(()), |end| file.read_exact_at(&mut last, end))?;
            // A crash may have cut the last line short.
            if last != [b'\n'] {
                file.write_all(b"\n")?;
            }
            std::io::Result::Ok(file)
        };
        Ok(Self {
            file: open().with_context(|| format!("cannot write {}", path.display()))?,
            path,
        })
    }

    pub fn add(&mut self, kept: &SavedReply) -> Result<()> {
        self.file
            .write_all((to_json(kept) + "\n").as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}
