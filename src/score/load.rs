//! Gathers results from the paths that the operator names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tracing::warn;

use super::{Entry, Origin, Row, models, published};
use crate::io::files;
use crate::problem::{ItemInfo, Scenario};
use crate::release::Release;
use crate::run::Run;
use crate::text::{counted, regex};

pub struct Inputs<'a> {
    pub paths: &'a [PathBuf],
    /// Gives dates and difficulty, by id.
    pub release: Option<&'a Release>,
    pub models_file: Option<&'a Path>,
    pub scenario: Option<Scenario>,
    /// When not empty, only these models.
    pub models: &'a [String],
}

/// By scenario, and within one in the order given.
pub fn load(inputs: &Inputs) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for path in inputs.paths {
        let found = results_under(path)?;
        ensure!(
            !found.is_empty(),
            "{} holds no run, *_eval_all.json or performances_*.json",
            path.display()
        );
        for path in found {
            let own = if path.is_dir() {
                vec![of_run(&path)?]
            } else {
                published::read(&path)?
            };
            if let ([entry], None) = (&own[..], inputs.release)
                && entry.origin != Origin::Contestbench
                && entry.rows.len() > 1
                && entry.rows.iter().all(|row| row.day == entry.rows[0].day)
            {
                warn!(
                    "{}: every problem is dated {}, which may be a placeholder; --release takes the dates from a release",
                    path.display(),
                    entry.rows[0].day
                );
            }
            entries.extend(own);
        }
    }
    for wanted in inputs.models {
        ensure!(
            entries
                .iter()
                .any(|entry| entry.model.eq_ignore_ascii_case(wanted)),
            "the results have no model {wanted}"
        );
    }
    let is_named = |entry: &Entry| {
        inputs.models.is_empty()
            || inputs
                .models
                .iter()
                .any(|name| entry.model.eq_ignore_ascii_case(name))
    };
    entries.retain(|entry| {
        inputs
            .scenario
            .is_none_or(|scenario| scenario == entry.scenario)
            && is_named(entry)
    });
    if let Some(release) = inputs.release {
        redate(&mut entries, release);
    }
    ensure!(
        entries.iter().any(|entry| !entry.rows.is_empty()),
        "none of the results is of that scenario and release"
    );
    let listed = inputs
        .models_file
        .map(models::read)
        .transpose()?
        .unwrap_or_default();
    for entry in &mut entries {
        if let Some(model) = listed.get(&entry.model.to_lowercase()) {
            (entry.cutoff, entry.released) = (
                model.cutoff.map(|day| day.0).or(entry.cutoff),
                model.released.map(|day| day.0),
            );
        }
    }
    entries.sort_by_key(Entry::field);
    Ok(entries)
}

/// The path itself, or the finished runs and result files in a folder.
fn results_under(path: &Path) -> Result<Vec<PathBuf>> {
    if Run::is_at(path) || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let result = |file: PathBuf| match file
        .parent()
        .filter(|folder| file.ends_with("run.json") && Run::is_at(folder))
    {
        Some(folder) if Run::is_finished(folder) => Some(folder.to_owned()),
        Some(folder) => {
            warn!(
                "the run {} is not finished, and is passed over",
                folder.display()
            );
            None
        }
        None => regex!(r"(?i)(?:_eval_all|/performances_[^/]*)\.json(?:\.gz|\.zst)?$")
            .is_match(&file.to_string_lossy())
            .then_some(file),
    };
    // The runs inside a run are its parts.
    let is_outermost = |file: &PathBuf| {
        !file
            .ancestors()
            .skip(2)
            .take_while(|up| up.starts_with(path))
            .any(Run::is_at)
    };
    Ok(files::under(path)?
        .into_iter()
        .filter(is_outermost)
        .filter_map(result)
        .collect())
}

fn of_run(path: &Path) -> Result<Entry> {
    let run = Run::open(path)?;
    let rows = run.by_item().filter_map(
        |(
            ItemInfo {
                id,
                problem,
                title,
                platform,
                date,
                difficulty,
                model_tests,
                weak_tests,
                ..
            },
            samples,
        )| {
            let passes: Vec<_> = samples
                .iter()
                .filter_map(|sample| sample.passed())
                .collect();
            (!passes.is_empty()).then(|| Row {
                id: id.clone(),
                problem: problem.clone(),
                title: title.clone(),
                platform: *platform,
                difficulty: Some(*difficulty),
                day: date.date_naive(),
                score: passes.iter().filter(|passed| **passed).count() as f64 / passes.len() as f64,
                passes,
                repairs: samples
                    .iter()
                    .filter_map(|sample| sample.repaired())
                    .collect(),
                model_tests: *model_tests,
                weak_tests: *weak_tests,
                samples: samples
                    .iter()
                    .map(|sample| (sample.outcome.clone(), sample.answer.text.clone()))
                    .collect(),
            })
        },
    );
    let (rows, identity) = (rows.collect(), &run.summary.identity);
    if !run.summary.totals.faults.is_empty() {
        warn!(
            "{}: faults in {} are not scored",
            path.display(),
            counted(run.summary.totals.faults.len(), "item")
        );
    }
    if let Some(limit) = run
        .summary
        .conditions
        .limit
        .filter(|limit| *limit == run.items.len())
    {
        warn!(
            "{} was run with --limit {limit}; --release shows how much it covers",
            path.display()
        );
    }
    if let Some(shard) = identity.shard {
        warn!(
            "{} is only part {} of {}; `merge` joins the parts",
            path.display(),
            shard.part,
            shard.of
        );
    }
    Ok(Entry {
        model: identity.model.clone(),
        scenario: identity.scenario,
        cot: identity.cot,
        origin: Origin::Contestbench,
        source: std::path::absolute(path)?
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        cutoff: run.summary.conditions.cutoff,
        released: None,
        rows,
        summary: Some(run.summary),
    })
}

/// A row that the release lacks is dropped, because its own date may be a placeholder.
fn redate(entries: &mut [Entry], release: &Release) {
    let facts: HashMap<_, _> = release
        .item_infos()
        .map(|info| (info.problem.clone(), info))
        .collect();
    for entry in entries {
        let before = entry.rows.len();
        entry.rows.retain_mut(|row| {
            let Some(info) = facts.get(&row.problem) else {
                return false;
            };
            (row.day, row.difficulty, row.platform) =
                (info.date.date_naive(), Some(info.difficulty), info.platform);
            row.title = Some(std::mem::take(&mut row.title))
                .filter(|title| !title.is_empty())
                .unwrap_or_else(|| info.title.clone());
            true
        });
        if entry.rows.len() < before {
            warn!(
                "{}: {} left out, which {} does not hold",
                entry.model,
                counted(before - entry.rows.len(), "item"),
                release.name
            );
        }
    }
}
