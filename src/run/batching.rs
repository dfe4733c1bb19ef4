//! Asks for a run's samples through the provider's batch API.
//!
//! The work goes in rounds: submit what is waiting, in as many batches as that takes, and then collect each. A request
//! that expired or failed waits for the next round. The `batch_ledger` lets a later command take over at any point.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use chrono::Utc;
use tracing::{info, warn};

use super::asking::{Inbox, Unasked};
use super::batch_ledger::{BatchRecord, Ledger};
use super::record::SavedReply;
use super::replies::{self, ReplyKey};
use super::samples;
use crate::llm::{BatchResult, Batches, Fault, Submission};
use crate::problem::Delivery;
use crate::text::counted;

/// One command puts a request into so many batches at most. Each may take a day or two.
const MOST_TRIES: usize = 3;

pub struct Batcher<'b, 'a, 'run> {
    inbox: &'b mut Inbox<'a, 'run>,
    batches: &'b Batches<'a>,
    ledger: Ledger,
    waiting: BTreeMap<ReplyKey, Waiting>,
    /// The provider's word that the account may spend no more. What is paid for is still collected.
    spending_limit: Option<String>,
}

/// A sample that has no reply yet.
struct Waiting {
    sample: Unasked,
    failed_tries: usize,
}

impl<'b, 'a, 'run> Batcher<'b, 'a, 'run> {
    pub fn new(
        inbox: &'b mut Inbox<'a, 'run>,
        batches: &'b Batches<'a>,
        ledger: Ledger,
        unasked: Vec<Unasked>,
    ) -> Self {
        let mut waiting = BTreeMap::new();
        for sample in unasked {
            waiting.insert(
                sample.key.clone(),
                Waiting {
                    sample,
                    failed_tries: 0,
                },
            );
        }
        Self {
            inbox,
            batches,
            ledger,
            waiting,
            spending_limit: None,
        }
    }

    /// The samples that are still to be asked for.
    pub fn into_unasked(self) -> Vec<Unasked> {
        self.waiting
            .into_values()
            .map(|waiting| waiting.sample)
            .collect()
    }

    /// Gets a reply or a fault for every sample that is waiting.
    pub fn ask_all(mut self) -> Result<()> {
        let client = self.inbox.client;
        if let Some(cause) = client.why_out_of_budget(Delivery::Ordinary) {
            return self.leave_unasked(&cause);
        }
        self.ask_one_ordinarily()?;
        while !self.waiting.is_empty() {
            if let Some(cause) = client.why_out_of_budget(Delivery::Batch) {
                return self.leave_unasked(&cause);
            }
            self.submit_round()?;
            self.collect_all()?;
        }
        Ok(())
    }

    /// A batch reports a refused setting only hours later, and then for every request.
    fn ask_one_ordinarily(&mut self) -> Result<()> {
        let samples = self.waiting.values().map(|waiting| &waiting.sample);
        let prompts = samples.map(|sample| (sample, sample.prompt.clone()));
        let mut asked = Vec::new();
        let client = self.inbox.client;
        client.ask_one_of(prompts, |sample, result| {
            asked.push(sample.key.clone());
            self.inbox.receive(sample, result)
        })?;
        for key in asked {
            self.waiting.remove(&key);
        }
        Ok(())
    }

    fn leave_unasked(self, cause: &str) -> Result<()> {
        let fault = Fault::not_asked(cause);
        for Waiting { sample, .. } in self.waiting.values() {
            self.inbox
                .settle(sample, samples::sample_of_fault(&fault, Delivery::Batch))?;
        }
        Ok(())
    }

    fn submit_round(&mut self) -> Result<()> {
        let samples = self.waiting.values().map(|waiting| &waiting.sample);
        let round: Vec<&Unasked> = samples.take(self.batches.room()).collect();
        let mut rest = &round[..];
        while !rest.is_empty() {
            let batch = self.batches.pack(rest.iter().map(|sample| &sample.prompt));
            let (packed, others) = rest.split_at(batch.size());
            rest = others;
            let requests = packed.iter().map(|sample| sample.key.clone());
            let place = self.ledger.batches.len();
            self.ledger.batches.push(BatchRecord {
                label: batch.label.clone(),
                id: None,
                sent_at: Utc::now(),
                address: self.inbox.client.address(),
                adjustments: batch.adjustments.clone(),
                requests: requests.collect(),
            });
            self.ledger.save()?;

            match self.batches.submit(&batch) {
                Submission::Accepted(id) => {
                    self.ledger.batches[place].id = Some(id.clone());
                    self.ledger.save()?;
                    info!(
                        "submitted {} as the batch {id}; if this command is stopped, the same one goes on waiting",
                        counted(batch.size(), "request")
                    );
                }
                Submission::Unknown(cause) => warn!("a batch may not have arrived: {cause}"),
                Submission::Refused(error) => {
                    self.ledger.batches.pop();
                    self.ledger.save()?;
                    return Err(error.context("the batch was not accepted"));
                }
            }
        }
        Ok(())
    }

    /// Waits for every batch that the run has submitted, in this command or in an earlier one, and takes in its results.
    pub fn collect_all(&mut self) -> Result<()> {
        for place in 0..self.ledger.batches.len() {
            let record = self.ledger.batches[place].clone();
            if record.requests.is_empty() {
                continue;
            }
            self.collect(place, &record).with_context(|| {
                format!(
                    "a batch cannot be collected. Run the same command again, or to give the batch up and pay for its requests anew, delete {}",
                    self.ledger.path().display()
                )
            })?;
            self.inbox.log.sync()?;
            self.ledger.batches[place].requests.clear();
            self.ledger.save()?;
        }
        match self.spending_limit.take() {
            Some(cause) => bail!(cause),
            None => Ok(()),
        }
    }

