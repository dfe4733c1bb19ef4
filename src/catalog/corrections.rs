//! What is changed in a problem after it is collected: an erratum withdraws tests, and a model may supply helpers.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Erratum;
use crate::language::Language;
use crate::problem::{
    Checker, Content, Flag, HelperProgram, HelperRole, Helpers, Origin, ProblemId,
};
use crate::store::TestRef;

/// A test that an erratum keeps out of a release.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WithdrawnTest {
    /// The problem's id.
    pub id: ProblemId,
    pub digest: String,
    pub origin: Origin,
    pub reason: String,
}

#[derive(Default)]
pub struct SortedTests {
    /// Examples first. A test that came by two ways is here once.
    pub kept: Vec<TestRef>,
    pub withdrawn: Vec<WithdrawnTest>,
    /// The position on the page of each example that is kept.
    pub example_numbers: Vec<usize>,
}

impl SortedTests {
    /// Files the test as kept or withdrawn, and says whether it is kept.
    fn add(&mut self, id: &ProblemId, test: TestRef, erratum: Option<&Erratum>) -> bool {
        match erratum.and_then(|erratum| erratum.reason_to_withdraw(test.origin, &test.digest)) {
            Some(reason) => {
                self.withdrawn.push(WithdrawnTest {
                    id: id.clone(),
                    digest: test.digest,
                    origin: test.origin,
                    reason: reason.to_owned(),
                });
                false
            }
            None => {
                self.kept.push(test);
                true
            }
        }
    }
}

/// Sorts the examples and the hidden tests into kept and withdrawn ones. Withdrawn examples are removed from `content`,
/// which is flagged if no test at all is left.
pub fn sort_out_tests(
    id: &ProblemId,
    content: &mut Content,
    hidden: Vec<TestRef>,
    erratum: Option<&Erratum>,
) -> SortedTests {
    let mut tests = SortedTests::default();
    for (number, example) in std::mem::take(&mut content.examples)
        .into_iter()
        .enumerate()
    {
        let test = TestRef {
            origin: Origin::Example,
            digest: example.digest(),
        };
        if tests.add(id, test, erratum) {
            content.examples.push(example);
            tests.example_numbers.push(number);
        }
    }
    for test in hidden {
        tests.add(id, test, erratum);
    }
    let mut seen = HashSet::new();
    tests.kept.retain(|test| seen.insert(test.digest.clone()));

    if tests.kept.is_empty() {
        content.flags.insert(Flag::NoExamples);
    } else {
        content.flags.remove(&Flag::NoExamples);
    }
    tests
}

/// Uses what a model wrote wherever the operator has given nothing, and returns the roles that were filled.
pub fn use_model_help(
    mut written: BTreeMap<HelperRole, String>,
    content: &mut Content,
    helpers: &mut Helpers,
) -> Vec<HelperRole> {
    let language = Language::DEFAULT;
    let mut used = Vec::new();
    if content.flags.contains(&Flag::SeveralAnswers)
        && let Some(source) = written.remove(&HelperRole::Checker)
    {
        content.set_checker(Checker::Program { language, source });
        used.push(HelperRole::Checker);
    }
    // The operator's generator or validator was written to go with the specification that is read from the statement.
    let has_operators_helpers = helpers.digest().is_some();
    if !has_operators_helpers && let Some(text) = written.remove(&HelperRole::Spec) {
        helpers.spec = Some(text);
        used.push(HelperRole::Spec);
    }
    // Only a validator can show that the inputs of a model's generator are valid.
    if helpers.validator.is_none() && !written.contains_key(&HelperRole::Validator) {
        return used;
    }
    for (role, helper) in [
        (HelperRole::Generator, &mut helpers.generator),
        (HelperRole::Validator, &mut helpers.validator),
    ] {
        if helper.is_none()
            && let Some(source) = written.remove(&role)
        {
            *helper = Some(HelperProgram { language, source });
            used.push(role);
        }
    }
    used
}
