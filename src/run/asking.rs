//! Asks the model for the samples that a run lacks. Each reply is saved as it arrives, and its answer goes to the judge.

use anyhow::Result;
use chrono::Utc;
use tracing::info;

use super::batch_ledger::Ledger;
use super::batching::Batcher;
use super::evaluation::Evaluation;
use super::grader::{Grader, Position};
use super::items::PlannedItem;
use super::log::Log;
use super::record::SavedReply;
use super::replies::{self, ReplyKey};
use super::samples::{self, Sample};
use super::sent_prompts::{self, SentPrompts};
use crate::io::progress::{Observer, Step};
use crate::llm::{Batches, Budget, Client, Conversation, ReplyOrFault};
use crate::problem::Delivery;
use crate::text::counted;

/// A sample that the model has yet to be asked for.
pub struct Unasked {
    pub position: Position,
    pub key: ReplyKey,
    pub prompt: Conversation,
}

/// Takes in what comes back from the model.
pub struct Inbox<'a, 'run> {
    pub evaluation: &'a Evaluation<'run>,
    pub client: &'a Client,
    pub log: Log,
    items: &'a mut [PlannedItem<'run>],
    grader: &'a mut Grader<'run>,
    progress: Step<'a>,
}

pub fn unasked_samples(items: &[PlannedItem]) -> Vec<Unasked> {
    let mut unasked = Vec::new();
    for (item, planned) in items.iter().enumerate() {
        for (sample, state) in planned.samples.iter().enumerate() {
            if let Sample::ToAsk {
                prompt,
                question_digest,
            } = state
            {
                unasked.push(Unasked {
                    position: Position { item, sample },
                    key: ReplyKey {
                        id: planned.info.id.clone(),
                        sample,
                        question_digest: question_digest.clone(),
                    },
                    prompt: prompt.clone(),
                });
            }
        }
    }
    unasked
}

pub fn ask<'run>(
    evaluation: &Evaluation<'run>,
    client: &Client,
    mut unasked: Vec<Unasked>,
    items: &mut [PlannedItem<'run>],
    grader: &mut Grader<'run>,
    observer: Observer,
) -> Result<()> {
    info!(
        "{}: {} to make",
        evaluation.identity.model,
        counted(unasked.len(), "request")
    );
    let is_from_a_reply = |sample: &Sample| matches!(sample, Sample::Answered(answer) if answer.question_digest.is_some());
    if items
        .iter()
        .flat_map(|planned| &planned.samples)
        .any(is_from_a_reply)
    {
        client.mark_as_working();
    }
    if let Some(budget) = budget(evaluation)? {
        client.keep_to(budget);
    }
    let mut prompts = SentPrompts::new();
    for Unasked { key, prompt, .. } in &unasked {
        prompts.insert(
            (key.id.clone(), key.question_digest.clone()),
            prompt.clone(),
        );
    }
    sent_prompts::add_new(&evaluation.out, prompts)?;

    let mut inbox = Inbox {
        evaluation,
        client,
        log: replies::open_log(&evaluation.out)?,
        items,
        grader,
        progress: Step::start(observer, "asking", Some(unasked.len())),
    };
    // A batch that an earlier command left is paid for, so it is collected however this one asks.
    let ledger = Ledger::open(&evaluation.out)?;
    let wants_batches = !unasked.is_empty() && evaluation.request.delivery() == Delivery::Batch;
    if wants_batches || ledger.outstanding().next().is_some() {
        let batches = Batches::new(client)?;
        let mut batcher = Batcher::new(&mut inbox, &batches, ledger, unasked);
        batcher.collect_all()?;
        if wants_batches {
            return batcher.ask_all();
        }
        unasked = batcher.into_unasked();
    }
    let prompts = unasked.iter().map(|sample| (sample, sample.prompt.clone()));
    client.ask_all(prompts, |asked, result| inbox.receive(asked, result))
}

/// The limit on the run's cost, charged with every reply that the run has had so far.
fn budget(evaluation: &Evaluation) -> Result<Option<Budget>> {
    let limit = evaluation.request.model().and_then(|model| model.max_cost);
    let (Some(limit), Some(price)) = (limit, evaluation.price) else {
        return Ok(None);
    };
    let mut budget = Budget::new(limit, price);
    replies::each(&evaluation.out, |saved| {
        budget.charge(
            saved.reply.tokens_spent(),
            saved.delivery(),
            saved.fault.is_none(),
        );
        budget.charge(saved.reply.assumed_tokens, saved.delivery(), false);
    })?;
    Ok(Some(budget))
}

impl Inbox<'_, '_> {
    /// Takes in the result of an ordinary request.
    pub fn receive(&mut self, asked: &Unasked, result: ReplyOrFault) -> Result<()> {
        let saved = self.record_of(&asked.key, &result);
        self.save(&saved)?;
        let sample = match result {
            Ok(_) => self.answered(asked, &saved),
            Err(fault) => samples::sample_of_fault(&fault, Delivery::Ordinary),
        };
        self.settle(asked, sample)
    }

    /// The line for `replies.jsonl`, as far as the result decides it.
    pub fn record_of(&self, key: &ReplyKey, result: &ReplyOrFault) -> SavedReply {
        let (reply, fault) = match result {
            Ok(reply) => (reply.clone(), None),
            Err(fault) => {
                let reply = fault.reply.as_deref().cloned().unwrap_or_default();
                (reply, Some(fault.cause.clone()))
            }
        };
        SavedReply {
            id: key.id.clone(),
            sample: key.sample,
            question_digest: key.question_digest.clone(),
            reply,
            address: Some(self.client.address()),
            fault,
            received_at: Some(Utc::now()),
            asked_again: false,
            batch: None,
        }
    }

    /// A fault is saved only if something arrived that can be read, or that was paid for.
    pub fn save(&mut self, saved: &SavedReply) -> Result<()> {
        let reply = &saved.reply;
        let has_arrived = reply.finish_reason.is_some()
            || !reply.text.is_empty()
            || !reply.tokens_spent().is_zero()
            || !reply.assumed_tokens.is_zero();
        if saved.fault.is_none() || has_arrived {
            self.log.add(saved)?;
        }
        Ok(())
    }

    pub fn answered(&self, asked: &Unasked, saved: &SavedReply) -> Sample {
        let item = self.items[asked.position.item].item;
        samples::sample_in_reply(self.evaluation, item, saved)
    }

    /// Gives a sample its last state in this command.
    pub fn settle(&mut self, asked: &Unasked, sample: Sample) -> Result<()> {
        let planned = &mut self.items[asked.position.item];
        planned.samples[asked.position.sample] = sample;
        self.progress.advance();
        self.grader.submit_if_complete(asked.position.item, planned);
        self.grader.catch_up()
    }
}
