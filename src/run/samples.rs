//! Works out, for each sample of each item, whether its answer is here already or has to be asked for.
//!
//! An answer may come from a file or from a reply that an earlier command saved. In repair, a program that passes
//! already is its own answer, and only the failing ones go to the file or the model.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::evaluation::{Evaluation, Source};
use super::from_file;
use super::grader::{Outcomes, Position};
use super::items::PlannedItem;
use super::prompts::Prompts;
use super::record::{Answer, SavedReply};
use super::replies::{self, ReplyKey};
use crate::judge::{Outcome, Verdict};
use crate::llm::{Conversation, Fault};
use crate::problem::{Delivery, ItemId};
use crate::release::answers::SubmittedSample;
use crate::scenario::{Item, repair};
use crate::text::{counted, digest, to_json};

/// How many hex digits of [`question_digest`] are kept with each reply.
pub const DIGEST_DIGITS: usize = 16;

pub enum Sample {
    Answered(Answer),
    ToAsk {
        prompt: Conversation,
        question_digest: String,
    },
    /// It has no answer, through no fault of the model.
    Fault {
        cause: String,
        /// What is known of the reply. Its text is empty.
        answer: Answer,
    },
}

/// A program of the generation run, with its outcome on this release's tests.
struct EarlierProgram<'a> {
    source: String,
    outcome: &'a Outcome,
    /// It could not be judged now, or the generation run never got it.
    is_fault: bool,
}

struct Planner<'a> {
    evaluation: &'a Evaluation<'a>,
    /// The samples in the replies that the run's folder holds.
    saved: HashMap<ReplyKey, Sample>,
    /// The prompt that was written last. The samples of an item mostly share one, and it is then held once.
    last_prompt: Option<(ItemId, Conversation)>,
}

/// Gives each item its samples. `earlier_outcomes` has the outcomes of the programs that repair starts from.
pub fn plan(
    evaluation: &Evaluation,
    items: &mut [PlannedItem],
    earlier_outcomes: &Outcomes,
) -> Result<()> {
    let by_id: HashMap<_, _> = items
        .iter()
        .map(|planned| (&planned.info.id, planned.item))
        .collect();
    let mut saved = HashMap::new();
    if evaluation.identity.asking.is_some() {
        saved = replies::read(&evaluation.out, |reply| {
            Some(sample_in_reply(evaluation, *by_id.get(&reply.id)?, reply))
        })?;
    }
    let mut planner = Planner {
        evaluation,
        saved,
        last_prompt: None,
    };

    for (index, planned) in items.iter_mut().enumerate() {
        let mut earlier =
            earlier_with_outcomes(evaluation, planned, index, earlier_outcomes)?.into_iter();
        for sample in 0..sample_count(evaluation, planned)? {
            let next = planner.sample(planned, sample, earlier.next())?;
            planned.samples.push(next);
        }
    }
    Ok(())
}

fn earlier_row<'a>(
    evaluation: &'a Evaluation,
    planned: &PlannedItem,
) -> Option<&'a [SubmittedSample]> {
    let samples = evaluation.earlier.as_ref()?.rows.get(&planned.info.id)?;
    Some(samples)
}

/// The programs that repair starts from, in order of sample, with `None` for a fault. There are none in any other scenario.
pub fn earlier_programs(evaluation: &Evaluation, planned: &PlannedItem) -> Vec<Option<String>> {
    let program = |given| match from_file::sample(evaluation, planned.item, given) {
        Sample::Answered(answer) => Some(answer.text),
        _ => None,
    };
    let row = earlier_row(evaluation, planned).unwrap_or_default();
    row.iter().map(program).collect()
}

fn earlier_with_outcomes<'a>(
    evaluation: &Evaluation,
    planned: &PlannedItem,
    item: usize,
    outcomes: &'a Outcomes,
) -> Result<Vec<EarlierProgram<'a>>> {
    let mut programs = Vec::new();
    for (sample, source) in earlier_programs(evaluation, planned)
        .into_iter()
        .enumerate()
    {
        let outcome = outcomes
            .get(&Position { item, sample })
            .context("an earlier program was never graded")?;
        programs.push(EarlierProgram {
            is_fault: source.is_none() || outcome.verdict == Verdict::Fault,
            source: source.unwrap_or_default(),
            outcome,
        });
    }
    Ok(programs)
}

fn sample_count(evaluation: &Evaluation, planned: &PlannedItem) -> Result<usize> {
    let in_file = from_file::row(evaluation, planned).map(|samples| samples.len());
    if let Some(earlier) = earlier_row(evaluation, planned) {
        let count = earlier.len();
        ensure!(
            in_file.is_none_or(|in_file| in_file == count),
            "{} needs {}, one for each program of the run",
            planned.info.id,
            counted(count, "answer")
        );
        return Ok(count);
    }
    Ok(in_file.or(evaluation.identity.samples()).unwrap_or(1))
}

