//! `replies.jsonl`, which holds what a model said. Replies cost money, so each is written as it arrives and none is ever
//! removed. A later line with the same key replaces an earlier one.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tracing::warn;

use super::log::{self, Log};
use super::record::{GradedSample, SavedReply};
use super::sent_prompts;
use crate::problem::{ItemId, Usage};
use crate::text::{counted, digest};

pub const REPLIES: &str = "replies.jsonl";

/// What a reply is the reply to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ReplyKey {
    pub id: ItemId,
    pub sample: usize,
    #[serde(rename = "asked")]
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

    pub fn of(saved: &SavedReply) -> Self {
        Self {
            id: saved.id.clone(),
            sample: saved.sample,
            question_digest: saved.question_digest.clone(),
        }
    }
}

/// Where and when a run's replies came from.
#[derive(Default)]
pub struct Origins {
    pub addresses: BTreeSet<String>,
    oldest: Option<DateTime<Utc>>,
}

impl Origins {
    pub fn of(folder: &Path) -> Result<Self> {
        // An older reply does not record its time, and is no younger than its file.
        let written = folder
            .join(REPLIES)
            .metadata()
            .and_then(|file| file.modified());
        let written = written.ok().map(DateTime::from);
        let mut origins = Self::default();
        each(folder, |saved| {
            if saved.fault.is_none() {
                origins.addresses.extend(saved.address);
                let times = [origins.oldest, saved.received_at, written];
                origins.oldest = times.into_iter().flatten().min();
            }
        })?;
        Ok(origins)
    }

    pub fn has_replies(&self) -> bool {
        self.oldest.is_some()
    }

    /// Such as "up to 3 days old (from 2027-01-01 12:00 UTC)". `None` if there are no replies.
    pub fn age(&self) -> Option<String> {
        let oldest = self.oldest?;
        let age = Utc::now() - oldest;
        let (count, unit) = match (age.num_days(), age.num_hours()) {
            (days @ 1.., _) => (days, "day"),
            (_, hours @ 1..) => (hours, "hour"),
            _ => (age.num_minutes().max(1), "minute"),
        };
        Some(format!(
            "up to {} old (from {})",
            counted(count as usize, unit),
            oldest.format("%Y-%m-%d %H:%M UTC")
        ))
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
    let damaged = log::read(&path, |saved: SavedReply| {
        if saved.fault.is_none()
            && let Some(value) = take(&saved)
        {
            found.insert(ReplyKey::of(&saved), value);
        }
    })?;
    for number in damaged {
        warn!(
            "{}, line {number}: the reply is damaged or was cut short, and is not used",
            path.display()
        );
    }
    Ok(found)
}

/// A digest of the text of each of the run's replies.
pub fn text_digests(folder: &Path) -> Result<HashMap<ReplyKey, String>> {
    read(folder, |saved| Some(text_digest(saved)))
}

fn text_digest(saved: &SavedReply) -> String {
    digest([&saved.reply.text])
}

/// Adds the wanted replies of the run at `from` to the run at `to`, unless that has them already. The prompts go
/// with them.
pub fn copy(from: &Path, to: &Path, is_wanted: impl Fn(&SavedReply) -> bool) -> Result<()> {
    let found = read(from, |saved| is_wanted(saved).then(|| saved.clone()))?;
    sent_prompts::copy(from, to)?;
    add_new(to, found.into_values().collect())
}

/// Adds those of the replies that the run at `folder` does not have yet.
pub fn add_new(folder: &Path, mut replies: Vec<SavedReply>) -> Result<()> {
    let present = text_digests(folder)?;
    replies.retain(|saved| present.get(&ReplyKey::of(saved)) != Some(&text_digest(saved)));
    if replies.is_empty() {
        return Ok(());
    }

    replies.sort_by_cached_key(ReplyKey::of);
    let mut log = open_log(folder)?;
    for saved in &replies {
        log.add(saved)?;
    }
    Ok(())
}

pub fn open_log(folder: &Path) -> Result<Log> {
    Log::open(folder.join(REPLIES))
}

/// The tokens of every reply that the run has paid for, also of faults and of replies that are no longer used.
pub fn usage(folder: &Path) -> Result<Usage> {
    let mut usage = Usage::default();
    each(folder, |saved| {
        usage.add(
            saved.reply.tokens_spent(),
            saved.delivery(),
            saved.fault.is_none(),
        )
    })?;
    Ok(usage)
}

/// Hands over every line that can be read.
pub fn each(folder: &Path, each: impl FnMut(SavedReply)) -> Result<()> {
    log::read(&folder.join(REPLIES), each)?;
    Ok(())
}
