//! Builds the tests of each problem that needs it, and stores the results.
//!
//! The store is used on the calling thread only. That thread reads a [`BuildInput`] for each problem, a worker turns it
//! into a [`BuildOutput`], and the calling thread stores that.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use tracing::{debug, warn};

use super::assist::Assistant;
use super::build_input::{BuildInput, Conditions};
use super::build_output::BuildOutput;
use super::one_problem::build_problem;
use super::phases::{Phase, PhaseTimes, Stopwatch};
use super::scope::Scope;
use super::summary::{BuildSummary, Outcome};
use crate::catalog::{Catalog, StoredProblem};
use crate::io::progress::{Observer, Step};
use crate::judge::{Judge, Worker};
use crate::problem::{HelperRole, Origin, ProblemId};
use crate::text::counted;

/// Each problem is stored as soon as it is done, so a run that was cut short goes on where it stopped.
pub fn build(
    catalog: &Catalog,
    judge: &Judge,
    scope: &Scope,
    assistant: Option<Assistant>,
    observer: Observer,
) -> Result<BuildSummary> {
    let mut builder = Builder {
        catalog,
        judge,
        scope,
        observer,
        outcomes: BTreeMap::new(),
        with_own_generator: BTreeSet::new(),
        failures: Vec::new(),
    };
    let skipped = builder.build_outdated(scope.force)?;
    if let Some(assistant) = &assistant {
        builder.build_with_help(assistant)?;
    }
    builder.report_failed_generators()?;
    Ok(BuildSummary::of(
        builder.outcomes,
        &skipped,
        builder.failures,
    ))
}

/// The state of one run, which may go over the scope several times.
struct Builder<'a> {
    catalog: &'a Catalog,
    judge: &'a Judge,
    scope: &'a Scope,
    observer: Observer<'a>,
    /// The latest outcome of each problem that was built.
    outcomes: BTreeMap<ProblemId, Outcome>,
    /// The problems whose generator is an erratum's.
    with_own_generator: BTreeSet<ProblemId>,
    failures: Vec<String>,
}

/// What a worker hands back for one problem.
struct FinishedBuild {
    id: ProblemId,
    basis: String,
    output: Result<BuildOutput>,
    times: PhaseTimes,
}

impl Builder<'_> {
    /// Asks for help and builds in turns, because one kind of help shows the need for the next. A problem that gets a
    /// checker may then lack solutions, and one that gets solutions may then lack a specification or a generator.
    fn build_with_help(&mut self, assistant: &Assistant) -> Result<()> {
        while self.failures.is_empty() {
            let problems = self.scope.problems(self.catalog);
            let helped = assistant.help(self.catalog, self.judge, problems, &mut self.failures)?;
            if helped == 0 {
                break;
            }
            self.build_outdated(false)?;
        }
        Ok(())
    }

    /// Builds each problem whose last build no longer stands, or every problem with `force`. Returns the ids of those
    /// whose build stands.
    fn build_outdated(&mut self, force: bool) -> Result<Vec<ProblemId>> {
        let catalog = self.catalog;
        let judge = self.judge;
        let scope = self.scope;
        let mut total = 0;
        for problem in scope.problems(catalog) {
            total += usize::from(problem?.is_gradable());
        }
        let progress = RefCell::new(Step::start(self.observer, "building", Some(total)));
        let conditions = Conditions {
            force,
            ..Conditions::new(judge, scope.effort.unwrap_or(1))
        };

        let mut skipped = Vec::new();
        let mut with_own_generator = Vec::new();
        let mut read_input = |problem: StoredProblem| {
            if !problem.is_gradable() {
                warn_if_named(scope, &problem);
                return Ok(None);
            }
            let id = problem.id.clone();
            if problem.helpers.generator.is_some()
                && !problem.model_written.contains(&HelperRole::Generator)
            {
                with_own_generator.push(id.clone());
            }
            let input = BuildInput::read_if_outdated(catalog, &conditions, problem)?;
            if input.is_none() {
                progress.borrow_mut().advance();
                skipped.push(id);
            } else {
                progress.borrow_mut().begin(id);
            }
            Ok(input)
        };
        let inputs = scope
            .problems(catalog)
            .filter_map(|problem| problem.and_then(&mut read_input).transpose());

        judge.for_each(inputs, timed_build, |finished| {
            progress.borrow_mut().finish(&finished.id);
            self.record(finished, &conditions)
        })?;
        self.with_own_generator.extend(with_own_generator);
        Ok(skipped)
    }

    /// An erratum's generator is the operator's to mend, so it is named for as long as the build that it failed stands.
    fn report_failed_generators(&mut self) -> Result<()> {
        for id in std::mem::take(&mut self.with_own_generator) {
            let stored = self.catalog.store.build(&id)?;
            if let Some(failure) = stored.and_then(|stored| stored.build.generator_failure) {
                warn!("{id}: {failure}");
                self.failures.push(format!("{id}: {failure}"));
            }
        }
        Ok(())
    }

    /// Stores a build. One that ended in an error is noted as a failure, and the problem keeps its last build.
    fn record(&mut self, finished: FinishedBuild, conditions: &Conditions) -> Result<()> {
        let id = finished.id;
        let mut output = match finished.output {
            Ok(output) => output,
            Err(error) => {
                warn!("{id}: {error:#}");
                self.failures.push(format!("{id}: {error:#}"));
                return Ok(());
            }
        };
        warn_of_changes(self.catalog, &id, &output)?;
        let outcome = Outcome::of(&output, finished.times);
        self.outcomes.insert(id.clone(), outcome);
        output.build.tools = Some(conditions.tools.clone());
        let store = &self.catalog.store;
        store.put_build(&id, &finished.basis, &output.build, output.tests)?;
        Ok(())
    }
}

