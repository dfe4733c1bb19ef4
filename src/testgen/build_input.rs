//! Decides whether a problem's last build still stands, and reads what a new one needs.
//!
//! A worker cannot use the store, so everything is read beforehand into a [`BuildInput`], which the later steps share.

use std::time::Duration;

use anyhow::Result;

use super::basis::{basis, recipe};
use super::problem_spec::ProblemSpec;
use super::runner::MANY_INPUTS;
use crate::catalog::{Catalog, StoredProblem};
use crate::judge::{Judge, Program, Run, TimeRule, Trial, Worker};
use crate::language::Language;
use crate::problem::{
    AddedInput, Build, Case, Checker, Content, HelperRole, Helpers, MissingReason, Origin,
    Platform, ProblemId, Solution, Test, TimeLimit,
};
use crate::sandbox::Limits;
use crate::spec::size_reached;
use crate::store::Store;

/// Fewer official tests than this are a sample of the site's tests, and not the whole set.
pub const FEWEST_IN_OFFICIAL_SET: usize = 10;
/// Nor are they the whole set unless one reaches this share of the largest size that the specification allows.
const LEAST_SIZE_OF_OFFICIAL_SET: f64 = 0.5;

/// On a new input, a reference gets the usual time limit divided by this, so that a slower right program still passes.
const TIME_LIMIT_DIVISOR: u64 = 3;

/// What holds for every problem of one run.
pub struct Conditions {
    pub time_rule: TimeRule,
    /// See [`Build::tools`].
    pub tools: String,
    /// Build afresh, even where the last build stands or its tests could be kept.
    pub force: bool,
    /// How many times the usual work a search gets.
    pub effort: u32,
}

impl Conditions {
    pub fn new(judge: &Judge, effort: u32) -> Self {
        Self {
            time_rule: judge.time_rule(),
            tools: judge.tools_digest(),
            force: false,
            effort,
        }
    }
}

/// A problem with all that the build of its tests needs.
pub struct BuildInput {
    pub id: ProblemId,
    pub platform: Platform,
    /// A digest of all that this build starts from.
    pub basis: String,
    /// A digest of what decides its inputs.
    pub recipe: String,
    pub content: Content,
    pub time_rule: TimeRule,
    /// Its examples, and then its official and imported tests. It is empty if the build has no use for them.
    pub known_tests: Vec<Case>,
    pub solutions: Vec<Solution>,
    pub added_inputs: Vec<AddedInput>,
    /// How many times the usual work its search gets.
    pub effort: u32,
    pub specification: ProblemSpec,
    pub helpers: Helpers,
    pub has_generator_by_model: bool,
    /// Neither a checker program nor the operator has settled whether several answers are valid.
    pub may_have_several_answers: bool,
    /// Its official tests look like the site's whole set, so it needs no generated ones.
    pub has_whole_official_set: bool,
    /// Nobody has said what its valid inputs are, so a structure may be inferred from how its references behave.
    pub may_lack_a_rule: bool,
    /// The last build, unless this one starts afresh.
    pub earlier: Option<Build>,
    /// The host's toolchains or include folders are not those of the last build.
    pub has_other_tools: bool,
    /// The generated tests that stay if the references uphold them.
    pub tests_to_confirm: Vec<Case>,
    /// The digests of the tests that an erratum withdraws. They stay in the store, and no reference is asked about them.
    pub withdrawn: Vec<String>,
}

impl BuildInput {
    /// `None` if the problem's last build still stands.
    pub fn read_if_outdated(
        catalog: &Catalog,
        conditions: &Conditions,
        problem: StoredProblem,
    ) -> Result<Option<Self>> {
        let store = &catalog.store;
        if let Some(earlier) = store.build(&problem.id)?.filter(|_| !conditions.force) {
            let solutions = store.solutions(&problem.id)?;
            let added_inputs = store.added_inputs(&problem.id)?;
            let limits = conditions.time_rule.limits;
            let stands = earlier.basis == basis(&problem, &solutions, &added_inputs, limits)
                && may_keep_tests(
                    &earlier.build,
                    &problem,
                    &ProblemSpec::of(&problem)?,
                    conditions,
                )
                && !may_end_otherwise(&earlier.build, &problem, &solutions, conditions);
            if stands {
                return Ok(None);
            }
        }
        Self::read(catalog, conditions, problem).map(Some)
    }

