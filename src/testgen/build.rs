//! Builds the tests of each problem that needs it, and stores what comes of that.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;
use tracing::warn;

use super::assist::Assistant;
use super::job::{Conditions, Job, basis, job_for};
use super::make::{Made, make};
use crate::catalog::{Catalog, StoredProblem};
use crate::io::progress::{Observer, Step};
use crate::judge::{Judge, Worker};
use crate::language::MissingTool;
use crate::problem::{MissingReason, Origin, ProblemId, Selection, Shard};
use crate::sandbox::Limits;
use crate::text::counted;

#[derive(Default, Serialize)]
pub struct Built {
    /// Problems that got tests in this run, and how many they got.
    pub problems: usize,
    pub tests: usize,
    /// Problems whose last build still stands.
    pub unchanged: usize,
    /// Problems whose solutions or known tests changed, and whose generated tests were upheld and kept.
    pub confirmed: usize,
    /// Problems of this run that got none, by what they lack.
    pub lacking: BTreeMap<&'static str, usize>,
    /// Over the problems that got tests.
    pub median_seconds: Option<f64>,
    /// How many solutions failed for want of each C++ header.
    pub missing_headers: BTreeMap<String, usize>,
    pub failures: Vec<String>,
}

/// Which problems are built.
#[derive(Default)]
pub struct Scope {
    pub selection: Selection,
    /// When not empty, only these.
    pub ids: Vec<ProblemId>,
    /// When set, only this share of the selection.
    pub shard: Option<Shard>,
    /// Also those whose last build still stands.
    pub force: bool,
}

impl Scope {
    fn items<'a>(
        &'a self,
        catalog: &'a Catalog,
    ) -> Box<dyn Iterator<Item = Result<StoredProblem>> + 'a> {
        match &self.ids[..] {
            [] => Box::new(catalog.selected(&self.selection).filter(|item| {
                match (item, self.shard) {
                    (Ok(item), Some(shard)) => shard.has(&item.id),
                    _ => true,
                }
            })),
            ids => Box::new(ids.iter().map(|id| {
                catalog
                    .find(id)?
                    .with_context(|| format!("the store has no problem {id}"))
            })),
        }
    }
}

/// Each problem is stored as it is done, so a run that was cut short goes on where it stopped.
pub fn build(
    catalog: &Catalog,
    judge: &Judge,
    scope: &Scope,
    assistant: Option<Assistant>,
    observer: Observer,
) -> Result<Built> {
    let (mut outcomes, mut failures) = (BTreeMap::new(), Vec::new());
    let unchanged = pass(
        catalog,
        judge,
        scope,
        scope.force,
        &mut outcomes,
        &mut failures,
        observer,
    )?;
    // A checker makes room for solutions, and those for a specification or a generator.
    while let Some(assistant) = assistant.as_ref().filter(|_| failures.is_empty())
        && assistant.help(catalog, judge, scope.items(catalog), &mut failures)? > 0
    {
        pass(
            catalog,
            judge,
            scope,
            false,
            &mut outcomes,
            &mut failures,
            observer,
        )?;
    }
    let mut built = Built {
        unchanged: unchanged
            .iter()
            .filter(|id| !outcomes.contains_key(*id))
            .count(),
        failures,
        ..Built::default()
    };
    let mut seconds = Vec::new();
    for outcome in outcomes.into_values() {
        if let Some(missing_reason) = outcome.missing_reason {
            *built.lacking.entry(missing_reason).or_default() += 1;
        }
        for header in outcome.missing_headers {
            *built.missing_headers.entry(header).or_default() += 1;
        }
        if outcome.is_confirmed {
            built.confirmed += 1;
        } else if outcome.tests > 0 {
            seconds.push(outcome.took.as_secs_f64());
            built.tests += outcome.tests;
        }
    }
    seconds.sort_by(f64::total_cmp);
    Ok(Built {
        problems: seconds.len(),
        median_seconds: seconds.get(seconds.len() / 2).copied(),
        ..built
    })
}

/// What one problem's build adds to the summary.
struct Outcome {
    tests: usize,
    is_confirmed: bool,
    missing_reason: Option<&'static str>,
    missing_headers: Vec<String>,
    took: Duration,
}

