//! Decides whether a problem's last build still stands, and gathers what a new one needs.

use anyhow::Result;

use super::specified::Specified;
use crate::catalog::{Catalog, StoredProblem};
use crate::judge::Worker;
use crate::problem::{
    Build, Case, Content, HelperRole, Helpers, MissingReason, Origin, Platform, ProblemId,
    Solution, TestSummary,
};
use crate::sandbox::Limits;
use crate::store::Store;
use crate::text::{digest, to_json};

/// Raise it when a change to the generator should rebuild the tests in every store. A change to the reader needs no
/// such step, since tests are rebuilt whenever their specification changes.
const METHOD: &str = "1";
/// Tests are generated until a problem has this many, whatever their origin.
const MOST_TESTS: usize = 100;
/// Fewer official tests than this are a sample of the site's tests, and not the whole set.
const FEWEST_IN_OFFICIAL_SET: usize = 10;

/// What holds for every problem of one `tests build`.
pub struct Conditions {
    pub limits: Limits,
    /// See [`Build::tools`].
    pub tools: String,
    /// Build afresh, even where the last build stands or its tests could be kept.
    pub force: bool,
}

pub struct Job {
    pub id: ProblemId,
    pub basis: String,
    pub recipe: String,
    pub content: Content,
    /// Its examples, and then its official and imported tests.
    pub known: Vec<Case>,
    pub solutions: Vec<Solution>,
    pub specified: Specified,
    pub helpers: Helpers,
    pub has_generator_by_model: bool,
    /// Neither a checker program nor the operator has settled whether several answers are valid.
    pub may_have_several_answers: bool,
    /// How many tests may be generated.
    pub room: usize,
    /// Its hidden tests are official ones, which may be all that the site has, and none were generated.
    pub has_only_official_tests: bool,
    /// The last build, unless this one starts afresh.
    pub earlier: Option<Build>,
    /// The host's compiler, include folders or Pythons are not those of the last build.
    pub has_other_tools: bool,
    /// The generated tests that stay if the references uphold them.
    pub tests_to_confirm: Vec<Case>,
    /// The digests of the tests that an erratum withdraws. They stay in the store, and no reference is asked about them.
    pub withdrawn: Vec<String>,
}

impl Job {
    pub fn was_verified(&self, solution: &Solution) -> bool {
        self.earlier
            .as_ref()
            .is_some_and(|build| build.verified.contains(&solution.digest()))
    }

    /// Whether the problem's checker takes `answer` where `expected` is right.
    pub fn accepts(
        &self,
        worker: &mut Worker,
        input: &str,
        expected: &str,
        answer: &str,
    ) -> Result<bool> {
        worker.passes(
            &self.content.checker,
            self.content.function.is_some(),
            input.as_bytes(),
            expected.as_bytes(),
            answer.as_bytes(),
        )
    }
}

/// A digest of all that a build starts from.
pub fn basis(item: &StoredProblem, solutions: &[Solution], limits: Limits) -> String {
    basis_without(&[Origin::Generated], item, solutions, limits)
}

fn basis_without(
    origins: &[Origin],
    item: &StoredProblem,
    solutions: &[Solution],
    limits: Limits,
) -> String {
    let known = item
        .tests
        .iter()
        .filter(|test| !origins.contains(&test.origin));
    let known = TestSummary::of(known.map(|test| (test.origin, &*test.digest))).digest;
    let content = &item.content;
    let mut parts = vec![to_json(&(
        METHOD,
        &content.statement,
        &content.function,
        &content.checker,
        &item.helpers,
        limits,
        known,
    ))];
    for solution in solutions {
        parts.push(solution.digest());
        // A renamed file may carry another verdict, and the same program may now be another author's.
        if let Some(provenance) = &solution.provenance {
            parts.push(to_json(&(solution.voter(), provenance.claim)));
        }
    }
    digest(parts)
}

/// See [`Build::recipe`].
fn recipe(item: &StoredProblem, limits: Limits) -> String {
    let content = &item.content;
    digest([to_json(&(
        METHOD,
        &content.statement,
        &content.function,
        &content.checker,
        &item.helpers,
        limits,
    ))])
}

