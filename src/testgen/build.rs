//! Decides which problems need their tests built, and stores what comes of it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;

use super::assist::Assistant;
use super::make::{Job, make};
use crate::catalog::{Catalog, Item};
use crate::judge::{Judge, Worker};
use crate::problem::{
    Build, Content, Lack, Origin, Platform, Selection, Shard, Solution, TestSummary,
};
use crate::progress::{Progress, warn};
use crate::sandbox::Limits;
use crate::util::{digest, to_json};

/// Raise it when a change here should rebuild the tests in every store.
const METHOD: &str = "1";
/// For one problem, whatever their origin.
const MOST_TESTS: usize = 100;

#[derive(Default, Serialize)]
pub struct Built {
    /// Problems that got tests in this run, and how many they got.
    pub problems: usize,
    pub tests: usize,
    /// Problems whose last build still stands.
    pub unchanged: usize,
    /// Problems of this run that got none, by what they lack.
    pub lacking: BTreeMap<&'static str, usize>,
    /// Over the problems that got tests.
    pub median_seconds: Option<f64>,
    pub failures: Vec<String>,
}

/// Which problems are built.
#[derive(Default)]
pub struct Scope {
    pub selection: Selection,
    /// When not empty, only these.
    pub ids: Vec<String>,
    /// When set, only this share of the selection.
    pub shard: Option<Shard>,
    /// Also those whose last build still stands.
    pub force: bool,
}

