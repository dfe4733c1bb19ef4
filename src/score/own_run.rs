//! Reads the folder of one of our own runs as [`ModelResults`], and warns if it covers less than it may seem to.

use std::path::Path;

use anyhow::Result;
use tracing::warn;

use super::results::share_passed;
use super::{Category, ItemResult, ModelResults, Origin, Sample};
use crate::problem::ItemInfo;
use crate::run::{GradedSample, Run};
use crate::text::{Setting, counted};

pub fn read(path: &Path) -> Result<ModelResults> {
    let run = Run::open(path)?;
    let items = run
        .by_item()
        .filter_map(|(info, samples)| item_result(info, samples))
        .collect();
    warn_if_incomplete(&run, path);

    // A path such as `.` has no name until it is made absolute.
    let folder = std::path::absolute(path)?;
    let folder_name = folder.file_name().unwrap_or_default();
    let identity = &run.summary.identity;
    Ok(ModelResults {
        model: identity.model.clone(),
        category: Category {
            scenario: identity.scenario,
            cot: identity.cot,
        },
        origin: Origin::Contestbench,
        source: folder_name.to_string_lossy().into_owned(),
        cutoff: run.summary.conditions.cutoff,
        released: None,
        items,
        summary: Some(run.summary),
    })
}

/// `None` if every sample hit a fault, since a fault says nothing about the model.
fn item_result(info: &ItemInfo, graded: &[GradedSample]) -> Option<ItemResult> {
    let passes: Vec<bool> = graded.iter().filter_map(GradedSample::passed).collect();
    if passes.is_empty() {
        return None;
    }
    let samples = graded.iter().map(|sample| Sample {
        outcome: sample.outcome.clone(),
        answer: sample.answer.text.clone(),
    });
    Some(ItemResult {
        id: info.id.clone(),
        problem: info.problem.clone(),
        title: info.title.clone(),
        platform: info.platform,
        difficulty: Some(info.difficulty),
        day: info.date.date_naive(),
        score: share_passed(&passes),
        passes,
        repairs: graded.iter().filter_map(GradedSample::repaired).collect(),
        model_tests: info.model_tests,
        weak_tests: info.weak_tests,
        samples: samples.collect(),
    })
}

fn warn_if_incomplete(run: &Run, path: &Path) {
    let path = path.display();
    let faults = &run.summary.totals.faults;
    if !faults.is_empty() {
        warn!(
            "{path}: faults in {} are not scored",
            counted(faults.len(), "item")
        );
    }
    // A limit that the run did not reach left nothing out.
    if let Some(limit) = run.summary.conditions.limit
        && limit == run.items.len()
    {
        warn!(
            "{path} was run with {} {limit}; {} shows how much it covers",
            Setting("limit"),
            Setting("release")
        );
    }
    if let Some(shard) = run.summary.identity.shard {
        warn!(
            "{path} is only part {} of {}; `merge` joins the parts",
            shard.part, shard.of
        );
    }
}
