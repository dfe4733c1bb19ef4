//! Reads the folder of one of our own runs as [`ModelResults`], and warns if it covers less than it may seem to.

use std::path::Path;

use anyhow::Result;
use tracing::warn;

use super::results::share_passed;
use super::{ItemResult, ModelResults, Sample};
use crate::config::Home;
use crate::io::files;
use crate::problem::ItemInfo;
use crate::run::{self, GradedSample, Run, RunFolder};

/// `path` is the run's folder or its bundle. Only a home can know that a run is verified.
pub fn read(path: &Path, home: Option<&Home>) -> Result<ModelResults> {
    let folder = RunFolder::open(path)?;
    let run = Run::open(folder.path())?;
    if let Some(cause) = run.why_partial() {
        warn!("{} {cause}", path.display());
    }
    // A fault says nothing about the model, so an item with no other sample has no score.
    let (items, mut unscored): (Vec<_>, Vec<_>) = run
        .by_item()
        .map(|(info, samples)| item_result(info, samples))
        .partition(|item| !item.passes.is_empty());
    unscored.extend(run.missing.iter().map(ItemResult::of_info));

    // A path such as `.` has no name until it is made absolute.
    let folder_name = files::name_of(&std::path::absolute(path)?);
    let mut results = ModelResults::of_own_run(run.provenance(), &folder_name, items, unscored);
    if let Some(home) = home {
        results.verified = run::is_verified(home, folder.path())?;
    }
    if results.verified && run.summary.identity.asking.is_none() {
        results
            .notes
            .push("its answers came from a file".to_owned());
    }
    results.summary = Some(run.summary);
    Ok(results)
}

fn item_result(info: &ItemInfo, graded: &[GradedSample]) -> ItemResult {
    let passes: Vec<bool> = graded.iter().filter_map(GradedSample::passed).collect();
    let samples = graded.iter().map(|sample| Sample {
        outcome: sample.outcome.clone(),
        answer: sample.answer.text.clone(),
    });
    ItemResult {
        score: share_passed(&passes),
        faults: graded.len() - passes.len(),
        passes,
        repairs: graded.iter().filter_map(GradedSample::repaired).collect(),
        usage: GradedSample::usage(graded),
        samples: samples.collect(),
        ..ItemResult::of_info(info)
    }
}