impl Outcome {
    fn of(made: &Made, took: Duration) -> Self {
        let mut missing_headers = Vec::new();
        for rejection in &made.build.rejected {
            if let Some(MissingTool::Header(header)) = &rejection.missing {
                missing_headers.push(header.clone());
            }
        }
        Self {
            tests: made.tests.len(),
            is_confirmed: made.is_confirmed,
            missing_reason: made.build.missing_reason.as_ref().map(MissingReason::kind),
            missing_headers,
            took,
        }
    }
}

/// Builds each problem that needs it, and names the others.
fn pass(
    catalog: &Catalog,
    judge: &Judge,
    scope: &Scope,
    force: bool,
    outcomes: &mut BTreeMap<ProblemId, Outcome>,
    failures: &mut Vec<String>,
    observer: Observer,
) -> Result<Vec<ProblemId>> {
    let (mut unchanged, mut progress) = (Vec::new(), Step::start(observer, "building", None));
    let conditions = Conditions {
        limits: judge.settings().limits,
        tools: judge.tools_digest(),
        force,
    };
    let mut job_of = |item: StoredProblem| {
        if let Some(left_out) = item.left_out.as_ref().filter(|_| !item.is_gradable()) {
            scope
                .ids
                .first()
                .inspect(|_| warn!("{} is left out of releases: {}", item.id, left_out.detail));
            return Ok(None);
        }
        let id = item.id.clone();
        job_for(catalog, &conditions, item)
            .inspect(|job| unchanged.extend(job.is_none().then_some(id)))
    };
    let jobs = scope
        .items(catalog)
        .filter_map(|item| item.and_then(&mut job_of).transpose());
    let cpu_ms = judge.settings().limits.cpu_ms;
    let work = move |worker: &mut Worker, job: Job| {
        let started = Instant::now();
        let made = make(worker, &job, cpu_ms);
        (job.id, job.basis, made, started.elapsed())
    };
    judge.for_each(jobs, work, |(id, basis, made, took)| {
        progress.advance();
        match made {
            Ok(mut made) => {
                warn_of_changes(catalog, &id, &made)?;
                outcomes.insert(id.clone(), Outcome::of(&made, took));
                made.build.tools = Some(conditions.tools.clone());
                catalog
                    .store
                    .put_build(&id, &basis, &made.build, made.tests)?;
            }
            Err(error) => {
                warn!("{id}: {error:#}");
                failures.push(format!("{id}: {error:#}"));
            }
        }
        Ok(())
    })?;
    Ok(unchanged)
}

/// Says what the operator would not expect of a build that is about to be stored.
fn warn_of_changes(catalog: &Catalog, id: &ProblemId, made: &Made) -> Result<()> {
    let held = catalog.store.test_refs(id)?;
    let count = |origin: Origin| held.iter().filter(|test| test.origin == origin).count();
    let generated = count(Origin::Generated);
    match &made.build.missing_reason {
        Some(missing_reason) if generated > 0 => {
            warn!("{id} loses its generated tests: {missing_reason}")
        }
        Some(missing_reason) if missing_reason.is_doubt() => {
            warn!("{id} gets no generated tests: {missing_reason}")
        }
        None if generated > 0 && made.tests.is_empty() => warn!(
            "{id}: its {} replace its {}",
            counted(
                count(Origin::Official) + count(Origin::Imported),
                "official test"
            ),
            counted(generated, "generated test")
        ),
        _ => {}
    }
    if let Some(tripped) = made.build.tripped.filter(|tripped| tripped.is_many())
        && !made.is_confirmed
    {
        warn!("{id}: {tripped}");
    }
    Ok(())
}

/// The basis of each problem that a build would take, by id.
pub(super) fn bases(
    catalog: &Catalog,
    scope: &Scope,
    limits: Limits,
) -> Result<BTreeMap<ProblemId, String>> {
    let gradable = scope
        .items(catalog)
        .filter(|item| item.as_ref().map_or(true, StoredProblem::is_gradable));
    let with_basis = |item: StoredProblem| {
        Ok((
            item.id.clone(),
            basis(&item, &catalog.store.solutions(&item.id)?, limits),
        ))
    };
    gradable.map(|item| with_basis(item?)).collect()
}