    pub fn read(
        catalog: &Catalog,
        conditions: &Conditions,
        mut problem: StoredProblem,
    ) -> Result<Self> {
        let store = &catalog.store;
        let limits = conditions.time_rule.limits;
        problem
            .tests
            .retain(|test| test.origin != Origin::Generated);
        let solutions = store.solutions(&problem.id)?;
        let added_inputs = store.added_inputs(&problem.id)?;
        let earlier = problem.build.take().filter(|_| !conditions.force);
        let specification = ProblemSpec::of(&problem)?;
        let may_keep_tests = earlier
            .as_ref()
            .is_some_and(|earlier| may_keep_tests(earlier, &problem, &specification, conditions));
        // A later build at the usual effort, as from a daily job, must not undo a longer search.
        let earlier_effort = earlier.as_ref().and_then(|earlier| earlier.effort);

        let known = read_known_tests(store, &problem, &solutions)?;
        let has_whole_official_set = is_whole_official_set(&problem, &specification, &known);
        let mut tests_to_confirm = Vec::new();
        if may_keep_tests && !solutions.is_empty() {
            tests_to_confirm = store.tests_of_origin(&problem.id, Origin::Generated)?;
        }
        let is_spec_by_model = problem.model_written.contains(&HelperRole::Spec);
        let earlier_tools = earlier.as_ref().and_then(|build| build.tools.as_ref());
        Ok(Self {
            basis: basis(&problem, &solutions, &added_inputs, limits),
            recipe: recipe(&problem, limits),
            added_inputs,
            effort: conditions.effort.max(earlier_effort.unwrap_or(1)),
            known_tests: known.into_iter().map(|test| test.case).collect(),
            solutions,
            specification,
            has_generator_by_model: problem.model_written.contains(&HelperRole::Generator),
            may_have_several_answers: !problem.is_checker_settled,
            has_whole_official_set,
            may_lack_a_rule: problem.helpers.generator.is_none()
                && problem.helpers.validator.is_none()
                && (problem.helpers.spec.is_none() || is_spec_by_model),
            has_other_tools: earlier_tools.is_some_and(|tools| *tools != conditions.tools),
            earlier,
            tests_to_confirm,
            withdrawn: problem
                .withdrawn
                .into_iter()
                .map(|test| test.digest)
                .collect(),
            id: problem.id,
            platform: problem.platform,
            content: problem.content,
            time_rule: conditions.time_rule,
            helpers: problem.helpers,
        })
    }

    /// The limits for a solution on a known test. Its time is not known yet, so it gets at least the usual limit.
    pub fn limits_for(&self, language: Language) -> Limits {
        let limit = TimeLimit::untimed(&self.content);
        self.time_rule.limits_for(Some(limit), language)
    }

    /// The CPU time that an answer gets for a test, if the references do not raise the site's limit.
    pub fn grading_limit_ms(&self, language: Language) -> u64 {
        let limit = TimeLimit::new(&self.content, Some(0), true);
        self.time_rule.limits_for(Some(limit), language).cpu_ms
    }

    pub fn smallest_known_test(&self) -> Option<&Case> {
        self.known_tests.iter().min_by_key(|test| test.input.len())
    }

    /// The CPU time in which a reference must answer a new input. Where a site allows much time, its tests need it.
    pub fn reference_limit_ms(&self) -> u64 {
        let usual = self.time_rule.limits.cpu_ms / TIME_LIMIT_DIVISOR;
        let site_ms = self
            .content
            .time_limit_ms
            .filter(|_| !self.time_rule.given.cpu);
        usual.max(site_ms.map_or(0, u64::from) / TimeLimit::REFERENCE_MULTIPLE)
    }

    /// A time on this host, as it would be on the standard one.
    pub fn standard_ms(&self, time: Duration) -> u64 {
        (time.as_secs_f64() * 1000.0 / self.time_rule.host_scale).ceil() as u64
    }

    /// Whether the problem's limit would be above the site's if its fastest reference took this long.
    pub fn raises_limit(&self, time: Duration) -> bool {
        TimeLimit::least_for_reference(&self.content, self.standard_ms(time)) > 0
    }

    /// Whether the last build found that the solution passes every test.
    pub fn was_verified(&self, solution: &Solution) -> bool {
        self.earlier
            .as_ref()
            .is_some_and(|build| build.verified.contains(&solution.digest()))
    }

