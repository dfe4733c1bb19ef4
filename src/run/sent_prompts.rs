//! `sent-prompts.jsonl`, which holds what a model was sent, once for all the samples that share it. It is kept only to be
//! read by people. A later line with the same id and digest replaces an earlier one.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::log::{self, Log};
use super::record::SentPrompt;
use crate::llm::Conversation;
use crate::problem::ItemId;

pub const SENT_PROMPTS: &str = "sent-prompts.jsonl";

/// Each prompt, by its item and the digest that the replies to it have.
pub type SentPrompts = BTreeMap<(ItemId, String), Conversation>;

pub fn read(folder: &Path) -> Result<SentPrompts> {
    let mut prompts = SentPrompts::new();
    log::read(&folder.join(SENT_PROMPTS), |sent: SentPrompt| {
        prompts.insert((sent.id, sent.question_digest), sent.messages);
    })?;
    Ok(prompts)
}

/// Adds those of the prompts that the run at `folder` does not have yet.
pub fn add_new(folder: &Path, mut prompts: SentPrompts) -> Result<()> {
    let present = read(folder)?;
    prompts.retain(|key, messages| present.get(key) != Some(messages));
    if prompts.is_empty() {
        return Ok(());
    }
    let mut log = Log::open(folder.join(SENT_PROMPTS))?;
    for ((id, question_digest), messages) in prompts {
        log.add(&SentPrompt {
            id,
            question_digest,
            messages,
        })?;
    }
    Ok(())
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    add_new(to, read(from)?)
}
