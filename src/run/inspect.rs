//! Reads a finished run for a person: its failures by kind, and all that is known of one item.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::folder::Run;
use super::record::{GradedSample, SavedReply};
use super::{doubts, replies, sent_prompts};
use crate::config::Home;
use crate::judge::Verdict;
use crate::llm::{Conversation, Reply};
use crate::problem::{ItemId, ItemInfo, Scenario};
use crate::scenario;
use crate::text::{counted, some_of};

/// The samples that fail in one way.
#[derive(Serialize)]
pub struct FailureKind {
    pub kind: String,
    pub samples: usize,
    /// The numbers of the samples, for each item.
    pub items: BTreeMap<ItemId, Vec<usize>>,
}

#[derive(Serialize)]
pub struct ItemReport {
    #[serde(flatten)]
    pub info: ItemInfo,
    pub samples: Vec<SampleReport>,
}

#[derive(Serialize)]
pub struct SampleReport {
    #[serde(flatten)]
    pub graded: GradedSample,
    /// Null if the run did not ask for the sample, or has no record of how.
    pub prompt: Option<Conversation>,
    pub reply: Option<Reply>,
}

/// The commonest kind comes first.
pub fn failures(run: &Run) -> Vec<FailureKind> {
    let mut by_kind: BTreeMap<String, BTreeMap<ItemId, Vec<usize>>> = BTreeMap::new();
    for sample in &run.results {
        if sample.outcome.verdict != Verdict::Accepted {
            let items = by_kind.entry(kind_of(sample)).or_default();
            items
                .entry(sample.id.clone())
                .or_default()
                .push(sample.sample);
        }
    }
    let mut kinds = Vec::new();
    for (kind, items) in by_kind {
        kinds.push(FailureKind {
            kind,
            samples: items.values().map(Vec::len).sum(),
            items,
        });
    }
    kinds.sort_by_key(|kind| std::cmp::Reverse(kind.samples));
    kinds
}

/// The verdict, with whatever else points to its cause.
fn kind_of(sample: &GradedSample) -> String {
    let verdict = sample.outcome.verdict;
    if let Some(block) = sample.answer.blocked {
        format!("{verdict} ({block})")
    } else if sample.answer.cut_off {
        format!("{verdict} (cut off)")
    } else if verdict == Verdict::RuntimeError {
        doubts::failure_of(sample).unwrap_or_default()
    } else {
        verdict.to_string()
    }
}

/// Reports on an item, or on each item that is derived from a problem. With `sample`, only on that one.
pub fn report(
    home: &Home,
    folder: &Path,
    run: &Run,
    id: &ItemId,
    sample: Option<usize>,
) -> Result<Vec<ItemReport>> {
    let items: Vec<_> = run.by_item().filter(|(info, _)| info.goes_by(id)).collect();
    if items.is_empty() {
        let ids: Vec<&ItemId> = run.items.iter().map(|info| &info.id).collect();
        bail!("the run has no {id}; it has {}", some_of(&ids));
    }
    let mut saved: HashMap<ItemId, Vec<SavedReply>> = HashMap::new();
    replies::each(folder, |reply| {
        if items.iter().any(|(info, _)| info.id == reply.id) {
            saved.entry(reply.id.clone()).or_default().push(reply);
        }
    })?;
    let prompts = sent_prompts::read(folder)?;

    let mut reports = Vec::new();
    for (info, samples) in items {
        let mut of_item = Vec::new();
        for graded in samples {
            if sample.is_some_and(|wanted| wanted != graded.sample) {
                continue;
            }
            let reply = reply_to(graded, saved.get(&info.id).map_or(&[], Vec::as_slice));
            of_item.push(SampleReport {
                graded: graded.clone(),
                prompt: recorded_prompt(&prompts, graded, reply),
                reply: reply.map(|saved| saved.reply.clone()),
            });
        }
        ensure!(
            !of_item.is_empty(),
            "{} has {}, numbered from 0",
            info.id,
            counted(samples.len(), "sample")
        );
        if of_item.iter().all(|report| report.prompt.is_none()) {
            let prompt = built_in_prompt(home, run, &info.id);
            for report in &mut of_item {
                report.prompt = prompt.clone();
            }
        }
        reports.push(ItemReport {
            info: info.clone(),
            samples: of_item,
        });
    }
    Ok(reports)
}

/// The reply that was graded, or for a fault the last one that could not be.
fn reply_to<'a>(graded: &GradedSample, saved: &'a [SavedReply]) -> Option<&'a SavedReply> {
    let mut own = saved.iter().filter(|reply| reply.sample == graded.sample);
    match &graded.answer.question_digest {
        Some(digest) => {
            own.rfind(|reply| reply.fault.is_none() && reply.question_digest == *digest)
        }
        None => own.rfind(|reply| reply.fault.is_some() && reply.fault == graded.outcome.error),
    }
}

fn recorded_prompt(
    prompts: &sent_prompts::SentPrompts,
    graded: &GradedSample,
    reply: Option<&SavedReply>,
) -> Option<Conversation> {
    if let Some(reply) = reply {
        return prompts
            .get(&(reply.id.clone(), reply.question_digest.clone()))
            .cloned();
    }
    if graded.answer.kept == Some(true) {
        return None;
    }
    // A request that got nothing back has no digest, so its prompt is known only if the item has just one.
    let of_item: Vec<_> = prompts
        .iter()
        .filter(|((id, _), _)| *id == graded.id)
        .collect();
    match of_item[..] {
        [(_, only)] => Some(only.clone()),
        _ => None,
    }
}

/// An older run did not record its prompts. They can be made again from its release, if the template is the built-in one.
fn built_in_prompt(home: &Home, run: &Run, id: &ItemId) -> Option<Conversation> {
    let identity = &run.summary.identity;
    let template = scenario::prompt(identity.scenario, None, run.style()).ok()?;
    let asking = identity.asking.as_ref()?;
    if identity.scenario == Scenario::Repair || asking.prompt != template.digest() {
        return None;
    }
    let release = run.open_release(home, None).ok()?;
    let values = run.items_of(&release).get(id)?.values(identity.language);
    let rendered = template.render(values).ok()?;
    Some(Conversation::new(asking.system.clone(), rendered.text()))
}