impl Planner<'_> {
    fn sample(
        &mut self,
        planned: &PlannedItem,
        sample: usize,
        earlier: Option<EarlierProgram>,
    ) -> Result<Sample> {
        if let Some(earlier) = &earlier {
            if earlier.is_fault {
                return Ok(Sample::Fault {
                    cause: "the sample is a fault in the generation run".to_owned(),
                    answer: Answer::default(),
                });
            }
            if earlier.outcome.verdict == Verdict::Accepted {
                let kept = Answer {
                    text: earlier.source.clone(),
                    kept: Some(true),
                    ..Answer::default()
                };
                return Ok(Sample::Answered(kept));
            }
        }
        match &self.evaluation.source {
            Source::File(_) => {
                let row = from_file::row(self.evaluation, planned)
                    .with_context(|| format!("{} has no answer", planned.info.id))?;
                let mut given = from_file::sample(self.evaluation, planned.item, &row[sample]);
                if earlier.is_some()
                    && let Sample::Answered(answer) = &mut given
                {
                    answer.kept = Some(false);
                }
                Ok(given)
            }
            Source::Model { prompts, .. } => {
                self.model_sample(prompts, planned, sample, earlier.as_ref())
            }
        }
    }

    /// Uses a saved reply to the same question if there is one. `failed` is the program to repair.
    fn model_sample(
        &mut self,
        prompts: &Prompts,
        planned: &PlannedItem,
        sample: usize,
        failed: Option<&EarlierProgram>,
    ) -> Result<Sample> {
        let language = self.evaluation.identity.language;
        let mut values = planned.item.values(language);
        let question_digest = question_digest(&values, failed.map(|failed| failed.source.as_str()));
        let key = ReplyKey {
            id: planned.info.id.clone(),
            sample,
            question_digest: question_digest.clone(),
        };
        if let Some(sample) = self.saved.remove(&key) {
            return Ok(sample);
        }

        let asking = self.evaluation.identity.asking.as_ref();
        values["edition"] = json!(asking.and_then(|asking| asking.edition.as_ref()));
        let feedback = asking.and_then(|asking| asking.feedback);
        let id = &planned.info.id;
        let prompt = match (failed, feedback, &self.last_prompt) {
            (Some(failed), Some(feedback), _) => {
                let values = repair::values(values, &failed.source, failed.outcome, feedback);
                prompts.for_item(id, values)?
            }
            (.., Some((last_id, prompt))) if last_id == id => prompt.clone(),
            _ => prompts.for_item(id, values)?,
        };
        self.last_prompt = Some((id.clone(), prompt.clone()));
        Ok(Sample::ToAsk {
            prompt,
            question_digest,
        })
    }
}

/// Stands for what a model was asked, so that a reply is not used once its problem has been corrected.
///
/// In repair it covers the program and not the failing test. That test may change with the release, and a program
/// must get only one try.
pub fn question_digest(values: &serde_json::Value, program: Option<&str>) -> String {
    let program = program.unwrap_or_default();
    digest([&to_json(values), program])[..DIGEST_DIGITS].to_owned()
}

pub fn sample_in_reply(evaluation: &Evaluation, item: Item, saved: &SavedReply) -> Sample {
    let reply = &saved.reply;
    let answer = Answer {
        text: String::new(),
        language: None,
        // In repair, only a program that failed is sent to the model.
        kept: evaluation.earlier.is_some().then_some(false),
        question_digest: Some(saved.question_digest.clone()),
        adjustments: reply.adjustments.clone(),
        address: saved.address.clone(),
        finish_reason: reply.finish_reason.clone(),
        blocked: None,
        cut_off: reply.cut_off,
        asked_again: saved.asked_again,
        tokens: Some(reply.tokens),
        batched: saved.batch.is_some(),
        passed_in_file: None,
    };
    match reply.overflow.clone() {
        Some(cause) => Sample::Fault { cause, answer },
        None => Sample::Answered(Answer {
            text: item.extract(&reply.text, evaluation.request.style),
            ..answer
        }),
    }
}

pub fn sample_of_fault(fault: &Fault, delivery: Delivery) -> Sample {
    let reply = fault.reply.as_deref();
    Sample::Fault {
        cause: fault.cause.clone(),
        answer: Answer {
            finish_reason: reply.and_then(|reply| reply.finish_reason.clone()),
            blocked: fault.block,
            tokens: reply.map(|reply| reply.tokens),
            batched: delivery == Delivery::Batch,
            ..Answer::default()
        },
    }
}