    pub fn is_withdrawn(&self, test: &Case) -> bool {
        !self.withdrawn.is_empty() && self.withdrawn.contains(&test.digest())
    }

    /// Runs a program on one of many tests, and says whether it passes.
    pub fn try_program(
        &self,
        worker: &mut Worker,
        program: &Program,
        case: &Case,
        limits: Limits,
    ) -> Result<(Run, bool)> {
        let function = self.content.function.as_ref();
        let trial = Trial::new(function, case.input.as_bytes(), limits).one_of(MANY_INPUTS);
        worker.run_and_check(program, trial, |worker, answer| {
            self.accepts(worker, &case.input, &case.output, answer)
        })
    }

    /// Why the problem's checker program does not take this output for a right answer. Other checkers take any.
    pub fn objection_to(
        &self,
        worker: &mut Worker,
        input: &str,
        output: &str,
    ) -> Result<Option<String>> {
        worker.objection(&self.content.checker, input.as_bytes(), output.as_bytes())
    }

    /// Whether the problem's checker takes `answer` where `expected` is right.
    pub fn accepts(
        &self,
        worker: &mut Worker,
        input: &str,
        expected: &str,
        answer: impl AsRef<[u8]>,
    ) -> Result<bool> {
        worker.passes(
            &self.content.checker,
            self.content.function.is_some(),
            input.as_bytes(),
            expected.as_bytes(),
            answer.as_ref(),
        )
    }
}

/// `problem` must list only its known tests. Their data is read only if something is to look at it.
fn read_known_tests(
    store: &Store,
    problem: &StoredProblem,
    solutions: &[Solution],
) -> Result<Vec<Test>> {
    let has_checker_program = matches!(problem.content.checker, Checker::Program { .. });
    if solutions.is_empty() && !has_checker_program && !may_have_whole_official_set(problem) {
        return Ok(Vec::new());
    }
    problem.read_tests(store).collect()
}

/// Whether the earlier build searched the same inputs, and for at least as long as is asked now.
fn may_keep_tests(
    earlier: &Build,
    problem: &StoredProblem,
    specification: &ProblemSpec,
    conditions: &Conditions,
) -> bool {
    earlier.recipe == Some(recipe(problem, conditions.time_rule.limits))
        && earlier.spec == Some(specification.spec.to_string())
        && earlier.effort.unwrap_or(1) >= conditions.effort
}

/// Whether a build could end otherwise than the earlier one, for a reason that the basis does not cover.
fn may_end_otherwise(
    earlier: &Build,
    problem: &StoredProblem,
    solutions: &[Solution],
    conditions: &Conditions,
) -> bool {
    let missing_reason = earlier.missing_reason.as_ref();
    let suspected_several_answers =
        matches!(missing_reason, Some(MissingReason::SeveralAnswers { .. }));
    if suspected_several_answers && problem.is_checker_settled {
        return true;
    }
    if solutions.is_empty() {
        return false;
    }
    // Solutions that failed may have lacked only a compiler, a header or a package.
    let all_failed = earlier.verified.is_empty()
        && earlier.evidence.is_none()
        && !missing_reason.is_some_and(MissingReason::is_doubt);
    let some_failed = !earlier.rejected.is_empty();
    let has_other_tools = earlier.tools.as_ref() != Some(&conditions.tools);
    all_failed || (some_failed && has_other_tools)
}

/// Codeforces cuts off its large official tests, so its sets are never whole. A generator that was written for the
/// problem is there to add to any set.
fn may_have_whole_official_set(problem: &StoredProblem) -> bool {
    let official = problem
        .tests
        .iter()
        .filter(|test| test.origin == Origin::Official);
    problem.platform != Platform::Codeforces
        && problem.helpers.generator.is_none()
        && official.count() >= FEWEST_IN_OFFICIAL_SET
}

/// It depends on no earlier build, so tests that are added before the first build count as those added after it.
fn is_whole_official_set(
    problem: &StoredProblem,
    specification: &ProblemSpec,
    known: &[Test],
) -> bool {
    let official = known.iter().filter(|test| test.origin == Origin::Official);
    let inputs = official.map(|test| test.case.input.as_str());
    may_have_whole_official_set(problem)
        && size_reached(&specification.spec, inputs)
            .is_some_and(|share| share >= LEAST_SIZE_OF_OFFICIAL_SET)
}
