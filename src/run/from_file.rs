//! Turns the samples that a file or an earlier run gives into the samples of this run.

use super::evaluation::Evaluation;
use super::items::PlannedItem;
use super::record::{Answer, SavedReply};
use super::samples::{DIGEST_DIGITS, Sample};
use crate::judge::{Outcome, Verdict};
use crate::llm::{Ending, Reply, extract};
use crate::problem::Scenario;
use crate::release::answers::SubmittedSample;
use crate::scenario::Item;
use crate::text::digest;

/// The samples that the run's file of answers has for an item.
pub fn row<'a>(evaluation: &'a Evaluation, planned: &PlannedItem) -> Option<&'a [SubmittedSample]> {
    let samples = evaluation.source.file()?.rows.get(&planned.info.id)?;
    Some(samples)
}

/// A reply that its file marks as blocked or broken is a fault, as it would be had we asked for it ourselves.
pub fn sample(evaluation: &Evaluation, item: Item, given: &SubmittedSample) -> Sample {
    if given.is_fault {
        return Sample::Fault {
            cause: "the sample is a fault in the run that it comes from".to_owned(),
            answer: Answer::default(),
        };
    }
    let style = evaluation.request.style.with_language(given.language);
    if !item.can_be_asked_in(style.language) {
        return Sample::Fault {
            cause: style.language.why_no_function(),
            answer: Answer::default(),
        };
    }
    let mut answer = Answer {
        language: given.language,
        finish_reason: given.finish_reason.clone(),
        cut_off: given.cut_off,
        ..Answer::default()
    };
    if let Some(reason) = &given.finish_reason {
        match Ending::of(reason) {
            Ending::Complete => {}
            Ending::CutOff => answer.cut_off = true,
            ending => {
                if let Ending::Blocked(block) = ending {
                    answer.blocked = Some(block);
                }
                let cause = format!(
                    "its finish_reason in the file is {reason:?}, and not one of a complete reply, such as \"stop\""
                );
                return Sample::Fault { cause, answer };
            }
        }
    }

    answer.text = match &given.extracted {
        // LiveCodeBench's extracted predictions are whole assertions.
        Some(text) if item.asks_for_literal() && text.trim_start().starts_with("assert ") => {
            extract::value(text)
        }
        Some(text) => text.clone(),
        None => item.extract(given.text(), style),
    };
    answer.kept = given.kept;
    answer.passed_in_file = given.passed;
    answer.question_digest = given
        .reply
        .as_ref()
        .filter(|reply| **reply != answer.text)
        .map(|reply| reply_digest(reply));
    Sample::Answered(answer)
}

/// A file does not say what the model was asked, so a reply's own digest names it.
pub fn reply_digest(reply: &str) -> String {
    digest([reply])[..DIGEST_DIGITS].to_owned()
}

/// The file's whole replies, which the run keeps so that they can be read and exported with it.
pub fn replies(evaluation: &Evaluation, items: &[PlannedItem]) -> Vec<SavedReply> {
    let mut replies = Vec::new();
    for planned in items {
        let given = row(evaluation, planned).unwrap_or_default();
        for (sample, (state, given)) in planned.samples.iter().zip(given).enumerate() {
            if let Sample::Answered(answer) = state
                && let (Some(question_digest), Some(text)) = (&answer.question_digest, &given.reply)
            {
                replies.push(SavedReply {
                    id: planned.info.id.clone(),
                    sample,
                    question_digest: question_digest.clone(),
                    reply: Reply {
                        text: text.clone(),
                        cut_off: answer.cut_off,
                        finish_reason: answer.finish_reason.clone(),
                        ..Reply::default()
                    },
                    address: None,
                    fault: None,
                    received_at: None,
                    asked_again: false,
                    batch: None,
                });
            }
        }
    }
    replies
}

/// For a file of repairs that also gives the original programs: whether this one passed already and was left as it was.
pub fn was_kept(
    evaluation: &Evaluation,
    planned: &PlannedItem,
    sample: usize,
    answer: &Answer,
    outcome: &Outcome,
) -> Option<bool> {
    if evaluation.identity.scenario != Scenario::Repair {
        return None;
    }
    let original = row(evaluation, planned)?[sample].original.as_ref()?;
    Some(outcome.verdict == Verdict::Accepted && original.trim() == answer.text.trim())
}
