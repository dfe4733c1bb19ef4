//! Holds a suite to the solutions that are known to be wrong. One that passes it is a fault that the suite is known to have.

use anyhow::Result;

use super::build_input::BuildInput;
use super::panel::Panel;
use super::phases::Stopwatch;
use super::problem_spec::{ProblemSpec, seed_of};
use super::references::{passes_known_tests, program_of};
use super::search::{Candidate, Search, Target};
use super::suite::Suite;
use crate::judge::Worker;
use crate::problem::Purpose;

/// Each is run on many inputs, so this bounds the time of a build.
const MOST_WRONG_PROGRAMS: usize = 20;

pub struct KnownWrong {
    pub digest: String,
    pub target: Target,
}

/// The solutions that are said to be wrong and still pass the known tests.
pub fn gather(worker: &mut Worker, problem: &BuildInput) -> Result<Vec<KnownWrong>> {
    let mut wrong = Vec::new();
    for solution in problem.solutions.iter().filter(|solution| solution.wrong) {
        if wrong.len() == MOST_WRONG_PROGRAMS {
            break;
        }
        let can_run = worker.prove(solution.language.standard_toolchain()).is_ok()
            && problem.content.starter_in(solution.language).is_some();
        let program = program_of(solution);
        if can_run && passes_known_tests(worker, problem, &program)? {
            let cpu_ms = problem.grading_limit_ms(solution.language);
            wrong.push(KnownWrong {
                digest: solution.digest(),
                target: Target { program, cpu_ms },
            });
        }
    }
    Ok(wrong)
}

/// Those that pass every test of the suite.
pub fn uncaught<'w>(
    worker: &mut Worker,
    problem: &BuildInput,
    wrong: impl IntoIterator<Item = &'w KnownWrong>,
    suite: &Suite,
) -> Result<Vec<&'w KnownWrong>> {
    let mut cases = Vec::from_iter(suite.tests.iter().map(|test| &test.case));
    cases.retain(|case| !problem.is_withdrawn(case));
    let mut uncaught = Vec::new();
    for each in wrong {
        let Target { program, cpu_ms } = &each.target;
        let failure = worker.first_failure(&problem.content, program, &cases, Some(*cpu_ms))?;
        if failure.is_none() {
            uncaught.push(each);
        }
    }
    Ok(uncaught)
}

/// Searches for inputs that catch these programs, and adds them to a suite that is otherwise kept as it is.
pub fn add_killers(
    worker: &mut Worker,
    panel: &mut Panel,
    specification: &ProblemSpec,
    targets: &[&Target],
    suite: &mut Suite,
    stopwatch: &mut Stopwatch,
) -> Result<()> {
    let seed = seed_of(&panel.problem.id);
    let Some(mut search) = Search::anew(worker, panel, specification, seed, stopwatch)? else {
        return Ok(());
    };
    for input in search.killers(worker, targets)?.into_iter().flatten() {
        if suite.tests.iter().all(|test| test.case.input != input.text) {
            let candidate = Candidate {
                input,
                purpose: Purpose::WrongProgram,
                kills: 1,
            };
            suite.add(worker, panel, vec![candidate], 1)?;
        }
    }
    Ok(())
}