    fn collect(&mut self, place: usize, record: &BatchRecord) -> Result<()> {
        let mut handled = self.saved_before(record)?;
        let uncertain_ids = match record.id {
            Some(_) => Vec::new(),
            None => self.seek_unconfirmed(place, record)?,
        };

        let mut cause = "its batch did not reach the provider".to_owned();
        if let Some(id) = self.ledger.batches[place].id.clone() {
            let ending = self.take_results(&id, record, &mut handled)?;
            cause = ending.with_context(|| {
                format!("the results of the batch {id} do not name our requests")
            })?;
        }
        for id in uncertain_ids {
            info!("the batch {id} may be this run's, which its results will show");
            if let Some(ending) = self.take_results(&id, record, &mut handled)?
                && !handled.is_empty()
            {
                self.ledger.batches[place].id = Some(id);
                cause = ending;
                break;
            }
        }
        let was_found = self.ledger.batches[place].id.is_some();
        ensure!(
            was_found || record.address == self.inbox.client.address(),
            "the batch was sent to {}, and this server does not have it",
            record.address
        );
        for key in &record.requests {
            if !handled.contains(key) {
                self.count_failure(key, &Fault::of(cause.clone()))?;
            }
        }
        Ok(())
    }

    /// Looks for a batch whose id was never learnt. If its label is found, its id is entered in the ledger. Otherwise
    /// this gives the ids of the batches that may be it.
    fn seek_unconfirmed(&mut self, place: usize, record: &BatchRecord) -> Result<Vec<String>> {
        let size = record.requests.len();
        let mut uncertain_ids = Vec::new();
        for candidate in self.batches.find(&record.label, record.sent_at, size)? {
            if candidate.is_certain {
                self.ledger.batches[place].id = Some(candidate.id);
                self.ledger.save()?;
            } else if !self.ledger.has_id(&candidate.id) {
                uncertain_ids.push(candidate.id);
            }
        }
        Ok(uncertain_ids)
    }

    /// The requests whose results were saved by a command that was stopped while it read this batch, and those that
    /// have a reply already, since no sample gets a second draw.
    fn saved_before(&self, record: &BatchRecord) -> Result<HashSet<ReplyKey>> {
        let requests: HashSet<_> = record.requests.iter().collect();
        let mut keys = HashSet::new();
        replies::each(&self.inbox.evaluation.out, |saved| {
            let key = ReplyKey::of(&saved);
            let is_done = saved.fault.is_none() || saved.batch.as_ref() == Some(&record.label);
            if is_done && requests.contains(&key) {
                keys.insert(key);
            }
        })?;
        Ok(keys)
    }

    /// Waits for a batch, and takes in the results that are not `handled` yet. Says how the batch ended, unless it turns
    /// out to be another's.
    fn take_results(
        &mut self,
        id: &str,
        record: &BatchRecord,
        handled: &mut HashSet<ReplyKey>,
    ) -> Result<Option<String>> {
        let batches = self.batches;
        let ended = batches.wait(id)?;
        let is_ours = batches.read(&ended, &record.label, |result| {
            let request = record.requests.get(result.index);
            let request = request
                .with_context(|| format!("the batch {id} has a result for no request of ours"))?;
            if handled.insert(request.clone()) {
                self.take_result(record, request, result)?;
            }
            Ok(())
        })?;
        if !is_ours {
            return Ok(None);
        }
        if ended.met_spending_limit() {
            self.spending_limit = Some(ended.describe());
        }
        Ok(Some(ended.describe()))
    }

    /// A reply is saved even if this command does not take its item, since it is paid for.
    fn take_result(
        &mut self,
        record: &BatchRecord,
        key: &ReplyKey,
        from_batch: BatchResult,
    ) -> Result<()> {
        let client = self.inbox.client;
        let mut result = from_batch.result;
        match &result {
            Ok(reply) => client.charge(reply.tokens, Delivery::Batch, true),
            Err(Fault {
                reply: Some(reply), ..
            }) => client.charge(reply.tokens, Delivery::Batch, false),
            Err(_) => {}
        }
        if let (Ok(first_part), Some(token)) = (&result, from_batch.continuation_token) {
            result = match self.waiting.get(key) {
                Some(waiting) => {
                    client.finish_reply(&waiting.sample.prompt, first_part.clone(), token)?
                }
                None => Err(Fault::of("the reply is only a first part".to_owned())),
            };
        }
        let mut saved = SavedReply {
            batch: Some(record.label.clone()),
            ..self.inbox.record_of(key, &result)
        };
        saved.reply.adjustments = record.adjustments.clone();
        self.inbox.save(&saved)?;

        if let Err(fault) = result {
            if from_batch.met_spending_limit {
                self.spending_limit = Some(fault.cause.clone());
            }
            self.count_failure(key, &fault)?;
        } else if let Some(Waiting { sample, .. }) = self.waiting.remove(key) {
            let answered = self.inbox.answered(&sample, &saved);
            self.inbox.settle(&sample, answered)?;
        }
        Ok(())
    }

    /// The sample stays waiting, unless it has had its tries or the provider's policy stopped it.
    fn count_failure(&mut self, key: &ReplyKey, fault: &Fault) -> Result<()> {
        let Some(waiting) = self.waiting.get_mut(key) else {
            return Ok(());
        };
        waiting.failed_tries += 1;
        if waiting.failed_tries >= MOST_TRIES || fault.block.is_some() {
            self.inbox.settle(
                &waiting.sample,
                samples::sample_of_fault(fault, Delivery::Batch),
            )?;
            self.waiting.remove(key);
        }
        Ok(())
    }
}