/// `None` if the problem's last build still stands.
pub fn job_for(
    catalog: &Catalog,
    conditions: &Conditions,
    mut item: StoredProblem,
) -> Result<Option<Job>> {
    let store = &catalog.store;
    let limits = conditions.limits;
    item.tests.retain(|test| test.origin != Origin::Generated);
    let solutions = store.solutions(&item.id)?;
    let basis = basis(&item, &solutions, limits);
    let earlier = store
        .build(&item.id)?
        .filter(|_| !conditions.force)
        .map(|stored| (stored.build, stored.basis));

    let specified = Specified::of(&item.id, &item.content, &item.helpers)?;
    let spec = specified.spec.to_string();

    let mut has_same_recipe = false;
    if let Some((build, earlier_basis)) = &earlier {
        let is_overruled = item.is_checker_settled
            && matches!(
                build.missing_reason,
                Some(MissingReason::SeveralAnswers { .. })
            );
        let is_due = is_overruled || !solutions.is_empty() && is_worth_retrying(build, conditions);
        if *earlier_basis == basis && build.spec.as_ref() == Some(&spec) && !is_due {
            return Ok(None);
        }
        has_same_recipe = match &build.recipe {
            Some(earlier_recipe) => *earlier_recipe == recipe(&item, limits),
            None => had_same_recipe(store, &item, build, earlier_basis, limits)?,
        };
        // Tests whose specification was not recorded stay if they are valid, which the build finds out.
        has_same_recipe &= build
            .spec
            .as_ref()
            .is_none_or(|earlier_spec| *earlier_spec == spec);
    }

    let mut known = Vec::new();
    let mut generated = Vec::new();
    let mut room = MOST_TESTS.saturating_sub(item.tests.len());
    if !solutions.is_empty() {
        known = item.read_tests(store).collect::<Result<_>>()?;
        generated = store.tests_of_origin(&item.id, Origin::Generated)?;
    }
    let official: Vec<&Case> = known
        .iter()
        .filter(|test| test.origin == Origin::Official)
        .map(|test| &test.case)
        .collect();
    let official_count = item
        .tests
        .iter()
        .filter(|test| test.origin == Origin::Official)
        .count();
    // Of Codeforces' official tests only the small ones are whole. An operator's generator is there to add to any set.
    let official_may_suffice =
        item.platform != Platform::Codeforces && item.helpers.generator.is_none();
    let has_only_official_tests =
        official_may_suffice && official_count > 0 && generated.is_empty();
    let is_replaced = official_may_suffice
        && official_count >= FEWEST_IN_OFFICIAL_SET
        && 2 * longest_input(official) >= longest_input(&generated);
    if is_replaced {
        room = 0;
    }
    if is_replaced || !has_same_recipe {
        generated.clear();
    }

    Ok(Some(Job {
        basis,
        recipe: recipe(&item, limits),
        known: known.into_iter().map(|test| test.case).collect(),
        solutions,
        may_have_several_answers: !item.is_checker_settled,
        room,
        has_only_official_tests,
        has_other_tools: earlier
            .as_ref()
            .and_then(|(build, _)| build.tools.as_ref())
            .is_some_and(|tools| *tools != conditions.tools),
        earlier: earlier.map(|(build, _)| build),
        tests_to_confirm: generated,
        withdrawn: item.withdrawn.into_iter().map(|test| test.digest).collect(),
        id: item.id,
        content: item.content,
        specified,
        helpers: item.helpers,
        has_generator_by_model: item.model_written.contains(&HelperRole::Generator),
    }))
}

fn longest_input<'a>(cases: impl IntoIterator<Item = &'a Case>) -> usize {
    cases
        .into_iter()
        .map(|case| case.input.len())
        .max()
        .unwrap_or(0)
}

/// Solutions that failed may have lacked only a compiler, a header or a package.
fn is_worth_retrying(build: &Build, conditions: &Conditions) -> bool {
    let all_failed = build.verified.is_empty()
        && build.evidence.is_none()
        && !build
            .missing_reason
            .as_ref()
            .is_some_and(MissingReason::is_doubt);
    let has_other_tools = build.tools.as_ref() != Some(&conditions.tools);
    all_failed || !build.rejected.is_empty() && has_other_tools
}

/// A build from a store of format 1 has a basis and no recipe. Its recipe was the present one if that basis comes out
/// again once the solutions and official tests that may have arrived since are left out.
fn had_same_recipe(
    store: &Store,
    item: &StoredProblem,
    build: &Build,
    earlier_basis: &str,
    limits: Limits,
) -> Result<bool> {
    let single = store.single_solutions(&item.id)?;
    let mut verified = single.clone();
    verified.retain(|solution| build.verified.contains(&solution.digest()));
    for solutions in [single, verified] {
        for origins in [
            &[Origin::Generated][..],
            &[Origin::Generated, Origin::Official],
        ] {
            if basis_without(origins, item, &solutions, limits) == earlier_basis {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
