//! Inputs that come from outside a build: an operator's own, and those that hardening has found.
//!
//! The store keeps them without answers, so they outlast any rebuild. Each build has the references answer them, and adds
//! those that they agree on to its tests.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::panel::{Panel, Standing, Vote};
use super::problem_spec::ProblemSpec;
use super::suite::{AgreedTest, Suite};
use super::validator::Validator;
use super::{Scope, build};
use crate::catalog::{Catalog, StoredProblem};
use crate::io::input;
use crate::io::progress::Observer;
use crate::judge::{Judge, Worker};
use crate::problem::{AddedInput, Case, ProblemId, Purpose, RefusedInput};
use crate::spec::Input;

/// A test that was found against a model's program needs this many voters, since that program disputes it.
pub const CONFIRMING_VOTERS: usize = 2;

/// Adds the input in a file to a problem, and builds that. Says whether the input is new. Unless it makes a test, the store
/// does not keep it.
pub fn add_input(
    catalog: &Catalog,
    judge: &Judge,
    id: &ProblemId,
    path: &Path,
    observer: Observer,
) -> Result<bool> {
    let problem = catalog.require(id)?;
    let input = read(&problem, path)?;
    let id = problem.id;
    let is_new = catalog.store.add_input(&id, &input)?;
    let scope = Scope {
        ids: vec![id.clone()],
        ..Scope::default()
    };
    let build_and_check = || {
        if let Some(failure) = build(catalog, judge, &scope, None, observer)?
            .failures
            .first()
        {
            bail!("{failure}");
        }
        let problem = catalog.require(&id)?;
        for test in problem.read_tests(&catalog.store) {
            if test?.case.input.trim_end() == input.text.trim_end() {
                return Ok(());
            }
        }
        let mut refused = problem.build.iter().flat_map(|build| &build.refused_inputs);
        match (
            refused.find(|refused| refused.digest == input.digest()),
            problem.missing_reason(),
        ) {
            (Some(refused), _) => bail!("{}", refused.cause),
            (None, Some(missing_reason)) => bail!("{missing_reason}"),
            (None, None) => bail!("no reference answers it, or an erratum withdraws the test"),
        }
    };
    let outcome = build_and_check();
    if outcome.is_err() && is_new {
        catalog.store.remove_input(&id, &input)?;
    }
    outcome.with_context(|| format!("{} makes no test of {id}", path.display()))?;
    Ok(is_new)
}

/// The input in a file, if it breaks no rule of the problem's specification. The path `-` stands for standard input.
fn read(problem: &StoredProblem, path: &Path) -> Result<AddedInput> {
    let text = input::read_text_or_standard_input(path, Input::MOST_BYTES as u64)?;
    let checked = || {
        ensure!(!text.trim().is_empty(), "it is empty");
        let specification = ProblemSpec::of(problem)?;
        if specification.check_examples().is_ok() {
            // Written anew, it has the spaces and line ends that programs expect.
            let cases = specification.spec.decode(&text)?;
            specification.spec.check(&cases)?;
            return Ok(specification.spec.encode(&cases));
        }
        let lines = Vec::from_iter(text.trim_end().lines().map(str::trim_end)).join("\n");
        Ok(match problem.content.function {
            Some(_) => lines,
            None => lines + "\n",
        })
    };
    let text = checked()
        .with_context(|| format!("{} is not a valid input of {}", path.display(), problem.id))?;
    Ok(AddedInput {
        text,
        found_in: None,
    })
}

/// Adds the problem's added inputs to the suite, and says of each that is left out why that is.
pub fn answer(
    worker: &mut Worker,
    panel: &mut Panel,
    suite: &mut Suite,
) -> Result<Vec<RefusedInput>> {
    let problem = panel.problem;
    let mut refused = Vec::new();
    for added in &problem.added_inputs {
        let is_same = |case: &Case| case.input.trim_end() == added.text.trim_end();
        let mut cases = suite
            .tests
            .iter()
            .map(|test| &test.case)
            .chain(&problem.known_tests);
        if cases.any(is_same) {
            continue;
        }
        match test_of(worker, panel, &added.text, added.found_in.as_deref())? {
            Ok(test) => suite.tests.push(test),
            Err(cause) => refused.push(RefusedInput {
                digest: added.digest(),
                cause,
            }),
        }
    }
    Ok(refused)
}

/// The inner error says why the input makes no test. `found_in` is the model whose program it was found against.
pub fn test_of(
    worker: &mut Worker,
    panel: &mut Panel,
    text: &str,
    found_in: Option<&str>,
) -> Result<Result<AgreedTest, String>> {
    let problem = panel.problem;
    let specification = &problem.specification;
    if specification.check_examples().is_ok()
        && let Err(error) = specification.spec.check_text(text)
    {
        return Ok(Err(format!("{error:#}")));
    }
    if !Validator::of(problem).accepts(worker, text)? {
        return Ok(Err("the validator does not accept it".to_owned()));
    }
    let input = Input::of_text(text.to_owned());
    if panel.trips_on(worker, &input)? {
        return Ok(Err("a reference has undefined behaviour on it".to_owned()));
    }
    let (answer, voters) = match panel.vote(worker, &input, Standing::Kept)? {
        Vote::Agreed { answer, voters } => (answer, voters),
        Vote::Split(missing_reason) => return Ok(Err(missing_reason.to_string())),
        Vote::TooFewAnswers { .. } | Vote::Unanswered => {
            return Ok(Err(
                "too many references crash or are too slow on it".to_owned()
            ));
        }
    };
    let purpose = match found_in {
        Some(_) if voters < CONFIRMING_VOTERS => {
            return Ok(Err("only one reference answers it".to_owned()));
        }
        Some(_) => Purpose::Hardening,
        None => Purpose::Added,
    };
    Ok(Ok(AgreedTest {
        case: Case {
            input: input.text,
            output: answer,
        },
        purpose: Some(purpose),
        found_in: found_in.map(str::to_owned),
        voters: Some(voters),
        kills: 0,
    }))
}