impl Scope {
    fn items<'a>(&'a self, catalog: &'a Catalog) -> Box<dyn Iterator<Item = Result<Item>> + 'a> {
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
) -> Result<Built> {
    let (mut fates, mut failures) = (BTreeMap::new(), Vec::new());
    let unchanged = pass(
        catalog,
        judge,
        scope,
        scope.force,
        &mut fates,
        &mut failures,
    )?;
    // A checker makes room for solutions, and those for a generator.
    while let Some(assistant) = assistant.as_ref().filter(|_| failures.is_empty())
        && assistant.help(catalog, judge, scope.items(catalog), &mut failures)? > 0
    {
        pass(catalog, judge, scope, false, &mut fates, &mut failures)?;
    }
    let mut built = Built {
        unchanged: unchanged
            .iter()
            .filter(|id| !fates.contains_key(*id))
            .count(),
        failures,
        ..Built::default()
    };
    let mut seconds = Vec::new();
    for Fate { tests, lack, took } in fates.into_values() {
        lack.into_iter()
            .for_each(|lack| *built.lacking.entry(lack).or_default() += 1);
        seconds.extend((tests > 0).then_some(took.as_secs_f64()));
        built.tests += tests;
    }
    seconds.sort_by(f64::total_cmp);
    Ok(Built {
        problems: seconds.len(),
        median_seconds: seconds.get(seconds.len() / 2).copied(),
        ..built
    })
}

struct Fate {
    tests: usize,
    lack: Option<&'static str>,
    took: Duration,
}

/// Builds each problem that needs it, and names the others.
fn pass(
    catalog: &Catalog,
    judge: &Judge,
    scope: &Scope,
    force: bool,
    fates: &mut BTreeMap<String, Fate>,
    failures: &mut Vec<String>,
) -> Result<Vec<String>> {
    let (mut unchanged, progress) = (Vec::new(), Progress::new("building", None));
    let mut job_of = |item: Item| {
        if let Some(left_out) = item.left_out.as_ref().filter(|_| !item.is_gradable()) {
            scope.ids.first().inspect(|_| {
                warn(format_args!(
                    "{} is left out of releases: {}",
                    item.id, left_out.detail
                ))
            });
            return Ok(None);
        }
        let id = item.id.clone();
        job(catalog, judge, item, force)
            .inspect(|job| unchanged.extend(job.is_none().then_some(id)))
    };
    let jobs = scope
        .items(catalog)
        .filter_map(|item| item.and_then(&mut job_of).transpose());
    let work = |worker: &mut Worker, job: Job| {
        let started = Instant::now();
        let made = make(worker, &job, judge.settings.limits.cpu_ms);
        Ok((job.id, job.basis, made, started.elapsed()))
    };
    judge.spread(jobs, work, |(id, basis, made, took)| {
        progress.advance(1);
        match made {
            Ok((build, tests)) => {
                let had_tests = catalog
                    .store
                    .build(&id)?
                    .is_some_and(|(earlier, _)| earlier.evidence.is_some());
                match &build.lack {
                    Some(lack) if had_tests => {
                        warn(format_args!("{id} loses its generated tests: {lack}"))
                    }
                    Some(lack @ Lack::Agreement { .. }) => {
                        warn(format_args!("{id} gets no generated tests: {lack}"))
                    }
                    _ => {}
                }
                fates.insert(
                    id.clone(),
                    Fate {
                        tests: tests.len(),
                        lack: build.lack.as_ref().map(Lack::kind),
                        took,
                    },
                );
                catalog.store.put_build(&id, &basis, &build, tests)?;
            }
            Err(error) => {
                warn(format_args!("{id}: {error:#}"));
                failures.push(format!("{id}: {error:#}"));
            }
        }
        Ok(())
    })?;
    Ok(unchanged)
}

/// A digest of all that decides a problem's generated tests.
fn basis(item: &Item, solutions: &[Solution], limits: Limits) -> String {
    let Content {
        statement,
        function,
        checker,
        ..
    } = &item.content;
    let known = item
        .tests
        .iter()
        .filter(|test| test.origin != Origin::Generated);
    let known = TestSummary::of(known.map(|test| (test.origin, &*test.digest))).digest;
    let what = to_json(&(
        METHOD,
        statement,
        function,
        checker,
        &item.helpers,
        limits,
        known,
    ));
    digest(
        [what]
            .into_iter()
            .chain(solutions.iter().map(Solution::digest)),
    )
}

/// The basis of each problem that a build would take, by id.
pub(super) fn bases(
    catalog: &Catalog,
    scope: &Scope,
    limits: Limits,
) -> Result<BTreeMap<String, String>> {
    let gradable = scope
        .items(catalog)
        .filter(|item| item.as_ref().map_or(true, Item::is_gradable));
    let with_basis = |item: Item| {
        Ok((
            item.id.clone(),
            basis(&item, &catalog.store.solutions(&item.id)?, limits),
        ))
    };
    gradable.map(|item| with_basis(item?)).collect()
}

fn job(catalog: &Catalog, judge: &Judge, mut item: Item, force: bool) -> Result<Option<Job>> {
    item.tests.retain(|test| test.origin != Origin::Generated);
    let solutions = catalog.store.solutions(&item.id)?;
    let helpers = item.helpers.clone();
    // Of Codeforces' official tests only the small ones are whole.
    let is_complete = item.has_tests(Origin::Official)
        && item.platform != Platform::Codeforces
        && helpers.generator.is_none();
    let room = if is_complete {
        0
    } else {
        MOST_TESTS.saturating_sub(item.tests.len())
    };
    let basis = basis(&item, &solutions, judge.settings.limits);
    // Solutions that all failed may have lacked only a compiler or a package, and trying them again is cheap.
    let stands = |build: &Build| {
        solutions.is_empty()
            || !build.verified.is_empty()
            || matches!(build.lack, Some(Lack::Agreement { .. }))
    };
    if !force
        && catalog
            .store
            .build(&item.id)?
            .is_some_and(|(build, held)| held == basis && stands(&build))
    {
        return Ok(None);
    }
    let known = if solutions.is_empty() {
        Vec::new()
    } else {
        item.read_tests(catalog.store)
            .map(|test| Ok(test?.case))
            .collect::<Result<_>>()?
    };
    Ok(Some(Job {
        id: item.id,
        basis,
        content: item.content,
        known,
        solutions,
        helpers,
        room,
    }))
}
