//! Finds a finished run's answers in its replies again, without trusting the run on which reply belongs to which sample.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use tracing::warn;

use super::folder::Run;
use super::record::{Answer, GradedSample, SavedReply};
use super::replies::{self, ReplyKey};
use super::{from_file, samples};
use crate::problem::{ItemId, Scenario};
use crate::scenario::Item;
use crate::text::{counted, some_of};

/// The samples that can be graded again, each with the answer that its reply gives and still with the recorded outcome.
/// What is wrong with the replies is added to `objections`.
pub fn extract_again(
    run: &Run,
    folder: &Path,
    released: &HashMap<&ItemId, Item>,
    objections: &mut Vec<String>,
) -> Result<Vec<GradedSample>> {
    let mut by_key = HashMap::new();
    for sample in &run.results {
        if let Some(key) = released
            .get(&sample.id)
            .and_then(|item| key_of(run, *item, sample))
        {
            by_key.insert(key, sample);
        }
    }
    let asking = run.summary.identity.asking.as_ref();
    let mut with_reply = BTreeSet::new();
    let mut answers = HashMap::new();
    replies::each(folder, |saved| {
        if saved.fault.is_some() || saved.reply.overflow.is_some() {
            return;
        }
        with_reply.insert((saved.id.clone(), saved.sample));
        if let Some(sample) = by_key.get(&ReplyKey::of(&saved)) {
            let answer = answer_in(run, released[&saved.id], &saved, sample);
            answers.insert((&sample.id, sample.sample), answer);
        }
    })?;
    objections.extend(unused_replies(run, &with_reply));

    let mut samples = Vec::new();
    for sample in run
        .results
        .iter()
        .filter(|sample| released.contains_key(&sample.id))
    {
        let needs_reply =
            sample.answer.question_digest.is_some() || (asking.is_some() && !was_kept(run, sample));
        let answer = match answers.remove(&(&sample.id, sample.sample)).flatten() {
            Some(answer) => answer,
            None if sample.passed().is_none() && sample.answer.text.is_empty() => continue,
            None if needs_reply => {
                objections.push(format!(
                    "the reply for {} sample {} is missing or changed",
                    sample.id, sample.sample
                ));
                continue;
            }
            None => sample.answer.clone(),
        };
        samples.push(GradedSample {
            answer,
            ..sample.clone()
        });
    }
    Ok(samples)
}

fn was_kept(run: &Run, sample: &GradedSample) -> bool {
    run.summary.identity.scenario == Scenario::Repair && sample.answer.kept == Some(true)
}

/// The key of the sample's reply. Where the release alone decides what the model was asked, the key comes from there, so
/// that a reply is found even if the run calls its sample a fault.
fn key_of(run: &Run, item: Item, sample: &GradedSample) -> Option<ReplyKey> {
    let identity = &run.summary.identity;
    if identity.asking.is_none() || identity.scenario == Scenario::Repair {
        return ReplyKey::of_sample(sample);
    }
    Some(ReplyKey {
        id: sample.id.clone(),
        sample: sample.sample,
        question_digest: samples::question_digest(&item.values(identity.language), None),
    })
}

/// `None` if the reply is not the one that the sample records.
fn answer_in(run: &Run, item: Item, saved: &SavedReply, sample: &GradedSample) -> Option<Answer> {
    let reply = &saved.reply;
    let recorded = &sample.answer;
    let mut text = item.extract(&reply.text, run.style().with_language(recorded.language));
    if run.summary.identity.asking.is_none() {
        if saved.question_digest != from_file::reply_digest(&reply.text) {
            return None;
        }
        // Another tool may have extracted the answer by rules of its own. That stands if the answer is in the reply.
        if without_spaces(&reply.text).contains(&without_spaces(&recorded.text)) {
            text = recorded.text.clone();
        }
    } else if sample.passed().is_some()
        && (recorded.tokens != Some(reply.tokens) || recorded.asked_again != saved.asked_again)
    {
        return None;
    }
    Some(Answer {
        text,
        cut_off: reply.cut_off,
        ..recorded.clone()
    })
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Objects to replies whose samples the results have dropped, or have given an answer that is said to have no reply.
fn unused_replies(run: &Run, with_reply: &BTreeSet<(ItemId, usize)>) -> Option<String> {
    let by_item: HashMap<_, _> = run
        .by_item()
        .map(|(info, samples)| (&info.id, samples))
        .collect();
    let is_from_a_file = run.summary.identity.asking.is_none();
    let mut unused = Vec::new();
    let mut kept_anyway = 0;
    for (id, number) in with_reply {
        let Some(samples) = by_item.get(id) else {
            continue;
        };
        match samples.iter().find(|sample| sample.sample == *number) {
            Some(sample) if sample.answer.question_digest.is_some() => {}
            // A program may have failed on an earlier release, and have been repaired then.
            Some(sample) if was_kept(run, sample) => kept_anyway += 1,
            Some(_) if !is_from_a_file => {}
            _ => unused.push(format!("{id} sample {number}")),
        }
    }
    if kept_anyway > 0 {
        warn!(
            "for {} that the run says passed already, it also has a repair: verify its generation run too",
            counted(kept_anyway, "program")
        );
    }
    if unused.is_empty() {
        return None;
    }
    Some(format!(
        "it has replies that its results do not use: {}",
        some_of(&unused)
    ))
}
