//! Joins the parts of a run into the run that one machine would have made.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::folder::{Folder, Run};
use super::replies;
use super::summary::{Summary, Totals};
use crate::problem::Shard;
use crate::text::changed_fields;

pub fn merge(paths: &[PathBuf], out: &Path) -> Result<Summary> {
    let mut parts = paths
        .iter()
        .map(|path| Run::open(path))
        .collect::<Result<Vec<_>>>()?;
    let shards = paths.iter().zip(&mut parts).map(|(path, part)| {
        let shard = part.summary.identity.shard.take();
        Ok((
            path.display(),
            shard.with_context(|| format!("{} is a whole run, not a part", path.display()))?,
        ))
    });
    Shard::check_whole(&shards.collect::<Result<Vec<_>>>()?)?;

    // A part that asked nothing was refused nothing.
    let has_asked = |part: &&Run| {
        part.results
            .iter()
            .any(|result| result.given.asked.is_some())
    };
    let first = parts
        .iter()
        .find(has_asked)
        .or(parts.first())
        .context("there are no parts")?
        .summary
        .clone();
    let settings = |summary: &Summary, adjustments: &[String]| {
        let mut settings = json!({ "run": summary.identity, "graded": summary.conditions, "adjustments": adjustments });
        // The digest says which release it was, under whatever name.
        settings["graded"]["release"].take();
        settings
    };
    for (path, part) in paths.iter().zip(&parts) {
        let adjustments = if has_asked(&part) {
            &part.summary.adjustments
        } else {
            &first.adjustments
        };
        let changes = changed_fields(
            &settings(&first, &first.adjustments),
            &settings(&part.summary, adjustments),
        );
        ensure!(
            changes.is_empty(),
            "{} has other settings than the rest ({})",
            path.display(),
            changes.join("; ")
        );
    }

    let (mut items, mut results) = (Vec::new(), Vec::new());
    for part in parts {
        items.extend(part.items);
        results.extend(part.results);
    }
    items.sort_by_cached_key(|item| item.id.clone());
    results.sort_by_cached_key(|result| result.id.clone());
    let folder = Folder::claim(out, &first.identity)?;
    paths
        .iter()
        .try_for_each(|part| replies::copy(part, out, |_| true))?;
    let run = Run {
        summary: Summary {
            totals: Totals::of(&items, &results),
            ..first
        },
        items,
        results,
    };
    folder.finish(&run)?;
    Ok(run.summary)
}
