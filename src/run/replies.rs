//! `replies.jsonl`, which holds what a model said. Replies cost money, so each is written as it arrives and none is ever
//! removed. A later line with the same key replaces an earlier one.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tracing::warn;

use super::record::{GradedSample, SavedReply};
use crate::problem::ItemId;
use crate::text::{digest, to_json};

pub const REPLIES: &str = "replies.jsonl";

/// What a reply is the reply to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ReplyKey {
    pub id: ItemId,
    pub sample: usize,
    pub question_digest: String,
}

impl ReplyKey {
    /// `None` for a sample that has no reply.
    pub fn of_sample(sample: &GradedSample) -> Option<Self> {
        Some(Self {
            id: sample.id.clone(),
            sample: sample.sample,
            question_digest: sample.answer.question_digest.clone()?,
        })
    }

    fn of(saved: &SavedReply) -> Self {
        Self {
            id: saved.id.clone(),
            sample: saved.sample,
            question_digest: saved.question_digest.clone(),
        }
    }
}

/// Reads a run's replies one at a time, and keeps only what `take` makes of each, since together they may be very large.
/// Replies that are faults are passed over.
pub fn read<T>(
    folder: &Path,
    mut take: impl FnMut(&SavedReply) -> Option<T>,
) -> Result<HashMap<ReplyKey, T>> {
    let path = folder.join(REPLIES);
    let mut found = HashMap::new();
    if !path.exists() {
        return Ok(found);
    }
    let context = || format!("cannot read {}", path.display());
    let lines = BufReader::new(File::open(&path).with_context(context)?).split(b'\n');
    for (line, number) in lines.zip(1..) {
        let Ok(saved) = serde_json::from_slice::<SavedReply>(&line.with_context(context)?) else {
            warn!(
                "{}, line {number}: the reply is damaged or was cut short, and is not used",
                path.display()
            );
            continue;
        };
        if saved.fault.is_none()
            && let Some(value) = take(&saved)
        {
            found.insert(ReplyKey::of(&saved), value);
        }
    }
    Ok(found)
}

/// Whether the run has saved any reply.
pub fn exist(folder: &Path) -> bool {
    std::fs::metadata(folder.join(REPLIES)).is_ok_and(|file| file.len() > 0)
}

/// Adds the wanted replies of the run at `from` to the run at `to`, unless that has them already.
pub fn copy(from: &Path, to: &Path, is_wanted: impl Fn(&SavedReply) -> bool) -> Result<()> {
    let found = read(from, |saved| is_wanted(saved).then(|| saved.clone()))?;
    add_new(to, found.into_values().collect())
}

/// Adds those of the replies that the run at `folder` does not have yet.
pub fn add_new(folder: &Path, mut replies: Vec<SavedReply>) -> Result<()> {
    let text_digest = |saved: &SavedReply| digest([&saved.reply.text]);
    let present = read(folder, |saved| Some((text_digest(saved), saved.max_tokens)))?;
    replies.retain(|saved| match present.get(&ReplyKey::of(saved)) {
        // A reply that was asked for under a higher cap is the later one.
        Some((_, max_tokens)) if *max_tokens != saved.max_tokens => *max_tokens < saved.max_tokens,
        Some((text, _)) => *text != text_digest(saved),
        None => true,
    });
    if replies.is_empty() {
        return Ok(());
    }

    replies.sort_by_cached_key(ReplyKey::of);
    let mut log = ReplyLog::open(folder)?;
    for saved in &replies {
        log.add(saved)?;
    }
    Ok(())
}

/// The file, open for adding to.
pub struct ReplyLog {
    file: File,
    path: PathBuf,
}

impl ReplyLog {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(REPLIES);
        let file = open_on_a_new_line(&path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { file, path })
    }

    pub fn add(&mut self, saved: &SavedReply) -> Result<()> {
        let line = to_json(saved) + "\n";
        self.file
            .write_all(line.as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// A crash may have cut the last line short, and the next reply must not be joined to it.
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
