//! Joins the shards of a run into the run that one machine would have made.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::folder::{Folder, Run};
use super::summary::Summary;
use super::{Finished, batch_ledger, narrowing, replies};
use crate::problem::Shard;

use crate::text::changed_fields;

/// Fails unless the paths are all the shards of one run, made with the same settings.
pub fn merge(paths: &[PathBuf], out: &Path) -> Result<Finished> {
    let mut parts = Vec::new();
    let mut shards = Vec::new();
    for path in paths {
        let mut part = Run::open(path)?;
        // Without its shard, a part's identity is that of the whole run.
        let shard = part.summary.identity.shard.take();
        shards.push((
            path.display(),
            shard.with_context(|| format!("{} is a whole run, not a part", path.display()))?,
        ));
        parts.push(part);
    }
    Shard::check_whole(&shards)?;
    let mut summary = shared_summary(paths, &parts)?;

    // Only the replies in use are copied, so the merged folder cannot show all that was spent.
    summary.spent = parts
        .iter()
        .filter_map(|part| part.summary.spent)
        .reduce(|a, b| a + b);
    let mut items = Vec::new();
    let mut results = Vec::new();
    let mut missing = BTreeMap::new();
    let release_path = parts.iter().find_map(|part| part.release_path.clone());
    let all_record_missing = parts.iter().all(|part| part.summary.missing.is_some());
    for part in parts {
        missing.extend(part.missing.into_iter().map(|item| (item.id.clone(), item)));
        summary.addresses.extend(part.summary.addresses);
        items.extend(part.items);
        results.extend(part.results);
    }
    // The sort is stable, so each item's samples stay in order.
    items.sort_by(|a, b| a.id.cmp(&b.id));
    results.sort_by(|a, b| a.id.cmp(&b.id));
    // Each part misses the items of the others.
    for item in &items {
        missing.remove(&item.id);
    }
    if !all_record_missing {
        missing.clear();
    }
    summary.missing = all_record_missing.then_some(missing.len());

    let mut run = Run {
        summary,
        items,
        results,
        missing: missing.into_values().collect(),
        release_path,
    };
    narrowing::check_merged(&run, paths, out)?;
    let folder = Folder::claim(out, &run.summary.identity)?;
    batch_ledger::ensure_all_collected(out)?;
    for path in paths {
        replies::copy(path, out, |_| true)?;
    }
    run.sum_up();
    folder.finish(&run)?;
    Ok(Finished {
        summary: run.summary,
        folder: out.to_owned(),
    })
}

/// One part's summary, once every other part is shown to have been made with the same settings.
fn shared_summary(paths: &[PathBuf], parts: &[Run]) -> Result<Summary> {
    let has_made_requests = |part: &Run| {
        part.results
            .iter()
            .any(|result| result.answer.question_digest.is_some())
    };
    let model_part = parts
        .iter()
        .find(|part| has_made_requests(part))
        .or(parts.first());
    let shared = &model_part.context("there are no parts")?.summary;

    for (path, part) in paths.iter().zip(parts) {
        // A shard that made no requests has no parameter adjustments to compare.
        let adjustments = if has_made_requests(part) {
            &part.summary.adjustments
        } else {
            &shared.adjustments
        };
        let changes = changed_fields(
            &settings(shared, &shared.adjustments),
            &settings(&part.summary, adjustments),
        );
        ensure!(
            changes.is_empty(),
            "{} has other settings than the rest ({})",
            path.display(),
            changes.join("; ")
        );
    }
    Ok(shared.clone())
}

fn settings(summary: &Summary, adjustments: &[String]) -> Value {
    let mut settings = json!({ "run": summary.identity, "graded": summary.conditions, "adjustments": adjustments });
    // Machines may know one release by different names. Its digest is compared instead.
    settings["graded"]["release"] = Value::Null;
    // They may also differ in speed, which the limits make up for.
    if let Some(scale) = settings.pointer_mut("/graded/own_time_limits/host_scale") {
        scale.take();
    }
    settings
}