fn timed_build(worker: &mut Worker, problem: BuildInput) -> FinishedBuild {
    debug!("building the tests of {}", problem.id);
    let mut stopwatch = Stopwatch::start(worker, Phase::Verifying);
    let output = build_problem(worker, &problem, &mut stopwatch);
    let times = stopwatch.stop(worker);
    let in_words =
        |(phase, time): (&Phase, &Duration)| format!("{phase} {:.2} s", time.as_secs_f64());
    debug!(
        "{}: {}",
        problem.id,
        Vec::from_iter(times.iter().map(in_words)).join(", ")
    );
    FinishedBuild {
        id: problem.id,
        basis: problem.basis,
        output,
        times,
    }
}

/// An operator who asks for a problem by its id should learn why it is not built.
fn warn_if_named(scope: &Scope, problem: &StoredProblem) {
    if !scope.ids.is_empty()
        && let Some(left_out) = &problem.left_out
    {
        warn!(
            "{} is left out of releases: {}",
            problem.id, left_out.detail
        );
    }
}

/// Says what the operator would not expect of a build that is about to be stored.
fn warn_of_changes(catalog: &Catalog, id: &ProblemId, output: &BuildOutput) -> Result<()> {
    let stored = catalog.store.test_refs(id)?;
    let count = |origin: Origin| stored.iter().filter(|test| test.origin == origin).count();
    let generated = count(Origin::Generated);
    if let Some(missing_reason) = &output.build.missing_reason {
        if generated > 0 && output.tests.is_empty() {
            warn!("{id} loses its generated tests: {missing_reason}");
        } else if missing_reason.is_doubt() {
            warn!("{id} gets no generated tests: {missing_reason}");
        }
    } else if generated > 0 && output.tests.is_empty() {
        let official = count(Origin::Official) + count(Origin::Imported);
        warn!(
            "{id}: its {} replace its {}",
            counted(official, "official test"),
            counted(generated, "generated test")
        );
    }
    if let Some(evidence) = &output.build.evidence
        && !evidence.inferred_rules.is_empty()
        && !output.is_confirmed
    {
        warn!(
            "{id}: its references crash or differ only on inputs that break {}, which every example meets, so its tests \
             keep to that; if the statement does not promise it, remove the wrong solution",
            evidence.inferred_rules.join(" or ")
        );
    }
    if let Some(evidence) = &output.build.evidence {
        for solution in &evidence.uncaught_solutions {
            warn!(
                "{id}: its tests are weak, because the known-wrong solution {solution:.12} passes them"
            );
        }
    }
    for refused in &output.build.refused_inputs {
        warn!(
            "{id}: the added input {:.12} makes no test: {}",
            refused.digest, refused.cause
        );
    }
    if let Some(tripped) = output.build.tripped
        && tripped.is_many()
        && !output.is_confirmed
    {
        warn!("{id}: {tripped}");
    }
    Ok(())
}
