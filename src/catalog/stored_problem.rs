//! One problem of the store, with everything that is known about it.

use anyhow::Result;

use super::dating::Dating;
use super::{LeftOut, WithdrawnTest};
use crate::problem::{
    Build, Content, Evidence, Exclusion, HelperRole, Helpers, MissingReason, Origin, Platform,
    Problem, ProblemId, ReferenceTimes, Selection, Test, TestSummary, TimeLimit,
};
use crate::store::{Store, TestRef};

pub struct StoredProblem {
    pub id: ProblemId,
    pub platform: Platform,
    /// With its erratum applied.
    pub content: Content,
    /// Unknown until a listing of its contest arrives.
    pub dating: Option<Dating>,
    /// Examples first. Withdrawn and repeated tests are not among them.
    pub tests: Vec<TestRef>,
    pub withdrawn: Vec<WithdrawnTest>,
    /// Each example's position on the page, which withdrawing another does not change.
    pub example_numbers: Vec<usize>,
    /// What an imported row says of its tests.
    pub(super) imported_evidence: Option<Evidence>,
    /// Its last build of tests.
    pub build: Option<Build>,
    /// A checker program or an erratum has settled whether several answers are valid.
    pub is_checker_settled: bool,
    pub helpers: Helpers,
    /// Which of its helpers and its checker a model wrote.
    pub model_written: Vec<HelperRole>,
    /// The reason of the erratum that corrects it.
    pub erratum: Option<String>,
    /// Set if a release would not hold it.
    pub left_out: Option<LeftOut>,
}

impl StoredProblem {
    pub fn is_in(&self, selection: &Selection) -> bool {
        match &self.dating {
            Some(dating) => selection.has(
                self.platform,
                &dating.contest,
                dating.date,
                dating.difficulty,
            ),
            None => selection.has_platform(self.platform) && selection.contests.is_empty(),
        }
    }

    /// The tests with their data, read one at a time.
    pub fn read_tests(&self, store: &Store) -> impl Iterator<Item = Result<Test>> {
        self.tests.iter().map(|test| self.read_test(store, test))
    }

    /// Examples are part of the content, and only hidden tests are rows of the store.
    fn read_test(&self, store: &Store, test: &TestRef) -> Result<Test> {
        let origin = test.origin;
        if origin == Origin::Example
            && let Some(example) = self
                .content
                .examples
                .iter()
                .find(|case| case.digest() == test.digest)
        {
            return Ok(Test {
                origin,
                case: example.clone(),
            });
        }
        Ok(Test {
            origin,
            case: store.test(&self.id, test)?,
        })
    }

    pub fn has_tests(&self, origin: Origin) -> bool {
        self.tests.iter().any(|test| test.origin == origin)
    }

    pub fn examples_only(&self) -> bool {
        self.tests.iter().all(|test| test.origin == Origin::Example)
    }

    pub fn test_summary(&self) -> TestSummary {
        TestSummary::of(
            self.tests
                .iter()
                .map(|test| (test.origin, test.digest.as_str())),
        )
    }

    /// Whether programs can be graded on it, or could be if its references agreed.
    pub fn is_gradable(&self) -> bool {
        self.left_out
            .as_ref()
            .is_none_or(|left_out| left_out.reason == Exclusion::Quarantined)
    }

    /// Why its last build gave no tests.
    pub fn missing_reason(&self) -> Option<&MissingReason> {
        self.build.as_ref()?.missing_reason.as_ref()
    }

    /// Whether its solutions suggest that an example's output is only one of several right answers.
    pub fn may_have_several_answers(&self) -> bool {
        matches!(
            self.missing_reason(),
            Some(MissingReason::SeveralAnswers { .. })
        )
    }

    /// How far its generated tests can be trusted, or those that an imported row says were generated.
    /// If it has both kinds, evidence that rests on a model is given, so that this is never hidden.
    pub fn evidence(&self) -> Option<Evidence> {
        let mut candidates = Vec::new();
        if self.has_tests(Origin::Generated) {
            candidates.extend(
                self.build
                    .as_ref()
                    .and_then(|build| build.evidence.as_ref()),
            );
        }
        if self.has_tests(Origin::Imported) {
            candidates.extend(&self.imported_evidence);
        }
        candidates
            .into_iter()
            .max_by_key(|evidence| evidence.model_written)
            .cloned()
    }

    fn reference_times(&self) -> Option<&ReferenceTimes> {
        self.build.as_ref()?.reference_times.as_ref()
    }

    fn least_time_limit_ms(&self) -> Option<u64> {
        Some(self.reference_times()?.least_limit_ms(&self.content))
    }

    pub fn time_limit(&self) -> TimeLimit {
        let has_generated_tests = self.evidence().is_some();
        TimeLimit::new(
            &self.content,
            self.least_time_limit_ms(),
            has_generated_tests,
        )
    }

    /// The record that a release would hold, if the problem has a date.
    pub fn as_released(&self) -> Option<Problem> {
        let dating = self.dating.clone()?;
        Some(Problem {
            id: self.id.clone(),
            platform: self.platform,
            contest: dating.contest,
            date: dating.date,
            link: dating.link,
            difficulty: dating.difficulty,
            provisional: dating.provisional,
            content: self.content.clone(),
            examples_only: self.examples_only(),
            tests: self.test_summary(),
            spec: self.build.as_ref().and_then(|build| build.spec.clone()),
            erratum: self.erratum.clone(),
            model_written: self.model_written.clone(),
            evidence: self.evidence(),
            least_time_limit_ms: self.least_time_limit_ms(),
            passable_in: self
                .reference_times()
                .filter(|times| times.tests >= self.tests.len() && !self.examples_only())
                .map(|times| times.passable_in(&self.content))
                .unwrap_or_default(),
        })
    }
}
